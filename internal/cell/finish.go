package cell

import "github.com/poolgen/poolgen/internal/taskctx"

// Outcome is how a task has ended.
type Outcome struct {
	Phase Phase
	flags uint32 // parentFirst, or 0
	Err   error  // for Failed and Aborted
}

// Abort returns the outcome of a task that gives no value but err.
func Abort(err error) Outcome { return Outcome{Phase: Aborted, Err: err} }

// Expired returns the outcome of a job whose parent has ended.
func (j *Job) Expired() Outcome {
	return Outcome{Aborted, parentFirst, taskctx.Because(j.Parent, taskctx.ErrCanceled)}
}

// Returned gives the outcome of a task whose handler has just returned.
func (j *Job) Returned(err error, parentHasEnded bool) Outcome {
	outcome := Outcome{Phase: Succeeded, Err: err}
	if parentHasEnded && j.Origin.Kind != Streamed && j.Origin.Kind != Called { // those contexts outlive the task
		outcome.flags = parentFirst
	}
	if err != nil {
		outcome.Phase = Failed
	}
	return outcome
}

// EndContext ends the context of a task that has run for the last time, so that whoever
// finds its future complete finds that ended too. No lock may be held.
func (j *Job) EndContext() {
	if j.attached.Load() != nil {
		j.endContext()
	}
}

func (j *Job) endContext() {
	x := j.extra()
	if x != nil {
		x.own.Load().Close()
	}
}

// Finish completes the future, and reports whether this call did. It calls no user
// code, so the pool's lock may be held. The winner owes a Notify.
func (j *Job) Finish(from Phase, outcome Outcome) bool {
	if outcome.Err == nil {
		moved := j.move(from, outcome.Phase, outcome.flags)
		if moved {
			j.CloseDone()
		}
		return moved
	}
	x := j.needExtra()
	x.mu.Lock()
	defer x.mu.Unlock()
	if !j.move(from, outcome.Phase, outcome.flags) {
		return false
	}
	x.err = outcome.Err
	x.closeDone()
	return true
}

// Notify does all that follows from the end of a job: it ends its context, and
// tells its waiters, its callbacks and its batch. No lock may be held.
func (j *Job) Notify() {
	j.NotifyWaiters()
	j.ReleaseParent()
	if j.Origin.Batch != nil {
		j.Origin.Batch.Ended(j)
	}
}

// NotifyWaiters is all the Notify that a job needs if it has no batch and holds no parent, as a timer does not.
func (j *Job) NotifyWaiters() {
	if j.attached.Load() != nil {
		j.notifyAttached()
	}
}

func (j *Job) notifyAttached() {
	j.notifyExtra()
	j.Wake()
}

func (j *Job) notifyExtra() {
	x := j.extra()
	if x == nil || !j.Phase().Final() { // see Reset
		return
	}
	j.CloseDone()
	j.Unwatch()
	x.own.Load().Close()
	x.subtasks.Load().Close()
	j.startCallbacks()
}

// End is Finish and Notify, for a caller who holds no lock.
func (j *Job) End(from Phase, outcome Outcome) (moved bool) {
	if outcome.Err == nil {
		moved = j.move(from, outcome.Phase, outcome.flags)
	} else {
		moved = j.Finish(from, outcome)
	}
	if moved {
		j.Notify()
	}
	return moved
}

// Abandon ends a running task's context and completes its future, so that its
// result is ignored. It reports false if the task is not running.
func (j *Job) Abandon(outcome Outcome) bool {
	if j.Phase() != Running {
		return false
	}
	return j.cancelWith(func() bool { return j.End(Running, outcome) })
}

// cancelWith calls end and, if that reports true, cancels the job's context and its subtasks.
// Their scopes are held meanwhile, or they would take the end of the job for a mere return.
func (j *Job) cancelWith(end func() bool) bool {
	for _, scope := range [...]*taskctx.Scope{j.ownScope(), j.subtaskScope()} {
		if scope.Hold() {
			defer scope.Release()
		}
	}
	ended := end()
	if ended {
		j.Interrupt(taskctx.ErrCanceled)
	}
	return ended
}

// Note leaves the worker an error that the handler's signature could not carry.
func (j *Job) Note(err error) {
	x := j.needExtra()
	x.mu.Lock()
	if !j.Phase().Final() {
		x.err = err
	}
	x.mu.Unlock()
}

// Noted returns what Note has left, or nil.
func (j *Job) Noted() (err error) {
	if j.attached.Load() != nil {
		err = j.noted()
	}
	return
}

func (j *Job) noted() error {
	x := j.extra()
	if x == nil {
		return nil
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if j.Phase().Final() {
		return nil
	}
	return x.err
}

// Err returns the error of a task that has ended.
func (j *Job) Err() error {
	switch j.Phase() {
	case Canceled:
		return taskctx.ErrCanceled
	case Failed, Aborted:
		x := j.extra()
		x.mu.Lock()
		defer x.mu.Unlock()
		return x.err
	default:
		return nil
	}
}

// Watch is a watch on a queued job's parent; see package ctxwatch.
type Watch interface{ Stop() }

// SetWatch has the watch stopped when the job starts or ends, or now if it has. It stops any earlier one.
func (j *Job) SetWatch(watch Watch) {
	x := j.needExtra()
	x.mu.Lock()
	if j.Phase() == Queued {
		x.watch, watch = watch, x.watch
	}
	x.mu.Unlock()
	if watch != nil {
		watch.Stop()
	}
}

// Unwatch stops the watch on a job that has left the queue, if it has one. No lock may be held.
func (j *Job) Unwatch() {
	if j.attached.Load() != nil {
		j.unwatch()
	}
}

func (j *Job) unwatch() {
	x := j.extra()
	if x == nil {
		return
	}
	x.mu.Lock()
	watch := x.watch
	x.watch = nil
	x.mu.Unlock()
	if watch != nil {
		watch.Stop()
	}
}

// Expire ends a job that has not started, because its parent has ended.
func (j *Job) Expire() {
	switch {
	case j.Phase() != Queued:
	case j.Origin.Kind == Whole:
		j.Origin.Batch.(Expirer).Expire()
	default:
		j.Origin.Home.Pool.Expire(j)
	}
}

// ExpireIfDue is Expire for a job whose parent may not have ended.
func (j *Job) ExpireIfDue() {
	if j.Phase() == Queued && j.Parent.Err() != nil {
		j.Expire()
	}
}
