// Package queue is the seam between a pool and its queue. The packages below it are
// the queues. They are exported only so that generated code can call them. Programs
// should not: they change with the generator.
//
// A new queue implements [Queue], and embeds [Basic] for all that it has no use for.
package queue

import (
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/sched"
)

// The scheduler's side of the seam is documented in internal/sched.
type (
	// Job is the record of a task that has a future or a context.
	Job = cell.Job
	// Outcome is how a task has ended.
	Outcome = cell.Outcome
	// Backlog is how many tasks a queue holds, how many are ready, and when the next will be.
	Backlog = sched.Backlog
	// Lease is what may be done to a queue without the pool's lock.
	Lease = sched.Lease
	// Usage is what submitters did under a lease.
	Usage = sched.Usage
	// Instant is a reading of a pool's clock.
	Instant = sched.Instant
	// Clock is a pool's clock.
	Clock = sched.Clock
)

// Never is the instant that does not come.
const Never = sched.Never

// Entry is a queued task.
type Entry[T any] struct {
	Task T
	Job  *Job    // nil if the task needs only running
	At   Instant // when it is due or, if timings, batches or shedding need that, when it came; otherwise 0

	// Delayed is set if the task is not ready before At: for Push if it is a timer, and for Ended if it is to be tried again.
	Delayed bool

	Retries int32  // the attempts that have failed
	Ticket  Ticket // from a Ticketer's Prepare to Push, and from its Pop to Ended
}

// Requeue is for Ended. It reports whether the task is to be tried again, and if so the queue must take it back.
func (e *Entry[T]) Requeue() bool { return e.Delayed && (!e.Job.Tracked() || e.Job.Requeue()) }

// Queue holds a pool's waiting tasks. Its methods are called under the pool's lock, but
// for Traits and those of [Leaser]. None may take long, whatever the backlog, except Walk.
type Queue[T any] interface {
	sched.Queue

	// Traits never change.
	Traits() Traits

	// Push adds a copy of an entry. If its job is Tracked, the queue notes the entry's place in the job, with
	// layout.SetNode and Index, for Unlink to find. Push fails, with nothing changed, only if user code has panicked.
	Push(*Entry[T]) error

	// Pop removes the entry that should start now, if there is one.
	Pop(into *Entry[T]) bool

	// Unlink removes the entry of a tracked job that has been pushed, and reports false if a
	// worker has taken it. The job's Node and Index are the queue's, for finding it.
	Unlink(job *Job, into *Entry[T]) bool

	// Displace is Push under the policy discard_oldest: it also removes the oldest entry or, if
	// entries have ranks, the one that would run last. If that would be the newcomer, it changes
	// nothing and reports false.
	Displace(newcomer Entry[T], victim *Entry[T]) (bool, error)

	// Walk calls visit for each entry, in running order or else with At set. Visit may give an
	// entry a tracked Job, which Unlink must then find; it may also panic. Walk must call pause
	// every few hundred entries. Any other method but Walk may be called during a pause, and
	// an entry that stays queued throughout must be visited. One may be visited twice.
	Walk(visit func(*Entry[T]), pause func())

	// Ended hears that a task has run. If the queue takes the task back for another run, it
	// reports true. Otherwise it may change the outcome. It does not hear of a task whose worker
	// takes its next one under a lease.
	Ended(e *Entry[T], outcome *Outcome) (again bool)

	// Tend is called whenever the pool's alarm has gone off. A queue can ask for that with Clock.AlarmBy.
	Tend()

	// Close is called when the pool is shut down, and again if the terms change. It returns a
	// test for the entries that must not run, or nil, and whether any such may be queued now.
	Close(Closing) (unwanted func(*Entry[T]) bool, anyQueued bool)
}

// Leaser is a Queue that uses the lease on ready tasks. Its own two methods need no lock.
type Leaser[T any] interface {
	sched.Lessee

	// Offer adds an entry if the lease allows.
	Offer(task T, job *Job, at Instant) bool

	// OfferAll adds as many of the tasks as the lease allows, all with one job that is not
	// tracked, and returns how many.
	OfferAll(tasks []T, job *Job) int
}

// Traits is what the core must know in order to use a queue.
type Traits struct {
	// FirstInFirstOut lets a task that starts a worker go straight to that worker, as in Java,
	// although others are queued. Any other queue decides for itself what runs first.
	FirstInFirstOut bool

	// CallsUserCode says that Push and Displace do, so they must run on the submitter's goroutine.
	CallsUserCode bool

	// Timed says that the order is that of At. Each entry then needs an At, and a tracked job
	// from layout.NewJobWithTask.
	Timed bool

	// LongBacklog, if not 0, is how many tasks fit in the cache, for a queue that needs more memory for each than a ring does.
	LongBacklog int
}

// Closing is the terms on which a pool is shut down.
type Closing struct {
	// Now says that the pool has stopped. From then on every entry is ready, so that Pop can hand it back.
	Now bool

	// Until is the last instant for which a delayed task may stay, or Never.
	Until Instant

	// KeepDelayed and KeepSeries are the config's RunDelayedAfterShutdown and ContinuePeriodicAfterShutdown.
	KeepDelayed, KeepSeries bool
}

// Basic is the methods of a Queue whose tasks are all ready and run once.
type Basic[T any] struct{}

// Traits returns none.
func (Basic[T]) Traits() Traits { return Traits{} }

// Ended takes no task back.
func (Basic[T]) Ended(*Entry[T], *Outcome) bool { return false }

// Tend has nothing to do.
func (Basic[T]) Tend() {}

// Close lets every task run.
func (Basic[T]) Close(Closing) (func(*Entry[T]) bool, bool) { return nil, false }

// AllReady returns the backlog of a queue of n tasks that are all ready.
func AllReady(n int) Backlog { return Backlog{Len: n, Ready: n, Next: Never} }
