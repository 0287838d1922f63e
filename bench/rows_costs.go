package main

import (
	"runtime"
	"runtime/debug"
	"sync"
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

func submitToStart(q float64) func(starter, int) reading {
	return func(start starter, n int) reading {
		return figured(n, func() float64 {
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
		})
	}
}

// cpuWhileIdle gives the percentage of a core that n workers use once their tasks are done.
func cpuWhileIdle(n int) reading {
	const span = 500 * time.Millisecond
	var used time.Duration
	timed(n, func() {
		submit, drain := ourPool(shape{1, n, n}, mark)
		for id := range n {
			submit(id)
		}
		debug.FreeOSMemory() // Otherwise the runtime does it in the background meanwhile.
		time.Sleep(20 * time.Millisecond)
		before := cpuTime()
		time.Sleep(span)
		used = cpuTime() - before
		drain()
	})
	return reading{Figure: 100 * float64(used) / float64(span), CPU: float64(used) / float64(n)}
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

func bytesPerTimer(start clock, n int) reading {
	const handle = 16 // The caller's own slice of timers has this much for each.
	return figured(n, func() float64 {
		before := liveBytes()
		return withPending(start, n, func(func(time.Duration, int) stopper) reading {
			return reading{Figure: (liveBytes()-before)/float64(n) - handle}
		}).Figure
	})
}

// tenTimes compares a load with itself at a tenth of some size.
func tenTimes(what string, n int, at func(scale, n int) reading) row {
	return row{name: "ten times the " + what, n: n, target: 1 / 1.5, ours: func(n int) reading { return at(10, n) },
		peers: []contender{{"a tenth", func(n int) reading { return at(1, n) }}}}
}

// costRows check what speed must not cost: latency, an idle pool's CPU time and memory, and scaling.
func costRows() []row {
	return []row{
		againstChannel(row{name: "submit to start when idle, p50", n: 1000, target: 1 / 1.1}, submitToStart(0.5)),
		againstChannel(row{name: "submit to start when idle, p99", n: 1000, target: 1 / 1.1}, submitToStart(0.99)),
		timerRow(row{name: "timer lateness, p50", unit: "µs", n: 500, target: 1 / 1.1}, lateness(0.5)),
		timerRow(row{name: "timer lateness, p99", unit: "µs", n: 500, target: 1 / 1.1}, lateness(0.99)),
		{name: "CPU time while 64 workers idle", unit: "%", n: 64, limit: 0.1, ours: cpuWhileIdle},
		againstChannel(row{name: "memory per idle worker", unit: "B", n: 20_000, target: 1 / 1.2}, func(start starter, n int) reading {
			return figured(n, func() float64 { return bytesPerIdleWorker(start, n) })
		}),
		timerRow(row{name: "memory per timer, 1 million pending", unit: "B", n: million, maxRounds: 1}, bytesPerTimer),
		tenTimes("tasks", million, func(scale, n int) reading { return usual.typedWith(execute)(scale * n) }),
		tenTimes("workers", million, func(scale, n int) reading { return shape{1, 64 * scale, 4096}.typedWith(execute)(n) }),
		tenTimes("submitters", million, func(scale, n int) reading { return shape{64 * scale, 2, 4096}.typedWith(execute)(n) }),
		tenTimes("timers", 200_000, func(scale, n int) reading { return fireAll(ourClock, scale*n) }),
	}
}
