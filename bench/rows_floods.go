package main

import (
	"context"
	"fmt"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/pools"
)

const million = 1_000_000

var (
	background = context.Background()
	usual      = shape{1, 2, 4096}
)

func (s shape) String() string {
	if s.queue == executor.Unbounded {
		return fmt.Sprintf("%dx%d unbounded", s.submitters, s.workers)
	}
	return fmt.Sprintf("%dx%d queue %d", s.submitters, s.workers, s.queue)
}

// typedWith times a typed pool from its construction to the end of its drain.
func (s shape) typedWith(submit func(p *typedPool, from, to int), options ...func(*typedPoolConfig)) func(int) reading {
	return func(n int) reading {
		return timed(n, func() {
			p := must(newTypedPool(s.workers, s.queue, options...))
			split(n, s.submitters, func(from, to int) { submit(p, from, to) })
			check(p.Close())
		})
	}
}

func execute(p *typedPool, from, to int) {
	for id := from; id < to; id++ {
		check(p.Execute(id))
	}
}

func (s shape) closures(n int) reading {
	return timed(n, func() {
		p := must(pools.NewFixedPool(s.workers, s.queue, func(c *pools.FixedPoolConfig) { c.WhenFull = executor.Block }))
		split(n, s.submitters, func(from, to int) {
			for id := range to - from {
				id := from + id
				check(p.Execute(func(context.Context) { mark(id) }))
			}
		})
		check(p.Close())
	})
}

// doing is our typed pool for a load with its own task body.
func (s shape) doing(do func(id int)) func(int) reading {
	return s.library("", func() (func(int), func()) { return ourPool(s, do) }).run
}

func cached(do func(id int)) func(int) reading {
	return func(n int) reading {
		return timed(n, func() {
			p := must(pools.NewCachedPool(func(c *pools.CachedPoolConfig) { c.WhenFull = executor.Block }))
			for id := range n {
				check(p.Execute(func(context.Context) { do(id) }))
			}
			check(p.Close())
		})
	}
}

func executeAll(p *typedPool, from, to int) {
	batch := make([]int, 0, 256)
	for id := from; id < to; id++ {
		batch = append(batch, id)
		if len(batch) == cap(batch) || id == to-1 {
			must(p.ExecuteAll(background, batch))
			batch = batch[:0]
		}
	}
}

func withHooks(c *typedPoolConfig) {
	c.BeforeExecute = func(ctx context.Context, _ int) context.Context { return ctx }
	c.AfterExecute = func(context.Context, int, error) {}
}

func withTimings(c *typedPoolConfig) { c.Timings = true }

// floodRows submit empty tasks as fast as they can, so they show a pool's own cost.
func floodRows() []row {
	var rows []row
	const unbounded = executor.Unbounded
	for _, s := range []shape{{1, 1, 4096}, {8, 1, 4096}, usual, {1, 64, 4096}, {64, 64, 4096}, {1, 2, unbounded}, {64, 64, unbounded}} {
		rows = append(rows, row{name: "typed " + s.String(), n: million, target: 3, headline: s.workers == 2 || s.submitters == 64,
			ours: s.typedWith(execute), peers: append(s.libraries(mark), s.typedChannel())})
	}
	for _, s := range []shape{{8, 1, 4096}, usual, {64, 64, 4096}, {1, 2, unbounded}} {
		rows = append(rows, row{name: "closure " + s.String(), n: million, target: 2, headline: s == usual,
			ours: s.closures, peers: append(s.libraries(mark), s.closureChannel())})
	}
	channel := []contender{usual.typedChannel()}
	return append(rows,
		row{name: "cached, empty closures", n: million / 2, target: 8, headline: true,
			ours: cached(mark), peers: shape{1, 0, unbounded}.libraries(mark)},
		row{name: "ExecuteAll, slices of 256", n: million, target: 3, ours: usual.typedWith(executeAll), peers: channel},
		row{name: "hooks on", n: million / 2, target: 1, ours: usual.typedWith(execute, withHooks), peers: channel},
	)
}
