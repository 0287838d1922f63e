package harness

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"github.com/poolgen/poolgen/executor"
)

type key struct{}

func (e *env) noteAfter(c *Config) {
	c.AfterExecute = func(_ context.Context, _ *Task, err error) { e.note("after %v", errors.Is(err, errTask)) }
}

// exits are the two ways that user code can fail to return.
var exits = []func(){func() { panic(errTask) }, runtime.Goexit}

func (e *env) isPanic(err error) {
	var failure *executor.PanicError
	e.ErrorAs(err, &failure)
	e.Contains(string(failure.Stack), "harness")
}

var hookRows = []row{
	{"HOOK-1", func(e *env) {
		e.needsTaskContext()
		e.roomy(1, func(c *Config) {
			c.BeforeExecute = func(ctx context.Context, _ *Task) context.Context {
				e.note("before")
				return context.WithValue(ctx, key{}, "v")
			}
			c.AfterExecute = func(ctx context.Context, _ *Task, err error) { e.note("after %v %v", ctx.Value(key{}), err) }
		})
		e.execute(e.task(func(ctx context.Context) error { e.note("task %v", ctx.Value(key{})); return nil }))
		e.Equal([]string{"before", "task v", "after v <nil>"}, e.noted())
	}},
	{"HOOK-2", func(e *env) {
		n := e.upTo(2)
		e.roomy(n, e.noteAfter)
		release(e.block(n)...)
		e.execute(times(5, e.panicking)...)
		e.Equal(slices.Repeat([]string{"after true"}, 5), e.noted()[n:])
		e.Len(e.reported(), 5)
		e.isPanic(e.reported()[0])
		e.census(n, 0, 0)
		e.EqualValues(5, e.Stats().Failed)
	}},
	// With a future, an error stays there and a panic also reaches OnError.
	{"HOOK-3", func(e *env) {
		e.roomy(1, e.noteAfter)
		e.fails(e.submit(e.panicking()), errTask)
		e.Len(e.reported(), 1)
		e.fails(e.submit(e.failing()), errTask)
		e.Equal(e.v.Error, len(e.reported()) == 1)
		e.Equal([]string{"after true", "after true"}, e.noted())
		e.census(1, 0, 0)
	}},
	{"HOOK-4", func(e *env) {
		for _, exit := range exits {
			victim, next := e.quick(), e.quick()
			e.roomy(1, e.noteAfter, func(c *Config) {
				c.BeforeExecute = func(ctx context.Context, task *Task) context.Context {
					if task == victim {
						exit()
					}
					return ctx
				}
			})
			_, err := e.submit(victim).Get(e.within(0))
			e.neverStarted++
			e.isPanic(err)
			e.EqualValues(1, e.Stats().Completed)
			e.yields(e.submit(next), next)
			e.Zero(victim.Runs())
		}
		e.Equal([]string{"after false", "after false"}, e.noted())
	}},
	{"HOOK-5", func(e *env) {
		for i, exit := range exits {
			e.roomy(1, func(c *Config) { c.AfterExecute = func(context.Context, *Task, error) { e.note("after"); exit() } })
			for _, task := range times(2, e.quick) {
				e.yields(e.submit(task), task)
			}
			e.Len(e.noted(), 2*(i+1))
			e.Len(e.reported(), 2*(i+1))
		}
	}},
	{"HOOK-6", func(e *env) {
		for _, exit := range exits {
			a, b, future := e.full()
			a.then = exit
			e.Shutdown()
			release(a)
			e.yields(future, b)
			e.terminates()

			spawned := 0
			e.pool(1, 1, 1, spawnWhile(func() bool { spawned++; return true }))
			e.execute(e.task(func(ctx context.Context) error { <-ctx.Done(); exit(); return nil }))
			e.ShutdownNow()
			e.terminates()
			e.Equal(1, spawned)
		}
	}},
	{"HOOK-7", func(e *env) {
		hooks := func(c *Config) {
			c.OnShutdown = func() { e.note("shutdown %v", errors.Is(e.Execute(e.quick()), executor.ErrShutdown)) }
			c.OnTerminated = func() { e.note("terminated") }
		}
		e.roomy(1, hooks)
		together(3, func(int) { e.Shutdown() })
		e.roomy(1, hooks)
		e.ShutdownNow()
		e.Shutdown()
		e.Equal([]string{"shutdown true", "terminated", "terminated"}, e.noted())
	}},
	{"HOOK-8", func(e *env) {
		for i, exit := range exits {
			e.roomy(1, e.noteAfter, func(c *Config) {
				c.OnTerminated = func() { e.note("%v", e.Stats().State); time.Sleep(ms); exit() }
			})
			e.execute(e.sleeping(ms))
			start := time.Now()
			e.NoError(e.Close())
			e.Equal(2*ms, time.Since(start))
			e.Equal([]string{"after false", "tidying"}, e.noted()[2*i:])
		}
	}},
	{"HOOK-9", func(e *env) {
		n, spawned := e.upTo(100), 0
		e.pool(n, n, unbounded, spawnWhile(func() bool { spawned++; return spawned == 1 }))
		for _, task := range times(100, e.quick) {
			e.NoError(e.Execute(task))
		}
		e.census(1, 0, 0)
		e.close()
		e.Len(e.started(), 100)
		e.Equal(1, e.Stats().Largest)
	}},
	{"HOOK-10", func(e *env) {
		for _, fail := range []func() bool{func() bool { return false }, func() bool { panic(errSpawn) }} {
			working, refused, next := false, e.quick(), e.quick()
			e.roomy(1, spawnWhile(func() bool { return working || fail() }))
			e.ErrorIs(e.Execute(refused), errSpawn)
			e.census(0, 0, 0)
			working = true
			e.yields(e.submit(next), next)
			e.Zero(refused.Runs())
		}
	}},
	// A Goexit reaches the future and OnError, and the pool keeps its capacity.
	{"HOOK-11", func(e *env) {
		e.roomy(1)
		_, err := e.submit(e.doing(runtime.Goexit)).Get(e.within(0))
		e.isPanic(err)
		e.Equal([]error{err}, e.reported())
		e.census(1, 0, 0)
	}},
	// If the last worker cannot be replaced, the queued tasks fail with the cause.
	{"HOOK-12", func(e *env) {
		spawned := 0
		e.pool(1, 1, 2, spawnWhile(func() bool { spawned++; return spawned == 1 }))
		a, future := e.block(1)[0], e.submit(e.quick())
		e.execute(e.quick())
		a.then = runtime.Goexit
		e.Shutdown()
		release(a)
		e.fails(future, errSpawn)
		e.Len(e.reported(), 2)
		e.ErrorIs(e.reported()[1], errSpawn)
		e.terminates()
	}},
	// OnError ends before the worker's next task, and may itself fail.
	{"HOOK-13", func(e *env) {
		for i, exit := range exits {
			e.pool(1, 1, 2, func(c *Config) {
				c.OnError = func(context.Context, *Task, error) { time.Sleep(ms); e.note("reported"); exit() }
			})
			e.execute(e.failing(), e.doing(func() { e.note("next") }))
			pass(ms)
			e.Equal([]string{"reported", "next"}, e.noted()[2*i:])
		}
	}},
	// A custom Spawn has started the worker when Execute returns.
	{"HOOK-14", func(e *env) {
		e.only(Cached, Eager)
		spawned := 0
		e.NoError(e.try(0, 10, 10, spawnWhile(func() bool { spawned++; return true })))
		for n := 1; n <= 5; n++ {
			e.NoError(e.Execute(e.blocker().Task))
			e.Equal(n, spawned)
		}
	}},
	// A task does not wait for a slow Spawn's goroutine while a worker is idle.
	{"HOOK-15", func(e *env) {
		e.pool(2, 2, 1, func(c *Config) {
			c.Spawn = func(run func()) error { time.AfterFunc(time.Second, run); return nil }
		})
		e.Prestart(1)
		pass(time.Second)
		task := e.quick()
		e.yields(e.submit(task), task)
	}},
}

var statsRows = []row{
	{"STAT-1", func(e *env) {
		n := e.upTo(2)
		e.pool(n, n, 10)
		e.Prestart(n)
		e.Equal(executor.Stats{Workers: n, Largest: n}, withoutLimits(e.Stats()))
		e.block(1)
		e.census(n, 1, 0)
	}},
	{"STAT-2", func(e *env) {
		e.pool(1, 1, 10)
		blockers := e.block(4)
		e.Equal(executor.Stats{Workers: 1, Largest: 1, Active: 1, Queued: 3, Accepted: 4}, withoutLimits(e.Stats()))
		release(blockers...)
		e.EqualValues(4, e.Stats().Completed)
		e.close()
		e.EqualValues(4, e.Stats().Completed)
	}},
	{"STAT-3", func(e *env) {
		n := e.upTo(3)
		e.roomy(n, keepAlive(ms), func(c *Config) { c.CoreTimeout = true })
		release(e.block(n)...)
		pass(ms)
		e.census(0, 0, 0)
		e.close()
		e.Equal(n, e.Stats().Largest)
	}},
	{"STAT-4", func(e *env) {
		e.roomy(1)
		e.execute(e.quick(), e.failing(), e.quick())
		e.close()
		e.Equal(executor.Stats{State: executor.Terminated, Largest: 1, Accepted: 3, Completed: 3, Failed: 1}, withoutLimits(e.Stats()))
	}},
	// Timings are empty until turned on, and then count every way in.
	{"STAT-5", func(e *env) {
		e.pool(1, 1, 10)
		e.execute(e.quick())
		e.Zero(e.Timings())
		e.reconfigure(func(c *Config) { c.Timings = true })
		e.execute(e.sleeping(time.Second))
		e.submit(e.sleeping(2 * time.Second))
		_, err := e.ExecuteAll(e.within(time.Hour), times(2, e.quick))
		e.NoError(err)
		e.close()
		timings := e.Timings()
		e.EqualValues(4, timings.Queued.Count())
		e.InDelta(0+1+3+3, timings.Queued.Seconds, 1e-9)
		e.InDelta(3, timings.Running.Seconds, 1e-9)
		e.EqualValues(1, timings.Running.Counts[slices.Index(timings.Running.Bounds, time.Second)])
	}},
	// No outcome's count falls while the hooks of a failed task run.
	{"STAT-6", func(e *env) {
		e.roomy(1, func(c *Config) {
			slow := func(context.Context, *Task, error) { time.Sleep(ms) }
			c.AfterExecute, c.OnError = slow, slow
		})
		last := e.Stats().Outcomes()
		for name, submit := range e.policyWays() {
			for _, task := range []*Task{e.quick(), e.failing(), e.panicking(), e.doing(runtime.Goexit)} {
				e.NoError(submit(task))
				for range 6 {
					pass(ms / 2)
					now := e.Stats().Outcomes()
					for outcome, count := range now {
						e.GreaterOrEqual(count, last[outcome], "%s, after %s", outcome, name)
					}
					last = now
				}
			}
		}
		e.EqualValues(3, last["succeeded"])
	}},
}
