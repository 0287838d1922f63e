package harness

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/poolgen/poolgen/executor"
)

var lifecycleRows = []row{
	{"LIFE-1", func(e *env) {
		e.roomy(1)
		a := e.block(1)[0]
		e.Equal(executor.Running, e.State())
		e.Shutdown()
		e.Equal(executor.Shutdown, e.State())
		release(a)
		e.terminates()
	}},
	{"LIFE-2", func(e *env) {
		e.pool(1, 1, 1)
		a, b := e.block(1)[0], e.task(context.Context.Err)
		future := e.submit(b)
		e.Shutdown()
		e.NoError(a.context().Err())
		release(a)
		e.yields(future, b)
		e.terminates()
	}},
	{"LIFE-3", func(e *env) {
		e.roomy(1)
		e.Shutdown()
		e.Equal(executor.Terminated, e.State())
		e.roomy(e.upTo(3))
		release(e.block(e.upTo(3))...)
		e.Shutdown()
		e.terminates()
	}},
	{"LIFE-4", func(e *env) {
		n := e.upTo(2)
		e.pool(n, n, 10)
		running, queued := e.block(n), times(3, e.quick)
		futures := convert(queued, e.submit)
		e.Equal(queued, e.ShutdownNow())
		for _, b := range running {
			e.ErrorIs(context.Cause(b.context()), executor.ErrShutdown)
		}
		for _, future := range futures {
			e.fails(future, executor.ErrShutdown)
		}
		e.terminates()
		e.EqualValues(n, e.Stats().Completed)
		e.EqualValues(3, e.Stats().Returned)
	}},
	{"LIFE-5", func(e *env) {
		e.roomy(1)
		task := e.sleeping(time.Second)
		future := e.submit(task)
		e.ShutdownNow()
		pass(time.Second - 1)
		e.Equal(executor.Stop, e.State())
		pass(1)
		e.yields(future, task)
		e.terminates()
	}},
	{"LIFE-6", func(e *env) {
		a, b, _ := e.full()
		e.Shutdown()
		e.Equal([]*Task{b}, e.ShutdownNow())
		e.Error(a.context().Err())
	}},
	{"LIFE-7", func(e *env) {
		e.saturated()
		queued := e.Stats().Queued
		returned := make([][]*Task, 8)
		together(8, func(i int) {
			e.Shutdown()
			returned[i] = e.ShutdownNow()
		})
		e.terminates()
		e.Shutdown()
		e.Len(append(slices.Concat(returned...), e.ShutdownNow()...), queued)
		e.NoError(e.Close())
	}},
	{"LIFE-8", func(e *env) {
		e.roomy(1)
		start := time.Now()
		e.ErrorIs(e.AwaitTermination(e.within(50*ms)), context.DeadlineExceeded)
		e.ErrorIs(e.AwaitTermination(e.within(-1)), context.DeadlineExceeded)
		e.Equal(50*ms, time.Since(start))
		e.Equal(executor.Running, e.State())
	}},
	{"LIFE-9", func(e *env) {
		e.roomy(1)
		waits := times(3, func() <-chan error { return async(func() error { return e.AwaitTermination(background) }) })
		e.Shutdown()
		for _, wait := range waits {
			e.NoError(e.outcomeOf(wait))
		}
		for range 20 {
			e.NoError(e.AwaitTermination(e.within(0)))
		}
	}},
	// Each task that races a shutdown is run, refused or returned: exactly one.
	{"LIFE-10", func(e *env) {
		for _, now := range []bool{false, true} {
			e.roomy(e.upTo(2))
			tasks := times(8*40, e.quick)
			fates := make([]int, len(tasks))
			var returned []*Task
			together(8, func(caller int) {
				for i := caller * 40; i < (caller+1)*40; i++ {
					if i == 100 && now {
						returned = e.ShutdownNow()
					} else if i == 100 {
						e.Shutdown()
					}
					if errors.Is(e.Execute(tasks[i]), executor.ErrShutdown) {
						fates[i]++
					}
				}
			})
			e.terminates()
			for _, task := range returned {
				fates[task.ID-tasks[0].ID]++
			}
			for i, task := range tasks {
				e.Equal(1, fates[i]+task.Runs())
			}
		}
	}},
	{"LIFE-11", func(e *env) {
		e.roomy(1, func(c *Config) {
			c.BeforeExecute = func(ctx context.Context, _ *Task) context.Context { time.Sleep(ms); return ctx }
		})
		future := e.submit(e.task(context.Cause))
		e.Empty(e.ShutdownNow())
		pass(ms)
		e.fails(future, executor.ErrShutdown)
		e.Len(e.started(), 1)
	}},
	{"LIFE-12", func(e *env) {
		e.roomy(1)
		task := e.task(func(ctx context.Context) error { e.Shutdown(); return ctx.Err() })
		e.yields(e.submit(task), task)
		e.terminates()
	}},
	{"LIFE-13", func(e *env) {
		_, b, future := e.full()
		all := func(*Task) bool { return true }
		e.Equal([]*Task{b}, e.Remove(all))
		e.Empty(e.Remove(all))
		e.fails(future, executor.ErrCanceled)
		e.execute(e.quick())
		e.EqualValues(1, e.Stats().Returned)
	}},
	{"LIFE-14", func(e *env) {
		e.pool(1, 1, 4)
		a, queued := e.block(1)[0], times(4, e.quick)
		futures := convert(queued, e.submit)
		e.True(futures[0].Cancel() && futures[2].Cancel())
		e.census(1, 1, 2)
		for range 200 { // enough for a sweep
			e.True(e.submit(e.quick()).Cancel())
		}
		e.Equal(2, e.accepted(times(3, e.quick)))
		release(a)
		e.Equal([]int{0, 1, 0, 1}, runs(queued...))
		e.EqualValues(202, e.Stats().Canceled)
	}},
	// Remove keeps the order of the rest, and a predicate that panics removes nothing.
	{"LIFE-15", func(e *env) {
		e.pool(1, 1, 10)
		a, tasks := e.block(1)[0], times(5, e.quick)
		e.execute(tasks...)
		e.PanicsWithValue(errTask, func() {
			e.Remove(func(task *Task) bool {
				if task == tasks[3] {
					panic(errTask)
				}
				return true
			})
		})
		e.Equal([]*Task{tasks[1], tasks[3]}, e.Remove(func(task *Task) bool { return task.ID%2 == 1 }))
		release(a)
		e.Equal([]int{1, 2, 4, 6}, e.started())
	}},
}

var drainRows = []row{
	{"DRAIN-1", func(e *env) {
		e.roomy(1)
		e.execute(e.sleeping(10*ms), e.sleeping(10*ms))
		unrun, err := e.Drain(e.within(time.Second))
		e.NoError(err)
		e.Empty(unrun)
		e.Equal(executor.Terminated, e.State())
	}},
	{"DRAIN-2", func(e *env) {
		a, b, future := e.full()
		start := time.Now()
		unrun, err := e.Drain(e.within(50 * ms))
		e.Equal(50*ms, time.Since(start))
		e.ErrorIs(err, context.DeadlineExceeded)
		e.ErrorContains(err, "1 still running")
		e.Equal([]*Task{b}, unrun)
		e.fails(future, executor.ErrShutdown)
		e.ErrorIs(context.Cause(a.context()), executor.ErrShutdown)
	}},
	// Handing back a one-shot timer is an error, whatever the reason that it will not run.
	{"DRAIN-3", func(e *env) {
		for _, runDelayed := range []bool{true, false} {
			for _, schedule := range []func(*Task) (Timer, error){
				func(task *Task) (Timer, error) { return e.Schedule(time.Hour, task) },
				func(task *Task) (Timer, error) { return e.ScheduleAt(time.Now().Add(time.Hour), task) },
			} {
				e.scheduled(1, func(c *Config) { c.RunDelayedAfterShutdown = runDelayed })
				task := e.quick()
				timer := e.armed(schedule(task))
				unrun, err := e.Drain(e.within(time.Second))
				e.Error(err)
				e.Equal([]*Task{task}, unrun)
				e.fails(timer, executor.ErrShutdown)
			}
		}
	}},
	// Handing back nothing but series is no error.
	{"DRAIN-4", func(e *env) {
		for _, goOn := range []bool{false, true} {
			e.scheduled(1, func(c *Config) { c.ContinuePeriodicAfterShutdown = goOn })
			series := times(3, e.quick)
			e.armed(e.ScheduleAtFixedRate(time.Hour, ms, series[0]))
			e.armed(e.ScheduleWithFixedDelay(time.Hour, ms, series[1]))
			e.armed(e.ScheduleOn(scheduleFunc(func(after time.Time) time.Time { return after.Add(time.Hour) }), series[2]))
			unrun, err := e.Drain(e.within(time.Second))
			e.NoError(err)
			e.ElementsMatch(series, unrun)
		}
	}},
	// WaitIdle waits for tasks that tasks submit, and leaves the pool open.
	{"IDLE-1", func(e *env) {
		e.roomy(e.upTo(2))
		e.NoError(e.WaitIdle(e.within(0)))
		start := time.Now()
		e.execute(e.task(func(context.Context) error { time.Sleep(10 * ms); return e.Execute(e.sleeping(10 * ms)) }))
		e.ErrorIs(e.WaitIdle(e.within(5*ms)), context.DeadlineExceeded)
		e.NoError(e.WaitIdle(background))
		e.Equal(20*ms, time.Since(start))
		e.execute(e.quick())
	}},
	// After WaitIdle or Close, every future is complete.
	{"IDLE-2", func(e *env) {
		e.roomy(e.upTo(2))
		for i := range 100 {
			task := e.quick()
			future, err := e.Submit(background, task)
			e.NoError(err)
			if i < 99 {
				e.NoError(e.WaitIdle(background))
			} else {
				e.NoError(e.Close())
			}
			e.yields(future, task)
		}
	}},
}
