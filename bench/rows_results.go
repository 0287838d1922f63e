package main

import (
	"container/heap"
	"context"
	"log"
	"math/rand/v2"
	"sync"

	"github.com/alitto/pond/v2"
	"github.com/sourcegraph/conc/stream"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/pools"
)

func expect(id, result int) {
	if result != 2*id {
		log.Panicf("task %d gave %d", id, result)
	}
}

// inBatches submits some tasks, gets their results, and repeats.
func inBatches[F any](n, size int, submit func(id int) F, get func(F) int) {
	pending := make([]F, size)
	for from := 0; from < n; from += size {
		batch := pending[:min(size, n-from)]
		for i := range batch {
			batch[i] = submit(from + i)
		}
		for i, future := range batch {
			expect(from+i, get(future))
		}
	}
}

func get(f *executor.Future[int]) int { return must(f.Get(background)) }

func futures(ctx context.Context, size int) func(int) reading {
	return func(n int) reading {
		return timed(n, func() {
			p := must(newResultPool(usual.workers, usual.queue))
			inBatches(n, size, func(id int) *executor.Future[int] { return must(p.Submit(ctx, id)) }, get)
			check(p.Close())
		})
	}
}

func ourCall(n int) reading {
	return timed(n, func() {
		p := must(pools.NewFixedPool(usual.workers, usual.queue))
		inBatches(n, 1000, func(id int) *executor.Future[int] {
			return must(pools.Call(background, p, func(context.Context) (int, error) { return double(id), nil }))
		}, get)
		check(p.Close())
	})
}

type request struct {
	id    int
	reply chan int
}

func replyChannels(size int) contender {
	return contender{"reply channels", func(n int) reading {
		return timed(n, func() {
			requests, drain := channelPool(usual.workers, usual.queue, func(r request) { r.reply <- double(r.id) })
			inBatches(n, size, func(id int) chan int {
				reply := make(chan int, 1)
				requests <- request{id, reply}
				return reply
			}, func(reply chan int) int { return <-reply })
			drain()
		})
	}}
}

func pondResults(size int) contender {
	return contender{"pond", func(n int) reading {
		return timed(n, func() {
			p := pond.NewResultPool[int](usual.workers)
			inBatches(n, size, func(id int) pond.ResultTask[int] { return p.Submit(func() int { return double(id) }) },
				func(task pond.ResultTask[int]) int { return must(task.Wait()) })
			p.StopAndWait()
		})
	}}
}

func ourMap(n int) reading {
	return timed(n, func() {
		p, next := must(newResultPool(usual.workers, usual.queue)), 0
		for result, err := range p.Map(background, func(yield func(int) bool) {
			for id := range n {
				if !yield(id) {
					return
				}
			}
		}) {
			expect(next, must(result, err))
			next++
		}
		check(p.Close())
	})
}

func concStream(n int) reading {
	return timed(n, func() {
		s := stream.New().WithMaxGoroutines(usual.workers)
		for id := range n {
			s.Go(func() stream.Callback {
				result := double(id)
				return func() { expect(id, result) }
			})
		}
		s.Wait()
	})
}

// reorderingChannels keeps a window of reply channels, and reuses them.
func reorderingChannels(n int) reading {
	const window = 4096 // as ours is, with this queue
	return timed(n, func() {
		requests, drain := channelPool(usual.workers, window, func(r request) { r.reply <- double(r.id) })
		replies := make([]chan int, window)
		for i := range replies {
			replies[i] = make(chan int, 1)
		}
		for id := range n + window {
			if id >= window {
				expect(id-window, <-replies[id%window])
			}
			if id < n {
				requests <- request{id, replies[id%window]}
			}
		}
		drain()
	})
}

// fillThenRun holds the workers until every task waits, with seeded random ranks.
func fillThenRun(n int, submit func(ranked)) {
	random := rand.New(rand.NewPCG(1, 2))
	gate.Add(1)
	for id := range n {
		if id < usual.workers {
			submit(ranked{id, -1})
		} else {
			submit(ranked{id, random.IntN(million)})
		}
	}
	gate.Done()
}

func ourPriorities(n int) reading {
	return timed(n, func() {
		p := must(newPriorityPool(usual.workers, executor.Unbounded))
		fillThenRun(n, func(t ranked) { check(p.Execute(t)) })
		check(p.Close())
	})
}

type rankedHeap []ranked

func (h *rankedHeap) Len() int           { return len(*h) }
func (h *rankedHeap) Less(i, j int) bool { return (*h)[i].rank < (*h)[j].rank }
func (h *rankedHeap) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *rankedHeap) Push(t any)         { *h = append(*h, t.(ranked)) }

func (h *rankedHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

func lockedHeap(n int) reading {
	return timed(n, func() {
		var (
			mu      sync.Mutex
			cond    = sync.NewCond(&mu)
			waiting rankedHeap
			closed  bool
			wg      sync.WaitGroup
		)
		for range usual.workers {
			wg.Go(func() {
				for {
					mu.Lock()
					for len(waiting) == 0 && !closed {
						cond.Wait()
					}
					if len(waiting) == 0 {
						mu.Unlock()
						return
					}
					t := heap.Pop(&waiting).(ranked)
					mu.Unlock()
					runRanked(t)
				}
			})
		}
		fillThenRun(n, func(t ranked) {
			mu.Lock()
			heap.Push(&waiting, t)
			mu.Unlock()
			cond.Signal()
		})
		mu.Lock()
		closed = true
		mu.Unlock()
		cond.Broadcast()
		wg.Wait()
	})
}

func resultRows() []row {
	return []row{
		{name: "futures: submit 1000, get 1000", n: million / 2, target: 2, headline: true,
			ours: futures(background, 1000), peers: []contender{replyChannels(1000), pondResults(1000)}},
		{name: "Call", n: 200_000, target: 1, ours: ourCall, peers: []contender{replyChannels(1000), pondResults(1000)}},
		{name: "Map over 1 million items", n: million, target: 2.5, headline: true,
			ours: ourMap, peers: []contender{{"channel", reorderingChannels}, {"conc", func(n int) reading { return concStream(n / 10) }}}},
		{name: "priority queue, 100,000 waiting", n: 100_000, target: 2, headline: true,
			ours: ourPriorities, peers: []contender{{"container/heap", lockedHeap}}},
	}
}
