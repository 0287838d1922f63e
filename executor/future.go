package executor

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/internal/cell"
)

// Future is the result of a submitted task. It always completes: with the
// handler's result, a [*PanicError], [ErrCanceled], [ErrDiscarded] or [ErrShutdown].
// Any number of goroutines may use it.
type Future[R any] cell.Cell[R]

func (f *Future[R]) cell() *cell.Cell[R] { return (*cell.Cell[R])(f) }
func (f *Future[R]) owner() cell.Owner   { return *f.cell().State().Owner }

// Get waits for the result. If ctx ends first it returns ctx's error and leaves the task alone.
func (f *Future[R]) Get(ctx context.Context) (R, error) { return f.cell().Get(ctx) }

// Done returns a channel that is closed when Get would not wait.
func (f *Future[R]) Done() <-chan struct{} {
	f.owner().Watch(f.cell().State())
	return f.cell().State().Done()
}

// Cancel completes the future with [ErrCanceled], and reports false if it was
// complete already. A queued task never runs; a running one has its context
// canceled and its result ignored.
func (f *Future[R]) Cancel() bool { return f.owner().Cancel(f.cell().State()) }

// Stop cancels a task that has not started, and reports whether it did.
func (f *Future[R]) Stop() bool { return f.owner().Stop(f.cell().State()) }

// Timer is the [Future] of a scheduled task. A periodic task's timer completes
// only when its series ends, always with an error that says why.
type Timer[R any] cell.Cell[R]

func (t *Timer[R]) future() *Future[R] { return (*Future[R])(t) }
func (t *Timer[R]) state() *cell.State { return (*cell.Cell[R])(t).State() }
func (t *Timer[R]) owner() cell.Owner  { return *t.state().Owner }

// Get waits for the result. If ctx ends first it returns ctx's error and leaves the task alone.
func (t *Timer[R]) Get(ctx context.Context) (R, error) { return t.future().Get(ctx) }

// Done returns a channel that is closed when Get would not wait.
func (t *Timer[R]) Done() <-chan struct{} { return t.future().Done() }

// Cancel is [Future.Cancel], and ends a series.
func (t *Timer[R]) Cancel() bool { return t.owner().Cancel(t.state()) }

// Stop reports whether it prevented a run. It ends a series, but leaves a run in progress alone.
func (t *Timer[R]) Stop() bool { return t.owner().Stop(t.state()) }

// Delay returns the time until the next run, or 0 if that is due or none is armed.
func (t *Timer[R]) Delay() time.Duration { return t.owner().Delay(t.state()) }

// Reschedule moves the next run to d from now; a series goes on from there. It
// reports false, and arms nothing, once a one-shot has started or the timer is done.
func (t *Timer[R]) Reschedule(d time.Duration) bool { return t.owner().Reschedule(t.state(), d) }

// Schedule gives the wall-clock times of a series. The schedules that
// github.com/robfig/cron parses have this method.
type Schedule interface {
	// Next returns the first time after the given one.
	Next(after time.Time) time.Time
}
