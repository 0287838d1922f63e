package core

import (
	"context"

	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/ctl"
	"github.com/poolgen/poolgen/internal/rt"
)

// This file runs tasks on their callers' goroutines: in a worker's borrowed place for Do, and
// as a guest for caller_runs, Join and Fork. The last step must come even if a handler
// calls runtime.Goexit.

func (w *Worker[T, R]) runOnce() {
	defer w.recoverTask()
	ctx := w.Begin()
	if ctx != nil {
		w.End(w.x.parts.Handle(ctx, w.Task))
	}
}

// borrow returns a worker in whose place a task can start now, or nil. The lock is held.
func (x *Executor[T, R]) borrow(e *queue.Entry[T]) *Worker[T, R] {
	if x.needsWorker || x.gate != nil && x.fit(e) != queue.Ready {
		return nil
	}
	record := x.sched.Borrow()
	if record == nil {
		return nil
	}
	if x.gate != nil {
		e.Ticket = x.gate.Start(e.Ticket)
	}
	x.sched.Counts.Accepted++
	return record.Body.(*Worker[T, R])
}

// runBorrowed runs the new job in the worker's entry, and gives the place back.
func (w *Worker[T, R]) runBorrowed() {
	x, job, returned := w.x, w.Job, false
	defer func() { // only a panic or a Goexit needs this, and a hook may then call Goexit too
		if !returned {
			defer w.giveBack()
			if w.InUserCode {
				w.fail(recover())
			}
		}
	}()
	job.BeginInPlace()
	w.begun = true
	succeeded := w.End(x.parts.Handle(w.Begin(), w.Task))
	returned = true
	if succeeded && x.gate == nil {
		// Only this goroutine has the future, so it can complete before the place is free.
		job.End(cell.Running, w.outcome)
		w.forgetTask()
		if x.sched.TryGiveBack(&w.record) {
			x.offered.Put(w)
			return
		}
	}
	w.giveBack()
}

func (w *Worker[T, R]) giveBack() {
	x, s := w.x, &w.x.sched
	s.LockBusy()
	w.conclude()
	s.GiveBack(&w.record)
	s.Unlock()
	if x.gate == nil {
		x.offered.Put(w)
	}
}

// newGuest returns a guest for an entry that is not in the queue, under the lock.
func (x *Executor[T, R]) newGuest(e *queue.Entry[T], accepted bool) *Worker[T, R] {
	w, reused := x.guests.Get().(*Worker[T, R])
	if !reused {
		w = x.newWorker()
	}
	w.Entry = *e
	x.ensureTracked(&w.Entry) // its context must not offer the workers' profile label
	w.begun, w.unaccepted = w.Job.StartInPlace(), !accepted
	return w
}

// runAsGuest is called with the lock, and releases it.
func (x *Executor[T, R]) runAsGuest(w *Worker[T, R]) {
	x.sched.AddGuest(&w.record, !w.unaccepted)
	x.sched.Unlock()
	defer x.dismiss(w)
	w.runOnce()
}

func (x *Executor[T, R]) dismiss(w *Worker[T, R]) {
	x.sched.LockBusy()
	w.conclude()
	x.sched.RemoveGuest(&w.record, !w.unaccepted)
	x.sched.Unlock()
	x.guests.Put(w)
}

// allowsInPlace reports whether a goroutine that has this context may run tasks outside the
// workers' places. On a single pool only its running task may, of which they are then a part.
// None may if that would pass a gate, or if a task needs what only a worker has.
func (x *Executor[T, R]) allowsInPlace(waiter context.Context) bool {
	return x.gate == nil && !x.needsWorker && (x.parts.Shape.Kind != Single || x.home.Runs(waiter))
}

// runHere takes a job out of the queue and runs it, unless a worker has been quicker. If the
// pool is paused it first waits for that to end, as long as the waiter's context lasts.
func (x *Executor[T, R]) runHere(waiter context.Context, job *cell.Job) {
	s := &x.sched
	job.ExpireIfDue()
	s.LockBusy()
	for resumed := s.Resumed(); resumed != nil; resumed = s.Resumed() {
		s.Unlock()
		job.Watched()
		rt.AwaitAny(resumed, job.Done(), waiter.Done())
		job.ExpireIfDue()
		if !rt.Closed(resumed) {
			return
		}
		s.Lock()
	}
	if s.State() >= ctl.Stop || !job.Pin() || !x.queue.Unlink(job, &x.scratch) {
		s.Unlock()
		return
	}
	job.Node = nil
	w := x.newGuest(&x.scratch, true)
	x.scratch = queue.Entry[T]{}
	x.runAsGuest(w)
}
