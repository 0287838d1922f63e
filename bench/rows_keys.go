package main

import (
	"context"
	"hash/maphash"
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"

	"github.com/poolgen/poolgen/executor"
)

func ownKey(id int) int { return id }

func oneOfFewKeys(id int) int { return id % 100 }

// keyedWork is the handler and the key function of a load that brings its own.
type keyedWork struct {
	do    func(id int)
	keyOf func(id int) int
}

func (w keyedWork) run(id int) { w.do(id) }

func (w keyedWork) key(id int) int { return w.keyOf(id) }

func (w keyedWork) ours(workers, queue int) func(int) reading {
	return func(n int) reading {
		return timed(n, func() { flood(must(newKeyedPool(w, workers, queue)), n) })
	}
}

// intPool is any of the generated pools whose tasks are ids.
type intPool interface {
	Execute(id int) error
	WaitIdle(ctx context.Context) error
	Close() error
}

// flood submits n tasks and waits for them.
func flood(p intPool, n int) {
	for id := range n {
		check(p.Execute(id))
	}
	check(p.Close())
}

// serveQueue starts the usual workers on a workqueue. They end once it has been shut down and is empty.
func serveQueue(q workqueue.TypedInterface[int], handle func(id int)) (wait func()) {
	var wg sync.WaitGroup
	for range usual.workers {
		wg.Go(func() {
			for {
				id, isShutDown := q.Get()
				if isShutDown {
					return
				}
				handle(id)
				q.Done(id)
			}
		})
	}
	return wg.Wait
}

// newKeysOnWorkqueue leaves the queue unnamed, so that it keeps no metrics.
func newKeysOnWorkqueue(n int) reading {
	return timed(n, func() {
		q := workqueue.NewTyped[int]()
		wait := serveQueue(q, mark)
		for id := range n {
			q.Add(id)
		}
		q.ShutDown()
		wait()
	})
}

// channelForEachWorker keeps each key's order by sending all of its tasks to one worker.
func channelForEachWorker(workers, queueOfEach int, loop func(chan int)) (channels []chan int, drain func()) {
	channels = make([]chan int, workers)
	var wg sync.WaitGroup
	for i := range channels {
		channels[i] = make(chan int, queueOfEach)
		wg.Go(func() { loop(channels[i]) })
	}
	return channels, func() {
		for _, tasks := range channels {
			close(tasks)
		}
		wg.Wait()
	}
}

// fewKeysOnChannels takes the key as its own hash, which costs nothing and spreads these keys evenly.
func fewKeysOnChannels(n int) reading {
	return timed(n, func() {
		channels, drain := channelForEachWorker(usual.workers, usual.queue/usual.workers, markAll)
		for id := range n {
			channels[oneOfFewKeys(id)%len(channels)] <- id
		}
		drain()
	})
}

const sleepingWorkers = 32

// someSlowKeys has 1,000 keys, of which ten are a hundred times slower than the rest.
var someSlowKeys = keyedWork{
	keyOf: func(id int) int { return id % 1000 },
	do: func(id int) {
		if id%100 == 0 {
			time.Sleep(100 * time.Millisecond)
		} else {
			time.Sleep(time.Millisecond)
		}
		mark(id)
	},
}

// slowKeysOnChannels seeds its hash anew for each run, so the median is of a typical spread of
// the slow keys. Each channel can hold every task, so a slow worker never stalls the submitter.
func slowKeysOnChannels(n int) reading {
	seed := maphash.MakeSeed()
	return timed(n, func() {
		channels, drain := channelForEachWorker(sleepingWorkers, n, func(tasks chan int) {
			for id := range tasks {
				someSlowKeys.run(id)
			}
		})
		for id := range n {
			channels[maphash.Comparable(seed, someSlowKeys.key(id))%sleepingWorkers] <- id
		}
		drain()
	})
}

// liveKeys gives each of some keys the same share of the tasks. The queue has room for a task of each.
func liveKeys(keys int) func(int) reading {
	return keyedWork{do: mark, keyOf: func(id int) int { return id % keys }}.ours(usual.workers, usual.queue)
}

// heapLeftByKeys gives the kilobytes that an open pool still holds after n keys have passed through it.
func heapLeftByKeys(options ...func(*newKeysPoolConfig)) func(int) reading {
	const timeToShrink = 2 * time.Second // docs/architecture.md promises this
	return func(n int) reading {
		var left float64
		r := timed(n, func() {
			p := must(newNewKeysPool(usual.workers, usual.queue, options...))
			before := liveBytes()
			for id := range n {
				check(p.Execute(id))
			}
			check(p.WaitIdle(background))
			time.Sleep(timeToShrink)
			left = liveBytes() - before
			check(p.Close())
		})
		r.Figure = left / 1000
		return r
	}
}

// withRateForEachKey makes the pool remember each key for a while after its task has run.
func withRateForEachKey(c *newKeysPoolConfig) { c.PerKeyRate = 100 }

// keyRows are the loads whose tasks must keep their order within a key.
func keyRows() []row {
	// The workqueue has no bound, so the pool beside it has none.
	newKeys := func(n int) reading {
		return timed(n, func() { flood(must(newNewKeysPool(usual.workers, executor.Unbounded)), n) })
	}
	fewKeys := func(n int) reading {
		return timed(n, func() { flood(must(newFewKeysPool(usual.workers, usual.queue)), n) })
	}
	return []row{
		{name: "keyed, every key new", n: million / 2, target: 3, headline: true,
			ours: newKeys, peers: []contender{{"workqueue", newKeysOnWorkqueue}}},
		{name: "keyed, 100 keys", n: million, target: 1,
			ours: fewKeys, peers: []contender{{"channels", fewKeysOnChannels}}},
		{name: "keyed, 32 workers, 10 of 1,000 keys slow", n: 4000, target: 1.5,
			ours: someSlowKeys.ours(sleepingWorkers, executor.Unbounded), peers: []contender{{"channels", slowKeysOnChannels}}},
	}
}

// keyCostRows check that neither time nor memory grows with the number of keys.
func keyCostRows() []row {
	// One byte for each key would be 10,000 kB. The margin is for what does not grow with them: the
	// workers' stacks, and the table and buffers that a pool keeps so that a steady load allocates nothing.
	const margin = 300
	return []row{
		tenTimes("keys", million, func(scale, n int) reading { return liveKeys(400 * scale)(n) }),
		{name: "heap left by 10 million keys", unit: "kB", n: 10 * million, limit: margin, maxRounds: 1, ours: heapLeftByKeys()},
		{name: "heap left by 10 million keys with rates", unit: "kB", n: 10 * million, limit: margin, maxRounds: 1,
			ours: heapLeftByKeys(withRateForEachKey)},
	}
}
