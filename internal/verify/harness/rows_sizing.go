package harness

import (
	"runtime"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/executor"
)

// growable makes pool(core, max, queue), or the fixed pool that starts at core.
func (e *env) growable(core, most, queue int) {
	if e.is(Fixed, Scheduled) {
		most = core
	}
	e.pool(core, most, queue)
}

var sizingRows = []row{
	{"SIZE-1", func(e *env) {
		n := e.upTo(2)
		e.pool(n, n, 10)
		for range n {
			e.Equal(1, e.Prestart(1))
		}
		e.Zero(e.Prestart(1))
	}},
	{"SIZE-2", func(e *env) {
		e.growable(2, 6, 10)
		e.Equal(2, e.Prestart(99))
		e.Zero(e.Prestart(99))
		e.reconfigure(sizes(4, 6))
		e.Equal(2, e.Prestart(99))
		e.Shutdown()
		e.Zero(e.Prestart(99))

		_, _, future := e.full()
		future.Cancel()
		e.reconfigure(sizes(2, 2))
		e.Shutdown()
		e.Zero(e.Prestart(99), "a canceled task is no reason for a worker")
	}},
	{"SIZE-3", func(e *env) {
		e.pool(4, 8, 0, keepAlive(12*ms))
		release(e.block(8)...)
		pass(12*ms - 1)
		e.census(8, 0, 0)
		pass(1)
		e.census(4, 0, 0)
		pass(time.Hour)
		e.census(4, 0, 0)
		e.pool(4, 8, 0, keepAlive(0))
		release(e.block(8)...)
		e.census(4, 0, 0)
	}},
	{"SIZE-4", func(e *env) {
		n := e.upTo(2)
		e.pool(n, n, 10, keepAlive(30*ms))
		release(e.block(n)...)
		pass(60 * ms)
		e.census(n, 0, 0)
		e.reconfigure(func(c *Config) { c.CoreTimeout = true })
		pass(30 * ms)
		e.census(0, 0, 0)
		task := e.quick()
		e.yields(e.submit(task), task)
	}},
	{"SIZE-5", func(e *env) {
		timeOut := func(c *Config) { c.CoreTimeout = true }
		e.pool(1, 1, 1, timeOut)
		e.Error(e.Reconfigure(keepAlive(0)))
		e.pool(1, 1, 1, keepAlive(0))
		e.Error(e.Reconfigure(timeOut))
	}},
	// An invalid change applies none of its parts.
	{"SIZE-6", func(e *env) {
		e.NoError(e.try(2, 3, 10))
		before, edits := e.Config(), []option{keepAlive(-1)}
		if !e.is(Single) {
			edits = append(edits, sizes(-1, -1), sizes(maxWorkers+1, maxWorkers+1))
		}
		if e.is(Elastic, Eager) {
			edits = append(edits, sizes(-1, 3), sizes(4, 3), sizes(2, 1))
		}
		for _, edit := range edits {
			e.Error(e.Reconfigure(func(c *Config) { edit(c); c.WhenFull = executor.Block }))
			e.Equal(before, e.Config())
		}
	}},
	{"SIZE-7", func(e *env) {
		e.pool(2, 2, 10)
		e.reconfigure(sizes(8, 8))
		release(e.block(8)...)
		e.census(8, 0, 0)
		e.reconfigure(sizes(1, 1))
		e.census(1, 0, 0)
	}},
	{"SIZE-8", func(e *env) {
		if e.is(Elastic) {
			e.pool(1, 8, 10)
		} else {
			e.only(Fixed, Scheduled, Elastic, Eager)
			e.pool(1, 1, 10)
		}
		e.block(3)
		e.reconfigure(sizes(6, 8))
		e.census(3, 3, 0)
	}},
	{"SIZE-9", func(e *env) {
		e.only(Elastic, Eager)
		e.pool(4, 4, 10, keepAlive(10*ms))
		blockers := e.block(4)
		e.reconfigure(sizes(1, 4))
		e.census(4, 4, 0)
		release(blockers...)
		e.census(4, 0, 0)
		pass(10 * ms)
		e.census(1, 0, 0)
	}},
	{"SIZE-10", func(e *env) {
		e.only(Elastic, Eager)
		e.pool(1, 1, 1)
		e.block(2)
		e.reconfigure(sizes(1, 2))
		if e.is(Eager) { // its order allows the queued task a worker at once
			e.census(2, 2, 0)
		} else {
			e.census(1, 1, 1)
		}
		e.block(1)
		e.census(2, 2, 1)
	}},
	{"SIZE-11", func(e *env) {
		e.needsHandOff()
		e.only(Elastic, Eager, Cached)
		e.NoError(e.try(1, 4, 0))
		blockers := e.block(4)
		e.reconfigure(sizes(1, 2))
		e.census(4, 4, 0)
		release(blockers...)
		e.census(2, 0, 0)
	}},
	{"SIZE-12", func(e *env) {
		e.pool(1, 3, 0, keepAlive(3*time.Minute))
		release(e.block(3)...)
		e.reconfigure(keepAlive(7 * ms))
		pass(7 * ms)
		e.census(1, 0, 0)
	}},
	{"SIZE-13", func(e *env) {
		e.pool(1, 3, 0, keepAlive(100*ms))
		release(e.block(3)...)
		for range 5 {
			e.census(3, 0, 0)
			e.reconfigure(sizes(1, 3))
			pass(20 * ms)
		}
		e.census(1, 0, 0)
	}},
	{"SIZE-14", func(e *env) {
		e.pool(4, 4, 100)
		blockers := e.block(54)
		e.reconfigure(sizes(2, 2))
		release(blockers[0])
		e.census(3, 3, 50)
		release(blockers[1:4]...)
		e.census(2, 2, 48)
	}},
	// The coldest worker expires first, so a trickle of tasks keeps only one.
	{"SIZE-15", func(e *env) {
		e.pool(0, 8, 0, keepAlive(10*ms))
		release(e.block(8)...)
		for range 11 {
			e.execute(e.quick())
			pass(ms)
		}
		e.census(1, 0, 0)
	}},
	// A smaller queue drops nothing, and refuses until it has drained to its new size.
	{"SIZE-16", func(e *env) {
		e.pool(1, 1, 10)
		blockers := e.block(4)
		e.reconfigure(func(c *Config) { c.Queue = 2 })
		for _, b := range blockers[:2] {
			e.ErrorIs(e.Execute(e.quick()), executor.ErrFull)
			release(b)
		}
		e.execute(e.quick())
		e.census(1, 1, 2)
	}},
	// A task that starts a worker is accepted, even if the queue is above its capacity.
	{"SIZE-17", func(e *env) {
		e.without(Batch)
		e.only(Elastic)
		e.pool(1, 2, 5)
		e.block(4)
		e.reconfigure(func(c *Config) { c.Queue = 1 })
		e.block(1)
		e.census(2, 2, 3)
	}},
	// Changes that overlap are all applied.
	{"SIZE-18", func(e *env) {
		e.tight(keepAlive(ms))
		together(20, func(int) {
			assert.NoError(e.t, e.Reconfigure(func(c *Config) { runtime.Gosched(); c.KeepAlive += ms }))
		})
		e.Equal(21*ms, e.Config().KeepAlive)
	}},
}
