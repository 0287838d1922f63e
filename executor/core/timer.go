package core

import (
	"context"
	"time"
	"unsafe"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/ctl"
)

// Timer is a job of a scheduled pool.
type Timer[T, R any] struct {
	Job[T, R]              // first; see Job.Timer
	block     *Block[T, R] // nil unless it is queued
}

// immediate is the Place of a queued timer that was due when it was submitted.
const immediate = 1

// Immediate reports whether that is the timer's place.
func (t *Timer[T, R]) Immediate() bool { return t.State().Place == immediate }

func (x *Executor[T, R]) newTimer(parent context.Context, from *origin[T, R], task T) *Timer[T, R] {
	t := new(Timer[T, R])
	t.init(parent, from, task)
	return t
}

// Timer returns the timer around a tracked job of a scheduled pool, which newJob never makes without one.
func (j *Job[T, R]) Timer() *Timer[T, R] { return (*Timer[T, R])(unsafe.Pointer(j)) }

// series returns the plan of a job if it is periodic.
func (j *Job[T, R]) series() *plan {
	if p := j.origin().plan; p != nil && p.repeat != once {
		return p
	}
	return nil
}

// ClearImmediate is for a timer that leaves the queue.
func (t *Timer[T, R]) ClearImmediate() { t.State().Place = 0 }

// Due returns when the timer should fire.
func (t *Timer[T, R]) Due() Instant { return t.at }

// Postpone makes the timer due no earlier than at.
func (t *Timer[T, R]) Postpone(at Instant) { t.at = max(t.at, at) }

// Early reports whether a timer that has come due is set for a time that the
// wall clock has not reached. If so it is now due later, and must be queued again.
func (t *Timer[T, R]) Early() bool { return t.origin().plan != nil && t.earlyByWallClock() }

func (t *Timer[T, R]) earlyByWallClock() bool {
	clock := &t.origin().x.clock
	if t.origin().plan.wall.IsZero() || !clock.wall().Before(t.origin().plan.wall) {
		return false
	}
	t.at = max(clock.instantOf(t.origin().plan.wall, 0), clock.last+1)
	return true
}

// delay returns the time until the timer is due, or 0 if it is not armed.
func (t *Timer[T, R]) delay() time.Duration {
	x := t.origin().x
	x.lock()
	defer x.mu.Unlock()
	if !t.Armed() {
		return 0
	}
	return time.Duration(max(t.at-x.clock.read(), 0))
}

// stopSeries prevents the timer's next run, and all later ones.
func (t *Timer[T, R]) stopSeries(series *plan) bool {
	x := t.origin().x
	x.lock()
	if x.withdraw(&t.Job, cell.Canceled, nil) {
		x.unlockAfterRemoval(t)
		return true
	}
	defer x.mu.Unlock()
	if !t.goesOn() {
		return false
	}
	series.over = true
	return true
}

// goesOn reports whether a timer that is not in the queue will be armed again.
func (t *Timer[T, R]) goesOn() bool {
	x, series := t.origin().x, t.series()
	state := x.ctl.Load().State()
	return series != nil && !series.over && !t.State().Phase().Final() &&
		(state == ctl.Running || state == ctl.Shutdown && x.settings.ContinuePeriodicAfterShutdown)
}

// reschedule moves the timer's next run to d from now.
func (t *Timer[T, R]) reschedule(d time.Duration) bool {
	x := t.origin().x
	x.lock()
	defer x.unlock()
	at := x.clock.refresh().add(d)
	if x.unlinker.Unlink(&t.Job) {
		t.move(at)
		x.arm(t)
		return true
	}
	if !t.goesOn() {
		return false
	}
	t.origin().plan.moved = at
	return true
}

func (t *Timer[T, R]) move(at Instant) {
	t.at = at
	if t.origin().plan != nil {
		t.origin().plan.wall, t.origin().plan.slot = time.Time{}, at
	}
}

// arm queues a timer again that is already counted as queued, unless shutdown rules it out.
func (x *Executor[T, R]) arm(t *Timer[T, R]) {
	e := Entry[T, R]{Job: &t.Job}
	if !x.running() && x.unwanted(e) {
		x.dropTimers([]Entry[T, R]{e})
	} else {
		_ = x.parts.Queue.Push(e) // a delay queue cannot fail
	}
}

// unwanted reports whether a pool that is shut down will not run this timer.
func (x *Executor[T, R]) unwanted(e Entry[T, R]) bool {
	switch {
	case e.Job.at > max(x.drainBy, x.clock.last):
		return true
	case e.Job.series() != nil:
		return !x.settings.ContinuePeriodicAfterShutdown
	default:
		return !x.settings.RunDelayedAfterShutdown && e.Job.at > x.clock.last
	}
}

// mayHaveUnwanted spares the usual Close a look at every timer.
func (x *Executor[T, R]) mayHaveUnwanted() bool {
	return x.drainBy != Never || !x.settings.RunDelayedAfterShutdown || x.periodic.Load() && !x.settings.ContinuePeriodicAfterShutdown
}

func (x *Executor[T, R]) dropUnwantedTimers() {
	if x.timers != nil && !x.running() && x.mayHaveUnwanted() {
		x.clock.refresh()
		x.dropTimers(x.extract(x.unwanted))
	}
}

// dropTimers hands timers back if a Drain is there to take them, and otherwise cancels them.
func (x *Executor[T, R]) dropTimers(entries []Entry[T, R]) {
	if x.draining > 0 {
		x.handedBack = append(x.handedBack, x.drop(entries, &x.counts.Returned, executor.ErrShutdown)...)
	} else {
		x.drop(entries, &x.counts.Canceled, errCanceledByShutdown)
	}
}
