package harness

import (
	"runtime"
	"time"

	"github.com/poolgen/poolgen/executor"
)

var admissionRows = []row{
	// Below core, a task starts a worker even if one is idle.
	{"ADM-1", func(e *env) {
		e.pool(3, 3, 10)
		for n := 1; n <= 3; n++ {
			e.execute(e.quick())
			e.census(n, 0, 0)
		}
	}},
	{"ADM-2", func(e *env) {
		e.only(Elastic)
		e.pool(2, 4, 2)
		tasks := tasksOf(e.block(6))
		e.ErrorIs(e.Execute(e.quick()), executor.ErrFull)
		if e.v.Ordered || len(e.v.Flow) > 0 { // no task overtakes one as urgent, or passes by flow control
			e.Equal([]int{1, 1, 1, 1, 0, 0}, runs(tasks...))
		} else {
			e.Equal([]int{1, 1, 0, 0, 1, 1}, runs(tasks...))
		}
	}},
	{"ADM-3", func(e *env) {
		e.pool(1, 1, 10)
		a := e.block(1)[0]
		e.execute(times(4, e.quick)...)
		e.census(1, 1, 4)
		release(a)
		e.Equal([]int{1, 2, 3, 4, 5}, e.started())
	}},
	{"ADM-4", func(e *env) {
		e.only(Elastic)
		e.pool(0, 4, 10)
		e.block(3)
		e.census(1, 1, 2)
	}},
	{"ADM-5", func(e *env) {
		e.pool(map[Kind]int{Fixed: 2, Scheduled: 2, Elastic: 1, Eager: 1}[e.v.Kind], 2, 0)
		e.block(2)
		e.ErrorIs(e.Execute(e.quick()), executor.ErrFull)
		e.census(2, 2, 0)
	}},
	{"ADM-6", func(e *env) {
		e.NoError(e.try(1, 30, 30))
		task := e.quick()
		for accepted := 0; accepted < 1000; {
			if err := e.Execute(task); err == nil {
				accepted++
			} else {
				e.ErrorIs(err, executor.ErrFull)
				runtime.Gosched()
			}
		}
		e.close()
		e.Equal(1000, task.Runs())
	}},
	// Workers that are still starting count as room.
	{"ADM-7", func(e *env) {
		e.applies(!e.v.Has(Key, Batch), "with keys, only the next batch is sure to leave the queue")
		n := e.upTo(2)
		for queue := 1; queue >= 0 && (queue > 0 || e.hasHandOff()); queue-- {
			e.pool(n, n, queue)
			e.Equal(n, e.Prestart(n))
			for range n + queue {
				e.NoError(e.Execute(e.blocker().Task))
			}
			e.ErrorIs(e.Execute(e.quick()), executor.ErrFull)
		}
	}},
	// Submits that meet the last worker's expiry all run.
	{"ADM-8", func(e *env) {
		e.roomy(1, keepAlive(ms), func(c *Config) { c.CoreTimeout = true })
		for range 1000 {
			future, err := e.Submit(background, e.quick())
			e.NoError(err)
			time.Sleep(ms)
			e.True(isDone(future))
		}
	}},
	{"ADM-9", func(e *env) {
		e.only(Eager)
		e.pool(2, 4, 2)
		e.Equal([]int{1, 1, 1, 1, 0, 0}, runs(tasksOf(e.block(6))...))
		e.ErrorIs(e.Execute(e.quick()), executor.ErrFull)
	}},
	{"ADM-10", func(e *env) {
		e.only(Eager, Cached)
		for _, spawn := range []option{func(*Config) {}, spawnWhile(func() bool { return true })} {
			e.NoError(e.try(1, 4, 10, spawn))
			e.execute(e.quick())
			e.block(1)
			e.census(1, 1, 0)
			e.block(1)
			e.census(2, 2, 0)
		}
	}},
	{"ADM-11", func(e *env) {
		e.only(Eager)
		for _, spawn := range []option{func(*Config) {}, spawnWhile(func() bool { return true })} {
			e.pool(1, 4, 4, spawn)
			e.Equal(8, e.accepted(tasksOf(times(8, e.blocker))))
			e.census(4, 4, 4)
		}
	}},
	// A burst that needs every worker gets them, however it arrives.
	{"ADM-12", func(e *env) {
		n := e.upTo(8)
		e.roomy(n)
		release(e.block(n)...)
		taken, err := e.ExecuteAll(background, tasksOf(times(n, e.blocker)))
		e.NoError(err)
		e.Equal(n, taken)
		e.census(n, n, 0)
	}},
	// A backlog that makes the queue grow, wrap and shrink keeps its order.
	{"ADM-13", func(e *env) {
		e.pool(1, 1, unbounded)
		for _, n := range []int{1500, 3, 700} {
			a := e.block(1)[0]
			_, err := e.ExecuteAll(background, times(n, e.quick))
			e.NoError(err)
			e.census(1, 1, n)
			release(a)
			pass(time.Minute)
		}
		e.Equal(ids(e.tasks...), e.started())
	}},
}
