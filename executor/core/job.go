package core

import (
	"context"
	"fmt"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/cell"
)

// Job is what a task needs beyond running: a context, a future, or a due time.
type Job[T, R any] struct {
	cell   cell.Cell[R] // first; see owner
	parent context.Context
	task   T       // here and not in a slot, so that canceling can let go of it
	at     Instant // when it is due or, with timings on, when it came; else 0
}

func (x *Executor[T, R]) newJob(parent context.Context, from *origin[T, R], task T) *Job[T, R] {
	if x.timers != nil {
		return &x.newTimer(parent, from, task).Job
	}
	return new(Job[T, R]).init(parent, from, task)
}

func (j *Job[T, R]) init(parent context.Context, from *origin[T, R], task T) *Job[T, R] {
	j.parent, j.cell.State().Owner, j.task = parent, &from.owner, task
	return j
}

// reuse readies a job that has ended for another task, unless somebody had to wait for it or it failed.
func (j *Job[T, R]) reuse(task T) bool {
	if !j.State().Reset() {
		return false
	}
	j.task, j.at = task, 0
	return true
}

func (j *Job[T, R]) future() *executor.Future[R] { return (*executor.Future[R])(&j.cell) }

// Tracked reports whether the job, which may be nil, holds one task and its state.
func (j *Job[T, R]) Tracked() bool { return j != nil && !j.origin().shared }

// State returns the job's state.
func (j *Job[T, R]) State() *cell.State { return j.cell.State() }

func (j *Job[T, R]) left() bool { return j.State().Phase() != cell.Queued }

// stop cancels the job if it has not started, and ends a series.
func (j *Job[T, R]) stop() bool {
	if series := j.series(); series != nil {
		return j.Timer().stopSeries(series)
	}
	return j.withdraw(cell.Canceled, nil)
}

// cancel cancels the job unless it has ended.
func (j *Job[T, R]) cancel() bool {
	for !j.State().Phase().Final() { // a periodic job goes back and forth
		if j.withdraw(cell.Canceled, nil) {
			return true
		}
		if j.State().Move(cell.Running, cell.Canceled) {
			j.notify()
			return true
		}
	}
	return false
}

// expire cancels the job, if it has not started, because its parent has ended.
func (j *Job[T, R]) expire() {
	if !j.left() {
		j.withdraw(cell.Aborted, canceledBy(j.parent))
	}
}

func (j *Job[T, R]) expireIfDue() {
	if j.parent.Err() != nil {
		j.expire()
	}
}

// withdraw ends an admitted job that has not started, and frees its room.
func (j *Job[T, R]) withdraw(to cell.Phase, err error) bool {
	if j.left() {
		return false
	}
	x := j.origin().x
	if x.mu.Lock(); x.timers == nil || !j.Timer().Armed() {
		x.collect()
	}
	if !x.withdraw(j, to, err) {
		x.mu.Unlock()
		return false
	}
	x.unlockAfterRemoval(j)
	return true
}

func (x *Executor[T, R]) withdraw(j *Job[T, R], to cell.Phase, err error) bool {
	if !j.State().Finish(cell.Queued, to, err) {
		return false
	}
	j.State().Wake()
	j.forgetTask()
	x.counts.Canceled++
	if x.unlinker == nil || !x.unlinker.Unlink(j) {
		x.tombstones++
		if x.ring != nil && x.tombstones > max(minSweep, x.queued()) {
			x.sweep()
		}
	}
	return true
}

// refuse ends a job that was never admitted.
func (j *Job[T, R]) refuse(err error) {
	j.forgetTask()
	j.State().Finish(cell.Queued, cell.Aborted, err)
	j.notify()
}

// finish publishes the outcome of a run, unless the job was canceled during it.
func (j *Job[T, R]) finish(to cell.Phase, err error) (woke bool) {
	return j.State().Finish(cell.Running, to, err) && j.notify()
}

func (j *Job[T, R]) notify() (woke bool) {
	woke = j.State().Notify()
	if ended := j.origin().ended; ended != nil {
		ended(j)
	}
	return woke
}

func (j *Job[T, R]) forgetTask() {
	var none T
	j.task = none
}

// outcome returns the final phase that a handler's error calls for.
func outcome(err error) cell.Phase {
	if err != nil {
		return cell.Failed
	}
	return cell.Succeeded
}

// ended returns the error of a context that has ended, with its cause.
func ended(ctx context.Context) error {
	err, cause := ctx.Err(), context.Cause(ctx)
	if cause == err { //nolint:errorlint // the cause may be a task's error, whose methods could panic
		return cause
	}
	return fmt.Errorf("%w: %w", err, cause)
}

func canceledBy(ctx context.Context) error {
	return fmt.Errorf("%w: %w", executor.ErrCanceled, ended(ctx))
}
