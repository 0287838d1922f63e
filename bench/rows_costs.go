package main

import (
	"runtime"
	"runtime/debug"
	"sync"
	"syscall"
	"time"
)

func memStats() (m runtime.MemStats) {
	runtime.ReadMemStats(&m)
	return m
}

func liveBytes() float64 {
	runtime.GC()
	runtime.GC() // the runtime frees stopped timers and stacks a cycle late
	m := memStats()
	return float64(m.HeapAlloc + m.StackInuse)
}

// allocated measures a second run, once the first has grown the queue.
func allocated(n int, read func(runtime.MemStats) uint64, run func()) float64 {
	timed(n, run)
	marks = make([]byte, n)
	before := memStats()
	run()
	return float64(read(memStats())-read(before)) / float64(n)
}

func objects(m runtime.MemStats) uint64 { return m.Mallocs }
func volume(m runtime.MemStats) uint64  { return m.TotalAlloc }

func executeAllocates(read func(runtime.MemStats) uint64) func(int) float64 {
	return func(n int) float64 {
		p := must(newTypedPool(usual.workers, usual.queue))
		defer func() { check(p.Close()) }()
		return allocated(n, read, func() { execute(p, 0, n); check(p.WaitIdle(background)) })
	}
}

func submitAllocates(n int) float64 {
	p := must(newResultPool(usual.workers, usual.queue))
	defer func() { check(p.Close()) }()
	return allocated(n, objects, func() {
		for id := range n {
			must(p.Submit(background, id))
		}
		check(p.WaitIdle(background))
	})
}

func scheduleAllocates(n int) float64 {
	p := must(newTimerPool(usual.workers))
	defer func() { check(p.Close()) }()
	return allocated(n, objects, func() {
		for id := range n {
			must(p.Schedule(time.Hour, id)).Cancel()
			mark(id)
		}
	})
}

// starter starts a pool of either side.
type starter func(s shape, do func(id int)) (submit func(id int), drain func())

func ourPool(s shape, do func(int)) (func(int), func()) {
	p := must(newIndirectPool(do, s.workers, s.queue))
	return func(id int) { check(p.Execute(id)) }, func() { check(p.Close()) }
}

func theirPool(s shape, do func(int)) (func(int), func()) {
	tasks, drain := channelPool(s.workers, s.queue, do)
	return func(id int) { tasks <- id }, drain
}

// againstChannel runs one load on our typed pool and on the channel pool.
func againstChannel(r row, load func(start starter, n int) float64) row {
	r.ours = func(n int) float64 { return load(ourPool, n) }
	r.peers = []contender{{"channel", func(n int) float64 { return load(theirPool, n) }}}
	return r
}

// pause sleeps in the kernel, since time.Sleep rounds up to a millisecond in an idle process.
func pause(d time.Duration) {
	interval := syscall.NsecToTimeval(int64(d))
	_, _ = syscall.Select(0, nil, nil, nil, &interval) // a signal only shortens it
}

func submitToStart(q float64) func(starter, int) float64 {
	return func(start starter, n int) float64 {
		var sent time.Time
		waits, done := make([]float64, n), make(chan struct{})
		submit, drain := start(usual, func(id int) {
			waits[id] = float64(time.Since(sent))
			done <- struct{}{}
		})
		for id := range n {
			pause(100 * time.Microsecond)
			sent = time.Now()
			submit(id)
			<-done
		}
		drain()
		return quantile(waits, q)
	}
}

func cpuTime() float64 {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return float64(usage.Utime.Nano() + usage.Stime.Nano())
}

// cpuAtRate submits, each millisecond, the tasks that have come due.
func cpuAtRate(perSecond int) func(starter, int) float64 {
	return func(start starter, n int) float64 {
		before := cpuTime()
		timed(n, func() {
			submit, drain := start(usual, mark)
			for id, began := 0, time.Now(); id < n; id++ {
				time.Sleep(time.Duration(id)*time.Second/time.Duration(perSecond) - time.Since(began))
				submit(id)
			}
			drain()
		})
		return (cpuTime() - before) / float64(n)
	}
}

func cpuWhileIdle(start starter, n int) (percent float64) {
	timed(n, func() {
		submit, drain := start(shape{1, n, n}, mark)
		for id := range n {
			submit(id)
		}
		debug.FreeOSMemory() // or the runtime does it in the background meanwhile
		time.Sleep(20 * time.Millisecond)
		before := cpuTime()
		time.Sleep(500 * time.Millisecond)
		percent = 100 * (cpuTime() - before) / float64(500*time.Millisecond)
		drain()
	})
	return percent
}

// bytesPerIdleWorker measures a second batch of workers while the first holds
// every goroutine record that the runtime had kept for reuse.
func bytesPerIdleWorker(start starter, n int) float64 {
	idle := func(workers int) (drain func()) {
		var arrived sync.WaitGroup
		arrived.Add(workers)
		submit, drain := start(shape{1, workers, 0}, func(int) { arrived.Done(); arrived.Wait() })
		for id := range workers {
			submit(id)
		}
		arrived.Wait()
		time.Sleep(50 * time.Millisecond)
		return drain
	}
	defer idle(n)()
	before := liveBytes()
	defer idle(n)()
	return (liveBytes() - before) / float64(n)
}

// tenTimes compares a load with itself at a tenth of some size.
func tenTimes(what string, n int, at func(scale, n int) float64) row {
	return row{name: "ten times the " + what, n: n, target: 1 / 1.5, ours: func(n int) float64 { return at(10, n) },
		peers: []contender{{"a tenth", func(n int) float64 { return at(1, n) }}}}
}

func costRows() []row {
	return []row{
		{name: "allocations: Execute", unit: "/task", n: million, limit: 0.001, ours: executeAllocates(objects)},
		{name: "allocations: Execute, bytes", unit: "B", n: million, limit: 0.1, ours: executeAllocates(volume)},
		{name: "allocations: Submit", unit: "/task", n: million / 10, limit: 1.01, ours: submitAllocates},
		{name: "allocations: Schedule", unit: "/task", n: million / 10, limit: 1.01, ours: scheduleAllocates},
		againstChannel(row{name: "submit to start when idle, p50", n: 1000, target: 1 / 1.1}, submitToStart(0.5)),
		againstChannel(row{name: "submit to start when idle, p99", n: 1000, target: 1 / 1.1}, submitToStart(0.99)),
		againstChannel(row{name: "CPU time at 1,000 tasks a second", n: 200, target: 1 / 1.2}, cpuAtRate(1000)),
		againstChannel(row{name: "CPU time at 50,000 tasks a second", n: 10_000, target: 1 / 1.2}, cpuAtRate(50_000)),
		{name: "CPU time while 64 workers idle", unit: "%", n: 64, limit: 0.1, ours: func(n int) float64 { return cpuWhileIdle(ourPool, n) }},
		againstChannel(row{name: "memory per idle worker", unit: "B", n: 20_000, target: 1 / 1.2}, bytesPerIdleWorker),
		tenTimes("tasks", million, func(scale, n int) float64 { return usual.typedWith(execute)(scale * n) }),
		tenTimes("workers", million, func(scale, n int) float64 { return shape{1, 64 * scale, 4096}.typedWith(execute)(n) }),
		tenTimes("submitters", million, func(scale, n int) float64 { return shape{64 * scale, 2, 4096}.typedWith(execute)(n) }),
		tenTimes("timers", 200_000, func(scale, n int) float64 { return fireAll(ourClock, scale*n) }),
	}
}
