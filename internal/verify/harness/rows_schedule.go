package harness

import (
	"context"
	"math"
	"strings"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/executor"
)

func (e *env) scheduled(workers int, options ...option) {
	e.only(Scheduled)
	e.pool(workers, workers, unbounded, options...)
}

func (e *env) armed(timer Timer, err error) Timer {
	e.NoError(err)
	synctest.Wait()
	return timer
}

// stamp returns a task that notes when each run starts, and then does run, if given, with the run's number.
func (e *env) stamp(run func(n int) error) *Task {
	start := time.Now()
	var task *Task
	task = e.task(func(context.Context) error {
		if e.note("%d", time.Since(start)/ms); run == nil {
			return nil
		}
		return run(task.Runs())
	})
	return task
}

func lasting(d time.Duration) func(int) error { return func(int) error { time.Sleep(d); return nil } }

func onRun(wanted int, do func() error) func(int) error {
	return func(n int) error {
		if n == wanted {
			return do()
		}
		return nil
	}
}

func stall() error { time.Sleep(35 * ms); return nil }

// startsAt checks the milliseconds noted since the last check.
func (e *env) startsAt(want string) {
	e.t.Helper()
	e.Equal(want, strings.Join(e.noted(), " "))
	e.mu.Lock()
	defer e.mu.Unlock()
	e.events = nil
}

var scheduleRows = []row{
	{"SCHED-1", func(e *env) {
		e.scheduled(1)
		task := e.stamp(nil)
		timer := e.armed(e.Schedule(50*ms, task))
		pass(20 * ms)
		e.Equal(30*ms, timer.Delay())
		pass(time.Hour)
		e.startsAt("50")
		e.yields(timer, task)
	}},
	{"SCHED-2", func(e *env) {
		e.scheduled(1)
		e.execute(e.stamp(nil))
		e.armed(e.Schedule(0, e.stamp(nil)))
		e.armed(e.Schedule(math.MinInt64, e.stamp(nil)))
		e.startsAt("0 0 0")
		for _, period := range []time.Duration{0, -1} {
			_, err := e.ScheduleAtFixedRate(0, period, e.quick())
			e.Error(err)
			_, err = e.ScheduleWithFixedDelay(0, period, e.quick())
			e.Error(err)
		}
		_, err := e.Schedule(0, nil)
		e.ErrorIs(err, executor.ErrNilTask)
	}},
	{"SCHED-3", func(e *env) {
		e.scheduled(1)
		for _, delay := range []time.Duration{time.Hour, 20 * ms, 10 * ms, 20 * ms, 20 * ms} {
			e.armed(e.Schedule(delay, e.stamp(nil)))
		}
		pass(time.Hour)
		e.startsAt("10 20 20 20 3600000")
		e.Equal([]int{3, 2, 4, 5, 1}, e.started())
	}},
	{"SCHED-4", func(e *env) {
		e.scheduled(1)
		e.armed(e.ScheduleAtFixedRate(5*ms, 10*ms, e.stamp(lasting(3*ms))))
		pass(34 * ms)
		e.startsAt("5 15 25")
	}},
	{"SCHED-5", func(e *env) {
		e.scheduled(1)
		e.armed(e.ScheduleWithFixedDelay(5*ms, 10*ms, e.stamp(lasting(3*ms))))
		pass(40 * ms)
		e.startsAt("5 18 31")
	}},
	{"SCHED-6", func(e *env) {
		e.scheduled(4)
		e.Prestart(4)
		e.armed(e.ScheduleAtFixedRate(0, 10*ms, e.stamp(onRun(1, stall))))
		pass(55 * ms)
		e.startsAt("0 35 40 50")
	}},
	{"SCHED-7", func(e *env) {
		for _, cancelAt := range []time.Duration{21 * ms, 25 * ms} {
			e.scheduled(1)
			timer := e.armed(e.ScheduleAtFixedRate(0, 10*ms, e.stamp(lasting(3*ms))))
			pass(cancelAt)
			e.False(isDone(timer))
			e.True(timer.Cancel())
			pass(time.Hour)
			e.startsAt("0 10 20")
			e.fails(timer, executor.ErrCanceled)
		}
	}},
	{"SCHED-8", func(e *env) {
		secondFails := onRun(2, func() error { return errTask })
		e.scheduled(1, func(c *Config) { c.StopOnError = true })
		timer := e.armed(e.ScheduleAtFixedRate(0, 10*ms, e.stamp(secondFails)))
		pass(25 * ms)
		e.startsAt("0 10")
		e.fails(timer, errTask)
		e.Len(e.reported(), 1)
		e.scheduled(1)
		e.armed(e.ScheduleAtFixedRate(0, 10*ms, e.stamp(secondFails)))
		pass(25 * ms)
		e.startsAt("0 10 20")
		e.Len(e.reported(), 2)
	}},
	{"SCHED-9", func(e *env) {
		e.scheduled(1)
		for _, timer := range times(1000, func() Timer { return e.armed(e.Schedule(10*time.Minute, e.quick())) }) {
			e.True(timer.Cancel())
		}
		e.census(1, 0, 0)
	}},
	{"SCHED-10", func(e *env) {
		e.scheduled(1)
		running := e.armed(e.ScheduleAtFixedRate(0, 10*ms, e.stamp(lasting(3*ms))))
		pending := e.armed(e.ScheduleWithFixedDelay(5*ms, ms, e.quick()))
		e.armed(e.Schedule(50*ms, e.stamp(nil)))
		e.Shutdown()
		e.fails(pending, executor.ErrCanceled)
		e.False(isDone(running))
		_, err := e.Schedule(ms, e.quick())
		e.ErrorIs(err, executor.ErrShutdown)
		e.NoError(e.Close())
		e.fails(running, executor.ErrCanceled)
		e.startsAt("0 50")
	}},
	{"SCHED-11", func(e *env) {
		e.scheduled(1, func(c *Config) { c.RunDelayedAfterShutdown = false })
		a, task := e.block(1)[0], e.quick()
		due, later := e.armed(e.Schedule(ms, task)), e.armed(e.Schedule(3*ms, e.quick()))
		pass(2 * ms)
		e.Shutdown()
		release(a)
		e.yields(due, task)
		e.fails(later, executor.ErrCanceled)
		e.terminates()
	}},
	{"SCHED-12", func(e *env) {
		for _, end := range []func(Timer){
			func(timer Timer) { timer.Cancel() },
			func(Timer) { pass(10 * ms) }, // the next run fails
			func(Timer) { e.ShutdownNow() },
			func(Timer) { e.reconfigure(func(c *Config) { c.ContinuePeriodicAfterShutdown = false }) },
		} {
			e.scheduled(1, func(c *Config) { c.ContinuePeriodicAfterShutdown, c.StopOnError = true, true })
			task := e.stamp(onRun(4, func() error { return errTask }))
			timer := e.armed(e.ScheduleAtFixedRate(0, 10*ms, task))
			e.Shutdown()
			pass(25 * ms)
			e.Equal(3, task.Runs())
			e.Equal(executor.Shutdown, e.State())
			end(timer)
			e.terminates()
			e.True(isDone(timer))
		}
	}},
	{"SCHED-13", func(e *env) {
		e.scheduled(1)
		var timers []Timer
		for range 3 {
			timers = append(timers,
				e.armed(e.Schedule(time.Hour, e.quick())),
				e.armed(e.ScheduleAtFixedRate(time.Hour, ms, e.quick())),
				e.armed(e.ScheduleWithFixedDelay(time.Hour, ms, e.quick())))
		}
		e.Equal(e.tasks, e.ShutdownNow())
		for _, timer := range timers {
			e.fails(timer, executor.ErrShutdown)
		}
	}},
	{"SCHED-14", func(e *env) {
		e.scheduled(1)
		timer := e.armed(e.Schedule(time.Hour, e.quick()))
		e.Shutdown()
		e.True(timer.Cancel())
		e.terminates()
	}},
	{"SCHED-15", func(e *env) {
		e.scheduled(1)
		pass(ms)
		e.armed(e.Schedule(math.MaxInt64, e.stamp(nil)))
		e.armed(e.ScheduleAt(time.Now().AddDate(5000, 0, 0), e.stamp(nil)))
		e.armed(e.ScheduleAtFixedRate(0, math.MaxInt64, e.stamp(nil)))
		e.armed(e.ScheduleWithFixedDelay(0, math.MaxInt64, e.stamp(nil)))
		e.armed(e.Schedule(10*ms, e.stamp(nil)))
		pass(100 * 365 * 24 * time.Hour)
		e.startsAt("0 0 10")
	}},
	{"SCHED-16", func(e *env) {
		e.scheduled(0, keepAlive(10*ms))
		e.armed(e.Schedule(time.Second, e.stamp(nil)))
		pass(time.Second + 9*ms)
		e.census(1, 0, 0)
		pass(ms)
		e.census(0, 0, 0)
		e.startsAt("1000")
	}},
	{"SCHED-17", func(e *env) {
		e.scheduled(2)
		for range 10 {
			e.armed(e.Schedule(ms, e.blocker().Task))
		}
		pass(ms)
		e.census(2, 2, 8)
		e.Equal(2, e.Stats().Largest)
	}},
}
