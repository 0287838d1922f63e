package sched

import (
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/rt"
	"github.com/poolgen/poolgen/internal/sizes"
)

// The wake-up protocol.
//
// Every decision is made under the pool's lock, and its holder leaves by Unlock,
// which settles: it wakes whoever the new state calls for. The lock-free paths
// decide nothing. They run on a lease, which settle grants only while using it could
// not call for a wake-up:
//
//   - Submitters may add tasks while there is room, and either a worker is looking for tasks
//     or there is no worker left to wake or start.
//   - Callers may borrow idle workers' places while the queue is empty; see loans.go.
//   - A busy worker may take its next task unless it must stop, or a blocked submitter
//     is waiting for the room that the take would free.
//
// A queue with no lock-free path does those same things under the lock, and leaves by UnlockUnchanged.
//
// The one rule is to end the lease and then look, as Backlog does. Looking first would lose a task:
//
//  1. A worker sees an empty queue, and goes to sleep.
//  2. A submitter adds a task on the lease, and wakes nobody.
//  3. The worker's Unlock ends the lease. The task waits beside a sleeping worker.
//
// A ring keeps its lease in the very word that a submitter must compare-and-swap. Ending
// the lease therefore splits the submitters in two. Those whose swap came first are in the
// backlog that the holder then reads, and those whose swap fails come to the lock. The same
// step makes shutdown one instant, keeps the bound exact and lets the last worker leave.
//
// Workers are woken one at a time. A searching worker that finds a task settles again, and
// so wakes the next if more are ready. Until then submitters run on the lease and pay for
// no wake-up, which is most of what a pool saves over a channel. Only a pool that was wholly idle
// may wake two; see needsWaking.

// owed is what the lock's holder leaves for after the lock, because it may enter the
// kernel or run user code.
type owed struct {
	workers    *Worker    // to wake or to launch, linked by nextOwed
	submitters *Submitter // to wake, linked by nextOwed
	ended      *cell.Job  // to notify
	errands    []func()
	reports    []func() // errands that come after the others
	flush      bool
	terminate  bool
}

// Lock takes the pool's lock.
func (s *Scheduler) Lock() { s.mu.Lock() }

// LockBusy is Lock for those who take it for every task. They back off from a lock that is held,
// so that the holder's core can do many tasks in a row with the pool's cache lines to itself.
func (s *Scheduler) LockBusy() {
	const tries = 4 // about as long as a sync.Mutex would spin
	for range tries {
		if s.mu.TryLock() {
			return
		}
		rt.Backoff()
	}
	s.mu.Lock()
}

// Unlock settles the pool and releases its lock. It may then run hooks.
func (s *Scheduler) Unlock() {
	s.settle()
	o := &s.owed
	switch ended := o.ended; {
	case o.workers != nil || o.submitters != nil || o.errands != nil || o.reports != nil || o.flush || o.terminate:
		s.unlockAndDoOwed()
	case ended != nil:
		o.ended = nil
		s.mu.Unlock()
		ended.Notify()
	default:
		s.mu.Unlock()
	}
}

// UnlockUnchanged is Unlock for a holder who has done only what a lease would have allowed. Under
// the explorer it checks that settling would have woken nobody.
func (s *Scheduler) UnlockUnchanged() {
	if sizes.ChecksUnlocks {
		s.settle()
		if s.owed.workers != nil || s.owed.submitters != nil || s.owed.terminate {
			panic("sched: a change that calls for a wake-up was not settled")
		}
		s.Unlock()
		return
	}
	s.mu.Unlock()
}

func (s *Scheduler) unlockAndDoOwed() {
	o := &s.owed
	if o.reports != nil {
		o.errands, o.reports = append(o.errands, o.reports...), nil
	}
	owed := *o
	o.workers, o.submitters, o.ended, o.errands, o.flush, o.terminate = nil, nil, nil, nil, false, false
	s.mu.Unlock()

	if owed.flush {
		rt.Go(s.flushAside)
	}
	for w := owed.workers; w != nil; {
		next := w.nextOwed // once awake, it may be owed again
		w.wake()
		w = next
	}
	// Go runs the goroutine that was woken last on this processor, as soon as it is free.
	// Those who wait for the pool should have it before a worker that may find nothing.
	for sub := owed.submitters; sub != nil; {
		next := sub.nextOwed
		sub.parker.Unpark()
		sub = next
	}
	if owed.ended != nil { // before the hooks, which may wait for whoever waits for it
		owed.ended.Notify()
	}
	if owed.errands != nil {
		s.runErrands(owed.errands)
	}
	if owed.terminate {
		s.terminate()
	}
}

func (s *Scheduler) settle() {
	if s.mayRetire() {
		s.retireIdle()
	}
	if s.blocked.count() > 0 && !s.blocked.calling {
		s.admitBlocked() // before a worker is woken, since this can queue tasks
	}
	if s.needsWaking() && s.offered.Len() == 0 || s.blocked.arriving && s.idle.Len() > 0 {
		s.wakeWorker()
	}
	s.blocked.arriving = false
	if s.contexts.watcher.Pending() {
		s.planFlush()
	}
	if s.whenQuiet != nil && s.quiet() {
		close(s.whenQuiet)
		s.whenQuiet = nil
	}
	if !s.Accepts() && s.count() == 0 {
		s.owed.terminate = s.tryTerminate()
	}
	if s.lessee != nil && s.offered.Len() == 0 && (!s.submitsLeased && s.mayLeaseSubmits() || s.takesLeased != s.MayTakeQuietly()) {
		s.grant()
	}
}

// Backlog ends the submitters' lease and then looks at the queue. Until the lock is
// released, the backlog can then only shrink.
func (s *Scheduler) Backlog() Backlog {
	s.RevokeSubmits()
	return s.queue.Backlog()
}

// RevokeSubmits ends the submitters' lease, which brings in what they have added under it. It must
// come before anything that lessens the room.
func (s *Scheduler) RevokeSubmits() {
	if s.submitsLeased {
		s.revokeSubmits()
	}
}

func (s *Scheduler) revokeSubmits() {
	s.submitsLeased = false
	if s.offered.Len() > 0 {
		s.recallAll()
	}
	if s.lessee != nil {
		used := s.lessee.RevokeSubmits()
		s.Counts.Accepted += used.Accepted
		s.Counts.Canceled += used.Canceled
	}
}

// revokeAll makes the backlog stand still until the lock is released.
func (s *Scheduler) revokeAll() {
	s.RevokeSubmits()
	if s.takesLeased {
		s.takesLeased = false
		s.lessee.RevokeTakes()
	}
}

// MayTakeQuietly reports whether a busy worker may take its next task, and that calls for no wake-up.
func (s *Scheduler) MayTakeQuietly() bool { return s.MayTake() && s.blocked.count() == 0 }

// mayLeaseSubmits is false if submitters would get an empty lease, which spares a quiet or a full pool granting and ending it.
func (s *Scheduler) mayLeaseSubmits() bool {
	return s.blocked.count() == 0 && (!s.limits.AlwaysReady || !s.needsWaking())
}

// grant gives out the largest lease whose use could not call for a wake-up.
func (s *Scheduler) grant() {
	s.RevokeSubmits()
	lease := Lease{Takes: s.MayTakeQuietly()}
	if !lease.Takes {
		s.revokeAll()
	}
	if s.Accepts() && s.blocked.count() == 0 && !s.limits.SubmitsNeedLock {
		lease.Ready, lease.Delayed = s.queueable(s.room(s.queue.Backlog()))
	}
	if s.needsWaking() {
		lease.Ready, lease.From = 0, s.clock.alarm.at // only a task that the alarm will find
	}
	if s.whenQuiet != nil { // a task that came and went on the lease would tell nobody
		lease.Delayed = 0
	}
	s.lessee.Grant(lease)
	s.submitsLeased, s.takesLeased = true, lease.Takes
}

// Notify has a job that has ended under the lock notified after it. The job may be nil.
func (s *Scheduler) Notify(job *cell.Job) {
	if s.owed.ended == nil {
		s.owed.ended = job
	} else if job != nil {
		s.Later(job.Notify)
	}
}
