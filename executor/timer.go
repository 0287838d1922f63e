package executor

import (
	"context"
	"time"
)

// Timer is the [Future] of a scheduled task. A periodic task's timer completes
// only when its series ends, always with an error that says why.
type Timer[R any] struct{ future Future[R] }

func (t *Timer[R]) asFuture() *Future[R] {
	if t == nil {
		return nil
	}
	return &t.future
}

// Get waits for the result. If ctx ends first it returns ctx's error and leaves the task alone.
func (t *Timer[R]) Get(ctx context.Context) (R, error) { return t.asFuture().Get(ctx) }

// Done returns a channel that is closed when Get would not wait.
func (t *Timer[R]) Done() <-chan struct{} { return t.asFuture().Done() }

// OnDone is [Future.OnDone].
func (t *Timer[R]) OnDone(callback func(R, error)) { t.asFuture().OnDone(callback) }

// Started reports whether the task has ever started.
func (t *Timer[R]) Started() bool { return t.asFuture().Started() }

// Cancel is [Future.Cancel], and ends a series.
func (t *Timer[R]) Cancel() bool { return t.asFuture().Cancel() }

// Stop reports whether it prevented a run. It ends a series, but leaves a run in progress alone.
func (t *Timer[R]) Stop() bool {
	job := &t.asFuture().state().Job
	return job.Origin.Home.Pool.StopTimer(job)
}

// Delay returns the time until the next run, or 0 if that is due or none is to come.
func (t *Timer[R]) Delay() time.Duration {
	job := &t.asFuture().state().Job
	return job.Origin.Home.Pool.Delay(job)
}

// Reschedule moves the next run to d from now; a series goes on from there. It
// reports false, and moves nothing, once a one-shot has started or the timer is done.
func (t *Timer[R]) Reschedule(d time.Duration) bool {
	job := &t.asFuture().state().Job
	return job.Origin.Home.Pool.Reschedule(job, d)
}

// Schedule gives the wall-clock times of a series. The schedules that
// github.com/robfig/cron parses have this method.
type Schedule interface {
	// Next returns the first time after the given one.
	Next(after time.Time) time.Time
}
