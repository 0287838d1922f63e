package main

import (
	"sync"
	"time"

	"github.com/alitto/pond/v2"
	"github.com/bytedance/gopkg/util/gopool"
	"github.com/gammazero/workerpool"
	"github.com/panjf2000/ants/v2"
	"github.com/sourcegraph/conc/pool"
	"golang.org/x/sync/errgroup"

	"github.com/poolgen/poolgen/executor"
)

// channelQueue is the channel pool's capacity where ours is unbounded, since a channel cannot be.
const channelQueue = 4096

// shape is who submits to what. No limit on workers is 0.
type shape struct{ submitters, workers, queue int }

// channelPool is the pool that people write by hand. Its loop calls a function
// value, so the rows about short typed tasks write the loop out instead.
func channelPool[T any](workers, queue int, handle func(T)) (tasks chan T, drain func()) {
	return channelLoops(workers, queue, func(tasks chan T) {
		for task := range tasks {
			handle(task)
		}
	})
}

func channelLoops[T any](workers, queue int, loop func(chan T)) (tasks chan T, drain func()) {
	if queue == executor.Unbounded {
		queue = channelQueue
	}
	tasks = make(chan T, queue)
	var wg sync.WaitGroup
	for range workers {
		wg.Go(func() { loop(tasks) })
	}
	return tasks, func() {
		close(tasks)
		wg.Wait()
	}
}

func markAll(tasks chan int) {
	for id := range tasks {
		mark(id)
	}
}

func (s shape) typedChannel() contender {
	return contender{"channel", func(n int) reading {
		return timed(n, func() {
			tasks, drain := channelLoops(s.workers, s.queue, markAll)
			split(n, s.submitters, func(from, to int) {
				for id := from; id < to; id++ {
					tasks <- id
				}
			})
			drain()
		})
	}}
}

func (s shape) closureChannel() contender {
	return contender{"channel", func(n int) reading {
		return timed(n, func() {
			tasks, drain := channelLoops(s.workers, s.queue, func(tasks chan func()) {
				for task := range tasks {
					task()
				}
			})
			split(n, s.submitters, func(from, to int) {
				for id := range to - from {
					id := from + id
					tasks <- func() { mark(id) }
				}
			})
			drain()
		})
	}}
}

// library is a peer, given as a function that starts a pool.
func (s shape) library(name string, start func() (submit func(id int), drain func())) contender {
	return contender{name, func(n int) reading {
		return timed(n, func() {
			submit, drain := start()
			split(n, s.submitters, func(from, to int) {
				for id := from; id < to; id++ {
					submit(id)
				}
			})
			drain()
		})
	}}
}

// libraries returns every library that can run do in this shape, each in its cheapest use.
func (s shape) libraries(do func(id int)) []contender {
	limit := s.workers
	if limit == 0 {
		limit = 1 << 30
	}
	peers := []contender{
		s.library("ants", func() (func(int), func()) {
			p := must(ants.NewPoolWithFuncGeneric(limit, do))
			return func(id int) { check(p.Invoke(id)) }, func() { check(p.ReleaseTimeout(time.Minute)) }
		}),
		s.library("pond", func() (func(int), func()) {
			p := pond.NewPool(s.workers, pond.WithQueueSize(s.queue))
			return func(id int) { check(p.Go(func() { do(id) })) }, p.StopAndWait
		}),
		s.library("conc", func() (func(int), func()) {
			p := pool.New()
			if s.workers > 0 {
				p = p.WithMaxGoroutines(s.workers)
			}
			return func(id int) { p.Go(func() { do(id) }) }, p.Wait
		}),
		s.library("workerpool", func() (func(int), func()) {
			p := workerpool.New(limit)
			return func(id int) { p.Submit(func() { do(id) }) }, p.StopWait
		}),
		s.library("gopool", func() (func(int), func()) {
			p, wg := gopool.NewPool("bench", int32(limit), gopool.NewConfig()), new(sync.WaitGroup)
			return func(id int) { wg.Add(1); p.Go(func() { do(id); wg.Done() }) }, wg.Wait
		}),
		s.errgroup(do),
	}
	if s.workers == 0 {
		peers = append(peers, s.library("go", func() (func(int), func()) {
			wg := new(sync.WaitGroup)
			return func(id int) { wg.Add(1); go func() { do(id); wg.Done() }() }, wg.Wait
		}))
	}
	return peers
}

func (s shape) errgroup(do func(id int)) contender {
	return s.library("errgroup", func() (func(int), func()) {
		g := new(errgroup.Group)
		if s.workers > 0 {
			g.SetLimit(s.workers)
		}
		return func(id int) { g.Go(func() error { do(id); return nil }) }, func() { check(g.Wait()) }
	})
}

// channel is the channel pool for a load with its own task body.
func (s shape) channel(do func(id int)) contender {
	return s.library("channel", func() (func(int), func()) { return theirPool(s, do) })
}
