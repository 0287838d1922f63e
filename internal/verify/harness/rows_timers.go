package harness

import (
	"time"

	"github.com/poolgen/poolgen/executor"
)

type scheduleFunc func(time.Time) time.Time

func (f scheduleFunc) Next(after time.Time) time.Time { return f(after) }

var every10ms = scheduleFunc(func(after time.Time) time.Time { return after.Truncate(10 * ms).Add(10 * ms) })

var timerRows = []row{
	// Reschedule moves a pending one-shot either way, and nothing else.
	{"TIMER-1", func(e *env) {
		e.scheduled(1)
		timer := e.armed(e.Schedule(10*ms, e.stamp(lasting(ms))))
		e.True(timer.Reschedule(time.Hour))
		pass(20 * ms)
		e.True(timer.Reschedule(5 * ms))
		pass(5 * ms)
		e.False(timer.Reschedule(ms) || timer.Stop())
		pass(2 * time.Hour)
		e.False(timer.Reschedule(ms))
		e.startsAt("25")
	}},
	// A series goes on from where Reschedule puts it, between runs or during one.
	{"TIMER-2", func(e *env) {
		e.scheduled(1)
		timer := e.armed(e.ScheduleAtFixedRate(0, 10*ms, e.stamp(lasting(2*ms))))
		pass(ms)
		e.True(timer.Reschedule(4 * ms))
		pass(19 * ms)
		e.True(timer.Reschedule(2 * ms))
		pass(15 * ms)
		e.startsAt("0 5 15 22 32")
	}},
	// Stop ends a series and leaves its run alone.
	{"TIMER-3", func(e *env) {
		e.scheduled(1)
		a := e.blocker()
		timer := e.armed(e.ScheduleAtFixedRate(0, ms, a.Task))
		e.True(timer.Stop())
		e.False(timer.Stop() || timer.Reschedule(ms))
		e.NoError(a.context().Err())
		release(a)
		e.fails(timer, executor.ErrCanceled)
		e.census(1, 0, 0)
	}},
	{"TIMER-4", func(e *env) {
		e.scheduled(1)
		e.armed(e.ScheduleAt(time.Now().Add(25*ms), e.stamp(nil)))
		e.armed(e.ScheduleAt(time.Time{}, e.stamp(nil)))
		e.armed(e.ScheduleOn(every10ms, e.stamp(nil)))
		pass(30 * ms)
		e.startsAt("0 10 20 25 30")
	}},
	// Missed runs become one late run or, with CatchUp, are all made.
	{"TIMER-5", func(e *env) {
		for catchUp, want := range map[bool]string{false: "10 45 50", true: "10 45 45 45 50"} {
			for _, schedule := range []func(*Task) (Timer, error){
				func(task *Task) (Timer, error) { return e.ScheduleAtFixedRate(10*ms, 10*ms, task) },
				func(task *Task) (Timer, error) { return e.ScheduleOn(every10ms, task) },
			} {
				e.scheduled(1, func(c *Config) { c.CatchUp = catchUp })
				timer := e.armed(schedule(e.stamp(onRun(1, stall))))
				pass(50 * ms)
				timer.Cancel()
				e.startsAt(want)
			}
		}
	}},
	// A schedule that ends, stands still or panics is an error, at the start or later.
	{"TIMER-6", func(e *env) {
		e.scheduled(1)
		_, err := e.ScheduleOn(nil, e.quick())
		e.ErrorContains(err, "nil")
		for i, bad := range []scheduleFunc{
			func(time.Time) time.Time { return time.Time{} },
			func(after time.Time) time.Time { return after },
			func(time.Time) time.Time { panic(errTask) },
		} {
			_, err := e.ScheduleOn(bad, e.quick())
			e.Error(err)
			task := e.quick()
			timer := e.armed(e.ScheduleOn(scheduleFunc(func(after time.Time) time.Time {
				return map[int]scheduleFunc{0: every10ms, 1: bad}[task.Runs()](after)
			}), task))
			_, err = timer.Get(e.within(time.Second))
			e.Len(e.reported(), i+1)
			e.Equal(e.reported()[i], err)
			e.Equal(1, task.Runs())
		}
	}},
	// A long task delays no timer while a worker is free, and a one-shot's failure is reported.
	{"TIMER-7", func(e *env) {
		e.scheduled(2)
		e.armed(e.Schedule(ms, e.blocker().Task))
		timer := e.armed(e.Schedule(2*ms, e.failing()))
		pass(2 * ms)
		e.fails(timer, errTask)
		e.Len(e.reported(), 1)
	}},
	// Drain hands back what it will not run, without waiting for it, whatever the config.
	{"TIMER-8", func(e *env) {
		for _, goOn := range []bool{false, true} {
			e.scheduled(1, func(c *Config) { c.ContinuePeriodicAfterShutdown = goOn })
			late, series, start := e.quick(), e.quick(), time.Now()
			e.armed(e.Schedule(10*ms, e.stamp(nil)))
			e.armed(e.Schedule(time.Hour, late))
			e.armed(e.ScheduleAtFixedRate(5*ms, time.Minute, series))
			unrun, err := e.Drain(e.within(time.Second))
			e.Error(err)
			e.ElementsMatch([]*Task{late, series}, unrun)
			e.Equal(10*ms, time.Since(start))
			e.Equal(goOn, series.Runs() == 1)
			e.startsAt("10")
		}
	}},
	// The cap counts pending timers, and idle workers add no room for those.
	{"TIMER-9", func(e *env) {
		e.only(Scheduled)
		e.pool(2, 2, 1)
		e.armed(e.Schedule(10*ms, e.stamp(nil)))
		_, err := e.Schedule(ms, e.quick())
		e.ErrorIs(err, executor.ErrFull)
		e.execute(e.stamp(nil))
		e.reconfigure(e.when(executor.Discard))
		e.fails(e.armed(e.Schedule(ms, e.quick())), executor.ErrDiscarded)
		e.reconfigure(e.when(executor.Block))
		e.armed(e.Schedule(15*ms, e.stamp(nil)))
		pass(time.Second)
		e.startsAt("0 10 15") // a delay counts from the call
	}},
	// Tasks that a free worker can take neither use the cap nor are held to it.
	{"TIMER-10", func(e *env) {
		e.only(Scheduled)
		e.pool(2, 2, 1)
		e.Prestart(2)
		for range 100 {
			e.NoError(e.Execute(e.quick()))
			e.True(e.armed(e.Schedule(time.Hour, e.quick())).Cancel())
		}
		e.pool(1, 1, 1)
		e.armed(e.ScheduleAtFixedRate(0, time.Hour, e.sleeping(ms)))
		e.armed(e.Schedule(time.Hour, e.quick()))
		pass(ms)
		e.census(1, 0, 2)
		e.block(1)
		e.ErrorIs(e.Execute(e.quick()), executor.ErrFull)
	}},
	// Once shutdown has doomed a series, nothing is left to stop or to move.
	{"TIMER-11", func(e *env) {
		e.scheduled(1)
		timer := e.armed(e.ScheduleAtFixedRate(0, ms, e.sleeping(ms)))
		e.Shutdown()
		e.False(timer.Reschedule(0) || timer.Stop())
	}},
	// A hook can wait for whoever waits for a timer that has just ended.
	{"TIMER-12", func(e *env) {
		var series, once <-chan struct{}
		e.scheduled(1, func(c *Config) { c.OnShutdown, c.OnTerminated = func() { <-series }, func() { <-once } })
		timer := e.armed(e.Schedule(time.Hour, e.quick()))
		series, once = e.armed(e.ScheduleAtFixedRate(ms, ms, e.quick())).Done(), timer.Done()
		e.Shutdown()
		timer.Cancel()
		e.terminates()
	}},
	// A series survives a panic and a Goexit, and each arming counts as accepted.
	{"TIMER-13", func(e *env) {
		for _, exit := range exits {
			e.scheduled(1)
			timer := e.armed(e.ScheduleAtFixedRate(0, 10*ms, e.stamp(onRun(2, func() error { exit(); return nil }))))
			pass(25 * ms)
			timer.Cancel()
			e.startsAt("0 10 20")
			e.Equal(executor.Stats{Workers: 1, Largest: 1, Accepted: 4, Completed: 3, Failed: 1, Canceled: 1}, withoutLimits(e.Stats()))
		}
	}},
}
