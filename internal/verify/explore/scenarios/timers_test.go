//go:build explore

package scenarios

import (
	"slices"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/rt"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

func advancing(d time.Duration) func() { return func() { sched.Advance(d) } }

func advance(d time.Duration) { now(advancing(d)) }

var timerScenarios = []scenario{
	{"earlier-timer-going-idle", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		a, b := w.start(w.blocker()), w.quick()
		now(w.schedule(time.Hour, w.quick()))
		sched.Race(a.gate.open, w.schedule(time.Second, b))
		advance(time.Second - 1)
		expect(b.Runs() == 0, "a timer fired early")
		advance(1)
		ran(b)
	}},
	{"timer-alarm", scheduled, func(w *world) {
		w.pool(2, 2, executor.Unbounded)
		a, b, d := w.blocker(), w.blocker(), w.quick()
		now(w.schedule(time.Second, a))
		now(w.schedule(time.Hour, d))
		sched.Race(func() { sched.Advance(time.Second) }, w.schedule(time.Second, b))
		advance(time.Second)
		ran(a, b)
	}},
	{"Reschedule-firing", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		a, moved := w.quick(), false
		now(w.schedule(time.Second, a))
		sched.Race(func() { sched.Advance(time.Second) }, func() { moved = a.future.(harness.Timer).Reschedule(time.Minute) })
		expect(moved == (a.Runs() == 0), "Reschedule said %v of a timer that ran %d times", moved, a.Runs())
		advance(time.Minute)
		ran(a)
	}},
	{"series-Cancel", scheduled, endingSeries(harness.Timer.Cancel)},
	{"series-Stop", scheduled, endingSeries(harness.Timer.Stop)},
	{"series-Shutdown", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		w.series()
		sched.Race(func() { sched.Advance(time.Second) }, w.Shutdown)
		expect(w.State() == executor.Terminated, "a series outlived Shutdown")
	}},
	// The clock may move between Shutdown's reading of it and that of its walk, as it never does under synctest.
	{"overdue-timers-Shutdown", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded, func(c *harness.Config) { c.RunDelayedAfterShutdown = false })
		a, delayed, onWall := w.start(w.blocker()), w.quick(), w.quick()
		now(w.schedule(time.Second, delayed))
		now(w.scheduleAt(time.Second, onWall))
		advance(time.Minute)
		sched.Race(w.Shutdown, func() { sched.Advance(1) })
		now(a.gate.open)
		ran(delayed, onWall)
	}},
	{"cascade-Cancel", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		tasks := []*task{w.noting(0), w.quick(), w.noting(1)}
		for _, t := range tasks {
			now(w.schedule(time.Second, t))
		}
		last := w.noting(2)
		sched.Race(func() { sched.Advance(time.Second); tasks[1].future.Cancel(); w.schedule(0, last)() })
		w.ranInOrder(0, 1, 2)
	}},
	{"cascade-newcomer", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		for n := range 4 {
			now(w.schedule(time.Second, w.noting(n)))
		}
		last := w.noting(4)
		sched.Race(func() { sched.Advance(time.Second); w.schedule(0, last)() })
		w.ranInOrder(0, 1, 2, 3, 4)
	}},
	// A block holds one timer here, so the last timer may move to a lower bucket while Remove pauses.
	{"Remove-pause-cascade", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		last := w.quick()
		for i, t := range []*task{w.blocker(), w.quick(), last} {
			now(w.schedule(time.Second+time.Duration(i), t))
		}
		sched.Race(func() { sched.Advance(time.Second) }, w.remove(last))
		expect(last.returned == 1, "Remove missed a timer that was queued throughout")
	}},
	{"intake-Stop-firing", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		w.openIntake(time.Second)
		a, stopped := w.quick(), false
		now(w.schedule(time.Second, a))
		sched.Race(func() { sched.Advance(time.Second) }, func() { stopped = a.future.Stop() })
		expect(stopped == (a.Runs() == 0), "Stop said %v of a timer that ran %d times", stopped, a.Runs())
	}},
	{"intake-ShutdownNow", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		w.openIntake(time.Second)
		a, b := w.quick(), w.quick()
		now(w.schedule(time.Second, a))
		done := a.future.Done()
		sched.Race(func() { a.future.Cancel() }, w.schedule(time.Second, b), func() {
			w.shutdownNow()
			expect(rt.Closed(done), "a timer is not done after ShutdownNow")
		})
	}},
	{"intake-earlier-timer", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		w.openIntake(time.Hour)
		a := w.quick()
		sched.Race(w.schedule(time.Second, a), w.schedule(time.Hour, w.quick()))
		advance(time.Second)
		ran(a)
	}},
	{"intake-order", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		a := w.start(w.blocker())
		now(w.schedule(3*time.Second, w.noting(1)))
		now(w.schedule(2*time.Second, w.noting(0)))
		sched.Race(func() { sched.Advance(time.Minute) }, a.gate.open)
		advance(time.Minute) // an alarm that was being set during the step is late by it
		w.ranInOrder(0, 1)
	}},
	{"intake-WaitIdle", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		first, idle := w.quick(), false
		now(w.schedule(time.Second, first))
		sched.Race(func() { idle = w.WaitIdle(background) == nil }, func() {
			a, b := w.quick(), w.quick()
			w.schedule(time.Second, a)()
			first.future.Cancel()
			w.schedule(time.Second, b)()
			a.future.Cancel()
			b.future.Cancel()
		})
		expect(idle, "WaitIdle missed a cancel")
	}},
	// The intake has two places, and the queue has room for one.
	{"intake-cap", scheduled, func(w *world) {
		w.pool(1, 1, 3)
		w.openIntake(time.Second)
		w.Stats() // which empties the intake
		sched.Race(w.schedule(time.Second, w.quick()), w.schedule(time.Second, w.quick()))
		expect(w.Stats().Queued == 3 && w.Stats().Rejected == 1, "a cap of 3 and 4 timers gave %+v", w.Stats())
	}},
	{"wall-clock-steps-back", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		a := w.quick()
		sched.Race(func() { a.future, a.err = w.ScheduleAt(rt.Origin.Add(time.Minute), a.Task) }, func() { sched.StepWall(-time.Hour) })
		advance(time.Hour)
		expect(a.Runs() == 0, "a timer fired before the wall clock showed its time")
		advance(time.Minute)
		ran(a)
	}},
	{"wall-clock-steps-forward", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		a := w.quick()
		sched.Race(w.scheduleAt(7*time.Hour, a), func() { sched.StepWall(8 * time.Hour) })
		advance(time.Minute)
		ran(a)
	}},
	{"wall-clock-steps-past-several", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		var order []int
		for _, hour := range []int{5, 3, 20, 4} {
			now(w.scheduleAt(time.Duration(hour)*time.Hour, w.doing(func() { order = append(order, hour) })))
		}
		monotonic := w.quick()
		now(w.schedule(2*time.Hour, monotonic))
		advance(time.Hour)
		sched.StepWall(8 * time.Hour)
		advance(time.Minute)
		expect(slices.Equal(order, []int{3, 4, 5}), "the timers of these hours ran: %v", order)
		expect(monotonic.Runs() == 0, "a step of the wall clock hastened a delay")
		advance(11 * time.Hour)
		expect(len(order) == 4, "a timer that the step brought nearer is late")
	}},
	{"wall-clock-steps-past-a-series", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		a := w.quick()
		a.periodic = true
		now(func() { a.future, a.err = w.ScheduleOn(daily{}, a.Task) })
		for day := 1; day <= 2; day++ {
			sched.StepWall(25 * time.Hour)
			advance(time.Minute)
			expect(a.Runs() == day, "%d runs after %d days", a.Runs(), day)
		}
	}},
}

type daily struct{}

func (daily) Next(after time.Time) time.Time { return after.Add(24 * time.Hour) }

// scheduleAt schedules a task for a time on the wall clock, counted from the start of the run.
func (w *world) scheduleAt(offset time.Duration, t *task) func() {
	return func() { t.future, t.err = w.ScheduleAt(rt.Origin.Add(offset), t.Task) }
}

// openIntake schedules one timer to start the worker and set the alarm, and one to open the intake.
func (w *world) openIntake(delay time.Duration) {
	now(w.schedule(delay, w.quick()))
	now(w.schedule(delay, w.quick()))
}

func (w *world) series() *task {
	t := w.quick()
	t.periodic = true
	now(func() { t.future, t.err = w.ScheduleAtFixedRate(time.Second, time.Second, t.Task) })
	return t
}

func endingSeries(end func(harness.Timer) bool) func(*world) {
	return func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		a := w.series()
		sched.Race(func() { sched.Advance(time.Second) }, func() { expect(end(a.future.(harness.Timer)), "a series could not be ended") })
		expect(w.Stats().Queued == 0 && rt.Closed(a.future.Done()), "a series goes on after its end")
	}
}
