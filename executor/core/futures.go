package core

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/ctl"
)

// futures is the Executor as its futures see it. It implements cell.Pool.
type futures[T, R any] Executor[T, R]

func (f *futures[T, R]) executor() *Executor[T, R] { return (*Executor[T, R])(f) }

func (f *futures[T, R]) Stop(job *cell.Job) bool {
	kind := job.Origin.Kind
	if kind == cell.Timer || kind == cell.Series {
		return f.StopTimer(job)
	}
	return f.executor().withdraw(job, cell.Outcome{Phase: cell.Canceled})
}

// Expire leaves the tasks of a stopped pool alone. Stopping cancels the contexts of running
// tasks, and the subtasks that those have queued must be handed back with the rest.
func (f *futures[T, R]) Expire(job *cell.Job) {
	x, outcome := f.executor(), job.Expired()
	x.sched.Lock()
	if x.sched.State() < ctl.Stop {
		x.withdrawLocked(job, outcome)
	}
	x.sched.Unlock()
}

func (f *futures[T, R]) Awaited() { f.sched.Awaited() }

func (f *futures[T, R]) RunHere(waiter context.Context, job *cell.Job) {
	if f.executor().allowsInPlace(waiter) {
		f.executor().runHere(waiter, job)
	}
}

func (f *futures[T, R]) Delay(job *cell.Job) time.Duration { return f.executor().delay(job) }

func (f *futures[T, R]) Reschedule(job *cell.Job, d time.Duration) bool {
	return f.executor().reschedule(job, d)
}

func (f *futures[T, R]) DelayTermination() (release func()) {
	s := &f.sched
	s.Lock()
	s.HoldTermination()
	s.Unlock()
	return func() {
		s.Lock()
		s.ReleaseTermination()
		s.Unlock()
	}
}

func (f *futures[T, R]) RunCallback(callback func()) { f.executor().runHook(f.ctx, "OnDone", callback) }

// withdraw ends an admitted job that has not started, and frees its room.
func (x *Executor[T, R]) withdraw(job *cell.Job, outcome cell.Outcome) bool {
	if job.Phase() != cell.Queued {
		return false
	}
	x.sched.Lock()
	withdrawn := x.withdrawLocked(job, outcome)
	x.sched.Unlock()
	return withdrawn
}

func (x *Executor[T, R]) withdrawLocked(job *cell.Job, outcome cell.Outcome) bool {
	if !job.Finish(cell.Queued, outcome) {
		return false
	}
	x.sched.Counts.Canceled++
	if !x.queue.Unlink(job, &x.scratch) {
		x.sched.Skipping()
	}
	job.Node, x.scratch = nil, queue.Entry[T]{}
	x.sched.Notify(job)
	return true
}

// discard counts the entry in scratch, which has left the queue unrun, and fails its future.
func (x *Executor[T, R]) discard(counter *uint64, err error) {
	x.sched.Notify(x.endUnrun(counter, err))
}

// endUnrun is discard, but returns the job, if any, that the caller must have notified.
func (x *Executor[T, R]) endUnrun(counter *uint64, err error) *cell.Job {
	job := x.scratch.Job
	x.scratch = queue.Entry[T]{}
	*counter++
	if job.Tracked() {
		job.Node = nil // or a second Remove would unlink it again
	}
	if job == nil || job.Origin.Kind.Detached() { // nobody waits for it
		if job.Tracked() && len(x.arrivals.list) > 0 { // or it would stay among them for all of MaxWait
			job.Finish(cell.Queued, cell.Outcome{Phase: cell.Canceled})
		}
		x.forgetValues(job)
		return nil
	}
	job.Finish(cell.Queued, cell.Abort(err))
	return job
}
