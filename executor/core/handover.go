package core

import (
	"context"

	"github.com/poolgen/poolgen/internal/cell"
)

// When tasks come one at a time, a submitter gives its task straight to a sleeping worker, and neither takes
// the lock. The task is never queued: it has started when the submit returns. See loans.go in package sched.

// tryHandOver starts a task on a worker whose place is on offer. The job is nil, or new and known to nobody else.
func (x *Executor[T, R]) tryHandOver(job *cell.Job, task T) bool {
	w, found := x.offered.Get().(*Worker[T, R])
	if !found || !w.record.TryBorrowWithGoroutine() {
		return false
	}
	w.Task, w.Job, w.begun, w.handed = task, job, job != nil, true
	if x.needsTime() {
		x.prepare(&w.Entry)
	}
	if job != nil {
		job.Begin()
		if job.Parent != context.Background() { // then its caller is likely to wait under a context too
			w.reminder.Set(job)
		}
	}
	w.record.Wake()
	return true
}

// tryOfferAgain ends a task that was handed over and has succeeded. If it reports true, the worker must sleep.
func (w *Worker[T, R]) tryOfferAgain() bool {
	x, job := w.x, w.finished
	if w.failed || !x.sched.BeginGiveBack(&w.record) {
		return false
	}
	ended := job != nil && job.Finish(cell.Running, w.outcome)
	w.forgetTask()
	w.record.EndGiveBack()
	x.offered.Put(w)
	if ended {
		job.Notify()
	}
	return true
}
