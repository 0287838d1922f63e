package main

import (
	"context"
	"errors"
	"log"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/executor"
)

// The tasks that are not part of a backlog have negative ids.
const (
	probeTask   = -1 // It does nothing.
	holdingTask = -2 // It keeps its worker from the backlog.
)

// bulkPool is what a queue of tasks and a queue of timers both offer.
type bulkPool interface {
	executor.Managed
	Execute(id int) error
	Remove(match func(id int) bool) []int
	Drain(ctx context.Context) ([]int, error)
	ShutdownNow() []int
}

// longestStall calls Stats and Execute in turn while bulk runs on n tasks. Its figure is the longest of those calls, in ms.
func longestStall(p bulkPool, n int, bulk func()) reading {
	var (
		prober     sync.WaitGroup
		over       atomic.Bool
		longest    time.Duration
		goroutines int
	)
	probe := func() {
		began := time.Now()
		p.Stats()
		between := time.Now()
		err := p.Execute(probeTask)
		longest = max(longest, between.Sub(began), time.Since(between))
		if !errors.Is(err, executor.ErrShutdown) {
			check(err)
		}
		goroutines = max(goroutines, runtime.NumGoroutine())
	}
	runtime.GC() // A collection that the filling began would count as a stall.
	probing := make(chan struct{})
	prober.Go(func() {
		close(probing)
		for last := false; !last; {
			last = over.Load()
			probe()
			pause(50 * time.Microsecond)
		}
	})
	<-probing
	r := figured(n, func() float64 {
		began := time.Now()
		bulk()
		return milliseconds(time.Since(began))
	})
	over.Store(true)
	prober.Wait()
	return reading{Figure: milliseconds(longest), CPU: r.CPU, TotalMS: r.Figure, Goroutines: float64(goroutines)}
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func inBacklog(id int) bool { return id >= 0 }

func markIfInBacklog(id int) {
	if inBacklog(id) {
		mark(id)
	}
}

// heldPool returns a pool whose workers start no more tasks until release is called.
func heldPool() (p *indirectPool, release func()) {
	var holding sync.WaitGroup
	released := make(chan struct{})
	p = must(newIndirectPool(func(id int) {
		if id == holdingTask {
			holding.Done()
			<-released
		}
		markIfInBacklog(id)
	}, usual.workers, executor.Unbounded))
	for range usual.workers {
		holding.Add(1)
		check(p.Execute(holdingTask))
	}
	holding.Wait()
	return p, sync.OnceFunc(func() { close(released) })
}

// backlog fills a pool with n tasks. None of them runs before release is called.
type backlog func(n int) (p bulkPool, release func())

func queuedTasks(n int) (bulkPool, func()) {
	p, release := heldPool()
	for id := range n {
		check(p.Execute(id))
	}
	return p, release
}

func pendingTimers(n int, options ...func(*timerPoolConfig)) (*timerPool, []*executor.Timer[struct{}]) {
	p, timers := must(newTimerPool(usual.workers, options...)), make([]*executor.Timer[struct{}], n)
	for id := range timers {
		timers[id] = must(p.Schedule(time.Hour+time.Duration(id)*time.Millisecond, id))
	}
	return p, timers
}

func timerBacklog(n int) (bulkPool, func()) {
	p, _ := pendingTimers(n)
	return p, func() {}
}

// accounted checks that a load marks each of n tasks once, as run, handed back or canceled.
func accounted(load func(n int) reading) func(int) reading {
	return func(n int) reading {
		marks, onFire = make([]byte, n), markIfInBacklog
		defer func() { onFire = mark }()
		r := load(n)
		checkMarks()
		return r
	}
}

func handingBack(fill backlog, call func(bulkPool) []int) func(int) reading {
	return func(n int) reading {
		p, release := fill(n)
		var returned []int
		r := longestStall(p, n, func() { returned = call(p) })
		if len(returned) < n {
			log.Panicf("%d of %d tasks were handed back", len(returned), n)
		}
		release()
		check(p.Close())
		for _, id := range returned {
			markIfInBacklog(id)
		}
		return r
	}
}

func removeAll(p bulkPool) []int { return p.Remove(inBacklog) }

func drainAtOnce(p bulkPool) []int {
	ended, cancel := context.WithCancel(background)
	cancel()
	returned, _ := p.Drain(ended) // The error says only that tasks were left.
	return returned
}

func closeOnQueuedTasks(n int) reading {
	p, release := queuedTasks(n)
	return longestStall(p, n, func() {
		release()
		check(p.Close())
	})
}

// closeOnTimers has Close drop the timers, since by default it would wait for them.
func closeOnTimers(n int) reading {
	p, timers := pendingTimers(n, func(c *timerPoolConfig) { c.RunDelayedAfterShutdown = false })
	r := longestStall(p, n, func() { check(p.Close()) })
	for id, timer := range timers {
		_, err := timer.Get(background)
		if err != nil {
			mark(id)
		}
	}
	return r
}

// cancelEachContext lasts until the pool has let go of every task.
func cancelEachContext(n int) reading {
	p, release := heldPool()
	futures, cancels := make([]*executor.Future[struct{}], n), make([]context.CancelFunc, n)
	for id := range n {
		ctx, cancel := context.WithCancel(background)
		futures[id], cancels[id] = must(p.Submit(ctx, id)), cancel
	}
	// A flood of goroutines can keep the prober from running, so this side counts them too.
	var goroutines int
	r := longestStall(p, n, func() {
		for id, cancel := range cancels {
			cancel()
			if id%256 == 0 {
				goroutines = max(goroutines, runtime.NumGoroutine())
			}
		}
		for p.Stats().Canceled < uint64(n) {
			pause(time.Millisecond)
		}
	})
	r.Goroutines = max(r.Goroutines, float64(goroutines))
	release()
	check(p.Close())
	for id, future := range futures {
		_, err := future.Get(background)
		if errors.Is(err, executor.ErrCanceled) {
			mark(id)
		}
	}
	return r
}

// stallRows show how long a call on a million tasks holds up another caller.
func stallRows() []row {
	stall := func(during string, load func(int) reading) row {
		return row{name: "stall: " + during, unit: "ms", n: million, limit: 20, maxRounds: 3, ours: accounted(load)}
	}
	return []row{
		stall("Remove, 1 million queued", handingBack(queuedTasks, removeAll)),
		stall("Drain, 1 million queued", handingBack(queuedTasks, drainAtOnce)),
		stall("ShutdownNow, 1 million queued", handingBack(queuedTasks, bulkPool.ShutdownNow)),
		stall("Close, 1 million queued", closeOnQueuedTasks),
		stall("Remove, 1 million timers", handingBack(timerBacklog, removeAll)),
		stall("Drain, 1 million timers", handingBack(timerBacklog, drainAtOnce)),
		stall("ShutdownNow, 1 million timers", handingBack(timerBacklog, bulkPool.ShutdownNow)),
		stall("Close, 1 million timers", closeOnTimers),
		stall("cancel 1 million queued, a context each", cancelEachContext),
	}
}
