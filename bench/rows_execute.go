package main

import (
	"context"
	"fmt"
	"runtime"
	"time"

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
func (s shape) typedWith(submit func(p *typedPool, from, to int), options ...func(*typedPoolConfig)) func(int) float64 {
	return func(n int) float64 {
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

func (s shape) closures(n int) float64 {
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
func (s shape) doing(do func(id int)) func(int) float64 {
	return s.library("", func() (func(int), func()) { return ourPool(s, do) }).run
}

func cached(most int, do func(id int)) func(int) float64 {
	return func(n int) float64 {
		return timed(n, func() {
			p := must(pools.NewCachedPool(func(c *pools.CachedPoolConfig) {
				if c.WhenFull = executor.Block; most > 0 {
					c.Max = most
				}
			}))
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
		if batch = append(batch, id); len(batch) == cap(batch) || id == to-1 {
			must(p.ExecuteAll(background, batch))
			batch = batch[:0]
		}
	}
}

func executeRows() []row {
	var typed, closure []row
	for _, queue := range []int{4096, executor.Unbounded} {
		for _, s := range []shape{{1, 1, queue}, {8, 1, queue}, {1, 2, queue}, {1, 64, queue}, {64, 64, queue}} {
			typed = append(typed, row{name: "typed " + s.String(), n: million, target: 3, headline: true,
				ours: s.typedWith(execute), peers: append(s.libraries(mark), s.typedChannel())})
			closure = append(closure, row{name: "closure " + s.String(), n: million, target: 2, headline: true,
				ours: s.closures, peers: append(s.libraries(mark), s.closureChannel())})
		}
	}
	sleep := func(id int) { time.Sleep(10 * time.Millisecond); mark(id) }
	steps := stepsPerMicrosecond()
	compute := func(id int) { burn(steps); mark(id) }
	everyCore := shape{1, runtime.GOMAXPROCS(0), 4096}
	ideal := contender{"ideal", func(n int) float64 {
		return timed(n, func() {
			split(n, everyCore.workers, func(from, to int) {
				for id := from; id < to; id++ {
					compute(id)
				}
			})
		})
	}}
	return append(append(typed, closure...),
		row{name: "ExecuteAll, slices of 256", n: million, target: 4, headline: true,
			ours: usual.typedWith(executeAll), peers: []contender{usual.typedChannel()}},
		row{name: "cached, empty closures", n: million / 2, target: 6, headline: true,
			ours: cached(0, mark), peers: shape{1, 0, executor.Unbounded}.libraries(mark)},
		row{name: "cached, max 50,000, 10 ms sleeps", n: 300_000, target: 2, headline: true,
			ours: cached(50_000, sleep), peers: shape{1, 50_000, executor.Unbounded}.libraries(sleep)},
		row{name: "1 µs of CPU per task", n: 300_000, target: 1 / 1.05,
			ours: everyCore.doing(compute), peers: []contender{ideal, everyCore.channel(compute)}},
		row{name: "typed against our own closure pool", n: million,
			ours: usual.typedWith(execute), peers: []contender{{"FixedPool", usual.closures}}},
	)
}
