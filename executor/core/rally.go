package core

import (
	"sync/atomic"

	"github.com/poolgen/poolgen/internal/rt"
)

// A rally serves a caller who submits one short task, waits for its future, and
// repeats. Parking would cost two switches a task. Instead the worker that has
// completed a future opens a mailbox and watches it for a moment, and the Get
// of a job that went through the mailbox watches the job.
//
// Polling must pay for itself: each job whose Get did not park earns the polls
// that parking would have cost. A try starts with enough for the scheduler to
// put the two sides on different processors, and tries that fail become rare.
//
// The open mailbox is a lease on one task, out only while the ring is empty and
// has no credits. Whoever takes the pool's lock ends it; see collect.
type rally[T, R any] struct {
	_ [cacheLine]byte
	// Set to vacant and to nil by the lock's holder. A submitter swaps vacant for its job, which publishes that.
	mailbox atomic.Pointer[Job[T, R]]
	_       [cacheLine]byte
	vacant  Job[T, R] // only its address is used

	// Under the lock.
	watcher  *waiter // the worker that last opened the mailbox
	budget   int     // polls in hand; the rally is on until they are spent
	rest     int     // parked Gets before the next try
	nextRest int     // doubled by a try, and lowered by each success
}

// mailed is the Place of a ring's job that went through the mailbox. Its submitter writes that.
const mailed = 1

func (j *Job[T, R]) wasMailed() bool { return j.origin().x.ring != nil && j.State().Place == mailed }

// mail gives a job to the worker that is watching the mailbox, if there is one.
func (x *Executor[T, R]) mail(job *Job[T, R]) bool {
	r := &x.rally
	if !job.origin().rallies {
		return false
	}
	if job.State().Place = mailed; r.mailbox.CompareAndSwap(&r.vacant, job) {
		return true
	}
	job.State().Place = 0
	return false
}

// closeMailbox ends the lease, and counts and returns the job that has come, if any.
func (x *Executor[T, R]) closeMailbox() *Job[T, R] {
	x.lent = false
	job := x.rally.mailbox.Swap(nil)
	if job == &x.rally.vacant {
		return nil
	}
	x.counts.Accepted++
	return job
}

func (r *rally[T, R]) spend(polls int) {
	if r.budget > 0 && r.budget <= polls {
		r.rest, r.nextRest = r.nextRest, min(2*r.nextRest, longestRest)
	}
	r.budget = max(r.budget-polls, 0)
}

// openMailbox is for a worker about to complete a job. It reports whether that
// worker must now watch the mailbox.
func (x *Executor[T, R]) openMailbox(job *Job[T, R]) bool {
	if x.ring == nil || !x.multicore || !job.origin().rallies {
		return false
	}
	r := &x.rally
	switch parked := job.State().Awaited(); {
	case job.wasMailed() && !parked:
		r.budget, r.nextRest = min(r.budget+pollsPerPark, fullBudget), max(r.nextRest-1, shortestRest)
	case job.wasMailed():
		r.spend(pollsOfGet)
	case !parked:
		return false
	case r.budget == 0:
		if r.rest--; r.rest < 0 {
			r.budget = fullBudget
		}
	}
	if r.budget == 0 || x.blockedCount > 0 || x.drained != nil || x.workers() > x.most {
		return false
	}
	if x.revoke(); x.ring.Len() > 0 || x.lease() <= 0 {
		return false
	}
	r.mailbox.Store(&r.vacant)
	x.lent = true
	return true
}

// watchMailbox is called and returns with the lock, unless the worker has got a
// job. Neither of its unlocks need settle: the first leaves a searcher and
// nothing to do, and nobody else has had the lock before the second.
func (w *Worker[T, R]) watchMailbox(completed notifier) (mailed bool) {
	x, r := w.x, &w.x.rally
	r.watcher = &w.waiter
	budget := r.budget
	x.mu.Unlock()
	if completed != nil {
		completed.notify()
	}
	polls := poll(budget, func() bool { return r.mailbox.Load() != &r.vacant })
	x.mu.Lock()
	if r.spend(polls); !x.lent || r.watcher != &w.waiter {
		x.collect()
		return false
	}
	job := x.closeMailbox()
	if job == nil {
		return false
	}
	w.Job = job
	x.become(&w.waiter, busy)
	x.mu.Unlock()
	return true
}

// pollIfMailed watches a job that went through the mailbox, before its Get parks.
func (j *Job[T, R]) pollIfMailed() {
	if j.wasMailed() {
		rt.Spin(headStart)
		poll(pollsOfGet, func() bool { return j.State().Phase().Final() })
	}
}
