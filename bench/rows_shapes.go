package main

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

func ourLargeTasks(n int) reading {
	return timed(n, func() {
		p := must(newLargePool(usual.workers, usual.queue))
		for id := range n {
			check(p.Execute(large{id: id}))
		}
		check(p.Close())
	})
}

func channelOfLargeTasks(n int) reading {
	return timed(n, func() {
		tasks, drain := channelLoops(usual.workers, usual.queue, func(tasks chan large) {
			for t := range tasks {
				markLarge(t)
			}
		})
		for id := range n {
			tasks <- large{id: id}
		}
		drain()
	})
}

func feed(start starter, s shape, n int, do func(id int), between func(id int)) reading {
	return timed(n, func() {
		submit, drain := start(s, do)
		for id := range n {
			submit(id)
			between(id)
		}
		drain()
	})
}

func bursts(start starter, n int) reading {
	return feed(start, usual, n, mark, func(id int) {
		if id%500 == 499 {
			pause(20 * time.Microsecond)
		}
	})
}

func mixedDurations(start starter, n int) reading {
	steps := stepsPerMicrosecond()
	return feed(start, shape{1, 8, 256}, n, func(id int) {
		if id%1000 == 0 {
			burn(100 * steps)
		} else if id%10 == 0 {
			burn(steps)
		}
		mark(id)
	}, func(int) {})
}

// tree has each task submit two more. The queue holds them all, or a channel pool would deadlock.
func tree(start starter, n int) reading {
	return timed(n, func() {
		var leaves sync.WaitGroup
		var submit func(int)
		leaves.Add(n - n/2)
		submit, drain := start(shape{1, 2, n}, func(id int) {
			mark(id)
			for child := 2*id + 1; child <= 2*id+2 && child < n; child++ {
				submit(child)
			}
			if id >= n/2 {
				leaves.Done()
			}
		})
		submit(0)
		leaves.Wait()
		drain()
	})
}

// busyProcess keeps every processor busy with other goroutines that yield now and then.
func busyProcess(s shape, microseconds int) func(starter, int) reading {
	return func(start starter, n int) reading {
		var stop atomic.Bool
		var others sync.WaitGroup
		defer others.Wait()
		defer stop.Store(true)
		for range 2 * runtime.GOMAXPROCS(0) {
			others.Go(func() {
				for !stop.Load() {
					burn(microseconds * stepsPerMicrosecond())
					runtime.Gosched()
				}
			})
		}
		return feed(start, s, n, mark, func(int) {})
	}
}

func tenTaskPools(start starter, n int) reading {
	return timed(n, func() {
		for from := 0; from < n; from += 10 {
			submit, drain := start(shape{1, 2, 16}, mark)
			for id := from; id < min(from+10, n); id++ {
				submit(id)
			}
			drain()
		}
	})
}

// shapeRows are less regular loads, on which a gain elsewhere could turn out to be a loss.
func shapeRows() []row {
	return []row{
		{name: "256-byte tasks", n: million / 2, target: 1, ours: ourLargeTasks, peers: []contender{{"channel", channelOfLargeTasks}}},
		againstChannel(row{name: "bursts of 500 with pauses", n: 200_000, target: 1}, bursts),
		againstChannel(row{name: "mixed durations", n: 200_000, target: 1}, mixedDurations),
		againstChannel(row{name: "tasks that submit tasks", n: million / 2, target: 1}, tree),
		againstChannel(row{name: "a busy process around the pool", n: million / 2, target: 1}, busyProcess(usual, 20)),
		againstChannel(row{name: "a busy process, queue 16", n: 200_000, target: 1}, busyProcess(shape{1, 2, 16}, 1000)),
		againstChannel(row{name: "a new pool for each ten tasks", n: 100_000, target: 1}, tenTaskPools),
	}
}
