package core

import (
	"context"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/ctl"
	"github.com/poolgen/poolgen/internal/guard"
	"github.com/poolgen/poolgen/internal/layout"
)

// Every task runs in the same three steps, whoever's goroutine it is on: Begin, the handler
// and End. Its future completes in a fourth, once its worker is no longer counted as running
// it, so that whoever wakes finds the room free. That is Publish if the worker has taken its
// next task without the lock, and conclude otherwise.

// Begin starts the worker's task and returns its context, or nil if the task has ended unrun.
// The handler must be called next.
func (w *Worker[T, R]) Begin() context.Context {
	if w.Job.Tracked() && !w.start(w.Job) {
		w.skipped = true
		return nil
	}
	w.InUserCode = true
	if w.x.Hooked() || w.Retries > 0 {
		w.beginHooks()
		return w.ctx
	}
	return w.taskContext()
}

// taskContext returns the task's context as it is before any hook or timeout.
func (w *Worker[T, R]) taskContext() context.Context {
	if w.Job == nil {
		return w.x.ctx
	}
	return w.Job.ContextOwner().Context()
}

func (w *Worker[T, R]) start(job *cell.Job) bool {
	x, kind := w.x, job.Origin.Kind
	if !w.begun {
		if !kind.Detached() && job.Parent.Err() != nil {
			x.withdraw(job, job.Expired())
		}
		if !job.Start() {
			return false
		}
	}
	job.Unwatch()
	owner := job.ContextOwner()
	if w.current.Load() != owner {
		w.current.Store(owner)
	}
	if x.sched.State() >= ctl.Stop {
		owner.Interrupt(executor.ErrShutdown)
	}
	if kind == cell.Series {
		x.noteStart(job)
	}
	return true
}

func (w *Worker[T, R]) beginHooks() {
	x := w.x
	config := x.config.Load()
	w.ctx = w.taskContext()
	if w.isMember {
		w.beginAttempt(0) // the batch has the timeout
	} else {
		w.beginAttempt(config.Timeout)
	}
	if w.unaccepted {
		return
	}
	if config.BeforeExecute != nil {
		ctx := config.BeforeExecute(w.ctx, w.Task)
		if ctx != nil {
			w.ctx = ctx
		}
	}
	w.hooks = config // only now, so that a BeforeExecute that fails skips AfterExecute
	if config.Timings || config.Shed {
		w.startedAt = w.startTime(config)
	}
	if config.Timings {
		x.timings.Load().begin(&w.timing, &w.Entry, w.startedAt)
	}
	if config.Shed {
		x.noteBegun(w)
	}
}

// startTime spares a reading of the clock, which is most of what timings cost, if the last task has only just ended.
func (w *Worker[T, R]) startTime(config *Config[T]) queue.Instant {
	if w.justEnded != config {
		return w.x.Clock().Read()
	}
	w.justEnded = nil
	return max(w.endedAt, w.At)
}

// Returned notes that the handler has returned. That is all the End that a task needs if it did
// without Begin and has no error.
func (w *Worker[T, R]) Returned() {
	w.InUserCode = false
	w.record.Streak++
}

// End records how the worker's task came out, and runs the hooks that follow it. It reports
// whether the worker may take its next task without the lock. After a failure it may not,
// so that the task is counted as failed and as completed at the same instant.
func (w *Worker[T, R]) End(result R, err error) bool { return w.end(result, err, mayRetry) }

// ending is how a call of the handler has ended, besides its error.
type ending uint8

const (
	mayRetry ending = iota
	noRetry
	panicked
)

// recoverTask fails the task that has panicked or called runtime.Goexit. It must be deferred.
func (w *Worker[T, R]) recoverTask() {
	if w.InUserCode {
		w.fail(recover())
	}
}

func (w *Worker[T, R]) fail(recovered any) {
	var none R
	if w.batch != nil {
		w.endBatch(nil, guard.Failure(recovered), panicked)
	} else {
		w.end(none, guard.Failure(recovered), panicked)
	}
}

func (w *Worker[T, R]) end(result R, err error, how ending) (succeeded bool) {
	w.Returned()
	job := w.Job
	w.finished = job
	if !job.Tracked() {
		w.failed = err != nil
		if w.failed || w.ctx != nil || w.isLate {
			w.endHooks(err, how)
		}
		return !w.failed
	}
	kind := job.Origin.Kind
	if kind != cell.Grouped { // nobody could read it, and the group may keep the job for a while
		layout.Cell[R](job).Value = result
	}
	if err == nil {
		err = job.Noted()
	}
	parentHasEnded := !kind.Detached() && job.Parent.Err() != nil
	w.outcome, w.failed = job.Returned(err, parentHasEnded), err != nil
	w.record.HadWaiters = true
	if kind == cell.Called { // its caller's next task can run in place, if this worker does not linger in that place
		w.record.Streak = 0
	}
	if parentHasEnded || job.Phase().Final() {
		w.isLate = true
		if parentHasEnded && kind == cell.Invoked && how != panicked {
			w.outcome = job.Expired()
		}
	}
	if w.failed || w.ctx != nil || w.isLate || kind == cell.Series {
		w.endHooks(err, how)
		if kind == cell.Series || w.retryAt != 0 {
			return !w.failed
		}
	}
	job.EndContext()
	return !w.failed
}

// endHooks is all that the end of a task can need beyond the usual. It defers its steps so that each runs even if the one before calls runtime.Goexit.
func (w *Worker[T, R]) endHooks(err error, how ending) {
	x, job, ctx, hooks := w.x, w.Job, w.ctx, w.hooks
	w.ctx, w.hooks = nil, nil
	if ctx == nil {
		ctx = w.taskContext()
	}
	if w.timeout != nil {
		w.isLate = w.isLate || w.timeout.HasRunOut()
		defer w.endTimeout(err == nil && job != nil && job.Origin.Kind == cell.Called)
	}
	if err != nil && how == mayRetry && x.parts.Shape.HasRetry {
		w.planRetry(err)
	}
	if w.retryAt != 0 {
		w.retryCtx, w.outcome.Err = ctx, err
	} else {
		w.countIfLate()
	}
	if job != nil && job.Origin.Kind == cell.Series {
		defer x.planNextRun(ctx, &w.Entry, err)
	}
	if err != nil && w.retryAt == 0 && (how == panicked || job == nil || job.Origin.Kind.ReportsErrors()) {
		defer x.report(ctx, w.Task, err)
	}
	if hooks == nil {
		return
	}
	if hooks.Timings || hooks.Shed {
		w.endedAt = x.Clock().Read()
		if job == nil && err == nil && hooks.BeforeExecute == nil && hooks.AfterExecute == nil && x.traits.FirstInFirstOut {
			w.justEnded = hooks // at most a spin of a few microseconds comes before the ring's next task
		}
	}
	if hooks.Timings {
		x.timings.Load().end(&w.timing, w.startedAt, w.endedAt)
	}
	if hooks.Shed {
		x.noteRun(w, w.endedAt)
	}
	if hooks.AfterExecute != nil {
		guard.Call(func() { hooks.AfterExecute(ctx, w.Task, err) }, func(failure error) { x.report(ctx, w.Task, failure) })
	}
}

// countIfLate is for a task's last attempt.
func (w *Worker[T, R]) countIfLate() {
	if w.isLate && !w.unaccepted {
		w.x.late.Add(1)
	}
	w.isLate = false
}

// Publish completes the last task's future, once the worker has taken its next task without the lock.
func (w *Worker[T, R]) Publish() {
	if w.finished != nil {
		w.publish()
	}
}

func (w *Worker[T, R]) publish() {
	job := w.finished
	w.finished, w.begun = nil, false
	if !job.Tracked() {
		if job != w.Job {
			w.x.forgetValues(job)
		}
		return
	}
	if !w.Job.Tracked() { // otherwise start will overwrite it
		w.current.Store(nil)
	}
	outcome := w.outcome
	w.outcome = cell.Outcome{}
	job.End(cell.Running, outcome)
}

// conclude lets go of the worker's task, under the lock. Its future completes in the same
// hold in which the worker is released, so whoever finds the pool idle finds the future complete.
func (w *Worker[T, R]) conclude() {
	if w.batch != nil {
		w.concludeBatch()
		return
	}
	job := w.letGo()
	if job != nil {
		w.x.sched.Notify(job)
	}
}

// letGo is conclude for one task. It returns the job if the caller must have that notified.
func (w *Worker[T, R]) letGo() (ended *cell.Job) {
	x, job := w.x, w.finished
	if w.skipped {
		x.sched.Skipped()
	}
	switch {
	case w.runsAgain():
	case !job.Tracked():
		x.forgetValues(job)
	case job.Finish(cell.Running, w.outcome):
		ended = job
	}
	w.forgetTask()
	return ended
}

func (w *Worker[T, R]) forgetTask() {
	if w.current.Load() != nil {
		w.current.Store(nil)
	}
	w.Entry, w.finished, w.outcome = queue.Entry[T]{}, nil, cell.Outcome{}
	w.begun, w.skipped, w.failed = false, false, false
}

// runsAgain counts a task that has run, and tells the queue. It reports whether that has taken the task back.
func (w *Worker[T, R]) runsAgain() bool {
	x := w.x
	s := &x.sched
	switch {
	case w.unaccepted:
		return false
	case w.retryAt != 0:
		return w.retry()
	case w.failed:
		s.Counts.Failed++
	}
	if !x.queue.Ended(&w.Entry, &w.outcome) {
		return false
	}
	s.RevokeSubmits() // places are on offer only while the queue is empty
	s.Counts.Accepted++
	x.dropIfUnwanted(&w.Entry)
	return true
}
