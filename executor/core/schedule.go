package core

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/ctl"
)

// clockDrift is how far the wall clock may stray before that counts as a step.
const clockDrift = time.Millisecond

var (
	errCanceledByShutdown = fmt.Errorf("%w: %w", executor.ErrCanceled, executor.ErrShutdown)
	errNilSchedule        = errors.New("executor: nil schedule")
)

type repeat uint8

const (
	once repeat = iota
	atFixedRate
	withFixedDelay
	onSchedule
)

// plan is how a timer repeats, or the wall-clock time that it waits for.
type plan struct {
	repeat   repeat
	period   time.Duration
	schedule executor.Schedule

	// The lock's while the timer is queued, and its worker's while it runs.
	wall      time.Time // if not zero, what the wall clock must show first
	slot      Instant   // the run's place in a fixed-rate timetable
	startAt   Instant
	startWall time.Time
	err       error // ends the series

	// The lock's.
	over  bool    // no run follows the current one
	moved Instant // if not 0, where Reschedule put the next run during this one
}

// Schedule runs a task once, after a delay.
func (x *Executor[T, R]) Schedule(delay time.Duration, task T) (*executor.Timer[R], error) {
	if x.isNil(task) {
		return nil, executor.ErrNilTask
	}
	if delay <= 0 {
		return x.schedule(x.newTimer(x.labels, &x.forDue, task), anyRoom, 0)
	}
	now := x.clock.read()
	t := x.newTimer(x.labels, &x.forDelayed, task)
	if t.at = now.add(delay); x.intake.offer(t) {
		return (*executor.Timer[R])(&t.cell), nil
	}
	t.State().File()
	return x.schedule(t, notDue, now)
}

// ScheduleAt runs a task once, when the wall clock shows at.
func (x *Executor[T, R]) ScheduleAt(at time.Time, task T) (*executor.Timer[R], error) {
	return x.scheduleByWallClock(&plan{wall: at.Round(0)}, task)
}

// ScheduleAtFixedRate starts a task at first, first+period, and so on.
func (x *Executor[T, R]) ScheduleAtFixedRate(first, period time.Duration, task T) (*executor.Timer[R], error) {
	return x.scheduleEvery(first, &plan{repeat: atFixedRate, period: period}, task)
}

// ScheduleWithFixedDelay starts a task at first, and then delay after each run ends.
func (x *Executor[T, R]) ScheduleWithFixedDelay(first, delay time.Duration, task T) (*executor.Timer[R], error) {
	return x.scheduleEvery(first, &plan{repeat: withFixedDelay, period: delay}, task)
}

// ScheduleOn starts a task at each time that the schedule gives.
func (x *Executor[T, R]) ScheduleOn(schedule executor.Schedule, task T) (*executor.Timer[R], error) {
	if schedule == nil {
		return nil, errNilSchedule
	}
	p := &plan{repeat: onSchedule, schedule: schedule}
	if p.advance(x.clock.wall()); p.err != nil {
		return nil, p.err
	}
	return x.scheduleByWallClock(p, task)
}

func (x *Executor[T, R]) scheduleEvery(first time.Duration, p *plan, task T) (*executor.Timer[R], error) {
	if p.period <= 0 {
		return nil, fmt.Errorf("executor: the period is %v; it must be above 0", p.period)
	}
	now := x.clock.read()
	p.slot = now.add(first)
	return x.schedulePlan(p, now, p.slot, task)
}

func (x *Executor[T, R]) scheduleByWallClock(p *plan, task T) (*executor.Timer[R], error) {
	x.mu.Lock()
	at := x.clock.instantOf(p.wall, clockDrift)
	now := x.clock.last
	x.mu.Unlock()
	return x.schedulePlan(p, now, at, task)
}

func (x *Executor[T, R]) schedulePlan(p *plan, now, at Instant, task T) (*executor.Timer[R], error) {
	if x.isNil(task) {
		return nil, executor.ErrNilTask
	}
	if p.repeat != once {
		x.periodic.Store(true)
	}
	t := x.newTimer(x.labels, new(x.own(origin[T, R]{loud: true, plan: p})), task)
	if t.at = at; at <= now && p.repeat == once {
		return x.schedule(t, anyRoom, now)
	}
	return x.schedule(t, notDue, now)
}

// schedule is the locked path of a timer.
func (x *Executor[T, R]) schedule(t *Timer[T, R], n need, now Instant) (*executor.Timer[R], error) {
	e, tried := Entry[T, R]{t.task, &t.Job}, false
	var err error
	if n == notDue {
		tried, err = x.pushOnCredit(e, t.at, now)
	}
	if !tried {
		err = x.admit(x.labels, e, ByPolicy, n)
	}
	if err != nil {
		return nil, err
	}
	return (*executor.Timer[R])(&t.cell), nil
}

// advance asks the schedule for the time that follows after.
func (p *plan) advance(after time.Time) {
	guard(func() {
		if p.wall = p.schedule.Next(after).Round(0); p.wall.IsZero() {
			p.err = fmt.Errorf("executor: the schedule has no time after %v", after)
		} else if !p.wall.After(after) {
			p.err = fmt.Errorf("executor: the schedule does not advance: after %v it gave %v", after, p.wall)
		}
	}, func(failure error) { p.err = failure })
}

func (x *Executor[T, R]) noteStart(job *Job[T, R]) {
	if p := job.series(); p != nil {
		var elapsed time.Duration
		p.startWall, elapsed = x.clock.epoch.Read()
		p.startAt = Instant(elapsed) + 1
	}
}

// planNextRun works out, unlocked, when a series runs next. Counting from this
// run's start gives one late run after a stall, however many were missed.
func (w *Worker[T, R]) planNextRun(ctx context.Context, failure error) {
	x, p := w.x, w.Job.series()
	config := x.config.Load()
	if failure != nil && config.StopOnError {
		p.err = failure
		return
	}
	switch p.repeat {
	case atFixedRate:
		if late := p.startAt - p.slot; late > 0 && !config.CatchUp {
			p.slot += late - late%Instant(p.period)
		}
		p.slot = p.slot.add(p.period)
	case withFixedDelay:
		p.slot = x.clock.read().add(p.period)
	default:
		after := p.startWall
		if !p.wall.IsZero() && (config.CatchUp || p.wall.After(after)) {
			after = p.wall
		}
		defer func() {
			if p.err != nil {
				x.report(ctx, w.Task, p.err)
			}
		}()
		p.advance(after)
	}
}

// rearm queues the next run of the series that the worker has just run, or
// leaves release the reason why there is none.
func (w *Worker[T, R]) rearm() {
	x, job := w.x, w.finished
	p := job.series()
	if p == nil {
		return
	}
	over := p.over
	p.over = true
	switch {
	case over:
		w.outcome, w.err = cell.Canceled, nil
	case p.err != nil:
		w.outcome, w.err = cell.Aborted, p.err
	case x.ctl.Load().State() >= ctl.Stop:
		w.outcome, w.err = cell.Aborted, executor.ErrShutdown
	case job.State().Move(cell.Running, cell.Queued):
		t := job.Timer()
		w.finished, w.err, p.over = nil, nil, false
		t.task, t.at = w.Task, p.slot
		if p.moved != 0 {
			t.move(p.moved)
			p.moved = 0
		} else if p.repeat == onSchedule {
			t.at = x.clock.instantOf(p.wall, clockDrift)
		}
		x.counts.Accepted++
		x.arm(t)
	}
}
