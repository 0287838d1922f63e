package main

import (
	"context"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/pools/typed"
)

// In this file "typed" is the package. The flood rows use that word for a generated pool.

func blockWhenFull(c *typed.FixedConfig[int]) { c.WhenFull = executor.Block }

func readyMadeDo(s service) (caller, func()) {
	p := must(typed.NewFixed(s.answer, usual.workers, usual.queue, blockWhenFull))
	return p.Do, func() { check(p.Close()) }
}

func markWithNoResult(_ context.Context, id int) (struct{}, error) {
	mark(id)
	return struct{}{}, nil
}

func (s shape) readyMadeFlood(n int) reading {
	return timed(n, func() {
		p := must(typed.NewFixed(markWithNoResult, s.workers, s.queue, blockWhenFull))
		split(n, s.submitters, func(from, to int) {
			for id := from; id < to; id++ {
				check(p.Execute(id))
			}
		})
		check(p.Close())
	})
}

// readyMadeRows show what the generator buys over package typed.
func readyMadeRows() []row {
	var rows []row
	for _, s := range []shape{usual, {64, 64, 4096}} {
		rows = append(rows, row{name: "pools/typed " + s.String(), n: million, target: 0.8,
			ours: s.readyMadeFlood, peers: []contender{{"generated", s.typedWith(execute)}}})
	}
	return rows
}
