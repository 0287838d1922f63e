package main

import (
	"context"
	"errors"
	"log"
	"runtime"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/pools"
)

type contextKey struct{}

func each(submit func(p *typedPool, id int)) func(*typedPool, int, int) {
	return func(p *typedPool, from, to int) {
		for id := from; id < to; id++ {
			submit(p, id)
		}
	}
}

// onFullPool times calls of a pool whose only worker is held, and whose queue is full.
func onFullPool(policy executor.Policy, call func(p *indirectPool)) func(int) float64 {
	return func(n int) float64 {
		held := make(chan struct{})
		p := must(newIndirectPool(func(id int) {
			if id < 0 {
				<-held
			}
		}, 1, 64, func(c *indirectPoolConfig) { c.WhenFull = policy }))
		for id := -1; id < 64; id++ {
			check(p.Execute(id))
		}
		defer func() { close(held); check(p.Close()) }()
		return timed(n, func() {
			for id := range n {
				call(p)
				mark(id)
			}
		})
	}
}

func executeOne(p *indirectPool) { check(p.Execute(0)) }

func refuse(p *indirectPool) {
	if err := p.Execute(0); !errors.Is(err, executor.ErrFull) {
		log.Panicf("a full pool returned %v", err)
	}
}

// whileBusy times calls of a pool that another goroutine keeps loaded.
func whileBusy(call func(p *indirectPool)) func(int) float64 {
	return func(n int) float64 {
		p := must(newIndirectPool(func(int) {}, usual.workers, usual.queue))
		go func() {
			for open := true; open; {
				open = p.Execute(0) == nil
			}
		}()
		defer func() { check(p.Close()) }()
		return timed(n, func() {
			for id := range n {
				call(p)
				mark(id)
			}
		})
	}
}

func (s shape) group(n int) float64 {
	return s.typedWith(func(p *typedPool, from, to int) {
		g := p.Group(background)
		for id := from; id < to; id++ {
			check(g.Go(id))
		}
		check(g.Wait())
	})(n)
}

func ourInvokeAll(n int) float64 {
	return timed(n, func() {
		p, batch := must(newResultPool(usual.workers, usual.queue)), make([]int, 1000)
		for from := 0; from < n; from += len(batch) {
			for i := range batch {
				batch[i] = from + i
			}
			for i, future := range must(p.InvokeAll(background, batch)) {
				expect(from+i, get(future))
			}
		}
		check(p.Close())
	})
}

func ourCall(n int) float64 {
	return timed(n, func() {
		p := must(pools.NewFixedPool(usual.workers, usual.queue))
		inBatches(n, 1000, func(id int) *executor.Future[int] {
			return must(pools.Call(background, p, func(context.Context) (int, error) { return double(id), nil }))
		}, get)
		check(p.Close())
	})
}

// executeOn times Execute on another generated pool.
func executeOn[T any, P interface {
	Execute(T) error
	Close() error
}](start func() (P, error), task func(id int) T) func(int) float64 {
	return func(n int) float64 {
		return timed(n, func() {
			p := must(start())
			for id := range n {
				check(p.Execute(task(id)))
			}
			check(p.Close())
		})
	}
}

func itself(id int) int { return id }

func tenTaskPools(start starter, n int) float64 {
	return timed(n, func() {
		for from := 0; from < n; from += 10 {
			submit, drain := start(shape{1, 2, 16}, mark)
			for id := range 10 {
				submit(from + id)
			}
			drain()
		}
	})
}

func waysInRows() []row {
	channel, replies := []contender{usual.typedChannel()}, []contender{replyChannels(1000), pondResults(1000)}
	plain := func(name string, ours func(int) float64) row {
		return row{name: name, n: million / 2, target: 1, ours: ours, peers: channel}
	}
	alone := func(name string, ours func(int) float64) row { return row{name: name, n: 100_000, ours: ours} }
	valued := context.WithValue(background, contextKey{}, 1)
	return []row{
		plain("ExecuteContext with a value", usual.typedWith(each(func(p *typedPool, id int) { check(p.ExecuteContext(valued, id)) }))),
		plain("TryExecute", usual.typedWith(each(func(p *typedPool, id int) {
			for p.TryExecute(id) != nil {
				runtime.Gosched()
			}
		}))),
		plain("policy caller_runs", usual.typedWith(execute, func(c *typedPoolConfig) { c.WhenFull = executor.CallerRuns })),
		plain("hooks on", usual.typedWith(execute, func(c *typedPoolConfig) {
			c.BeforeExecute = func(ctx context.Context, _ int) context.Context { return ctx }
			c.AfterExecute = func(context.Context, int, error) {}
		})),
		plain("single kind", executeOn(func() (*singlePool, error) { return newSinglePool(usual.queue) }, itself)),
		plain("handler with a result", executeOn(func() (*resultPool, error) { return newResultPool(usual.workers, usual.queue) }, itself)),
		plain("method with context, result and error", executeOn(func() (*methodPool, error) { return newMethodPool(new(service), usual.workers, usual.queue) }, itself)),
		{name: "Call", n: 200_000, target: 1, ours: ourCall, peers: replies},
		{name: "InvokeAll, slices of 1000", n: 200_000, target: 1, ours: ourInvokeAll, peers: replies},
		{name: "Group", n: 200_000, target: 1, ours: usual.group, peers: []contender{usual.errgroup(mark)}},
		{name: "Group, queue 16", n: 200_000, target: 1, ours: shape{1, 2, 16}.group, peers: []contender{usual.errgroup(mark)}},
		againstChannel(row{name: "a new pool for each ten tasks", n: 100_000, target: 1}, tenTaskPools),
		alone("timings on", usual.typedWith(execute, func(c *typedPoolConfig) { c.Timings = true })),
		alone("full pool: a refusal", onFullPool(executor.Abort, refuse)),
		alone("full pool: caller_runs", onFullPool(executor.CallerRuns, executeOne)),
		alone("full pool: discard", onFullPool(executor.Discard, executeOne)),
		alone("full pool: discard_oldest", onFullPool(executor.DiscardOldest, executeOne)),
		alone("Stats while busy", whileBusy(func(p *indirectPool) { p.Stats() })),
		alone("Reconfigure while busy", whileBusy(func(p *indirectPool) {
			check(p.Reconfigure(func(c *indirectPoolConfig) { c.KeepAlive += time.Second }))
		})),
	}
}
