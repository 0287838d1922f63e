package sched

import (
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/internal/ctl"
	"github.com/poolgen/poolgen/internal/rt"
)

// Host is what the scheduler needs from the typed layer above it.
type Host interface {
	// NewWorker returns a worker with its Body set. The lock is held.
	NewWorker() *Worker

	// FailQueued fails the queued tasks, because no worker can be started to run them. The lock is held.
	FailQueued(cause error)

	// Tend is called whenever the alarm has gone off, and must set it again if it needs it. The lock is held.
	Tend()

	// Terminating runs once, with no lock held, when nothing is left to run.
	Terminating()
}

// Limits is the part of a pool's config that the scheduler acts on.
type Limits struct {
	Core, Max   int // workers
	Capacity    int // of the queue
	LongBacklog int // if not 0, it takes the place of sizes.LongBacklog
	KeepAlive   time.Duration
	CoreTimeout bool
	Eager       bool // workers up to Max come before the queue

	AlwaysReady     bool // no task is ever delayed
	Retries         bool // tasks come back to the queue even if it is full, and must then count against the vacancies
	SlowStart       bool // a worker must prepare itself before it can take a task
	SubmitsNeedLock bool // submitters get no lease on the queue
	LoansNeedLock   bool // no worker's place is put on offer
	HandsOver       bool // a submitter may give its task straight to a worker whose place is on offer

	// Spawn, if not nil, starts a worker's goroutine. It must not panic.
	Spawn func(run func()) error
}

// Counts is how many tasks have ended, or been taken on, in each way.
type Counts struct {
	Accepted, Failed, Rejected, Discarded, Canceled, Returned, CallerRan, Retried uint64
}

// Scheduler is the scheduler of one pool. Its methods need the lock unless they say otherwise.
type Scheduler struct {
	// Fixed by Init.
	queue      Queue
	lessee     Lessee // nil unless the queue is one
	host       Host
	terminated chan struct{}

	// The control word changes only when a worker comes or goes, so it has a cache line
	// away from the lock, for those who read it without the lock. Its writer holds the lock.
	ctl ctl.Ctl

	// Stored under the lock. It orders nothing, and only spares submitters the search for a place that is on offer.
	hasOffers atomic.Bool

	_ [rt.CacheLine]byte

	mu sync.Mutex // guards the rest, and the queue

	// Counts is added to by whoever ends or admits a task.
	Counts Counts

	limits  Limits
	resumed chan struct{} // nil unless the pool is paused
	clock   Clock

	submitsLeased, takesLeased bool

	workers
	blocked  blocked
	contexts contexts
	owed     owed

	terminationHolds int           // things that termination must wait for, besides tasks and workers
	whenQuiet        chan struct{} // closed, and set to nil, when no task is queued or running

	_ [rt.CacheLine]byte
}

// Init prepares the scheduler of a new pool. Configure must follow.
func (s *Scheduler) Init(queue Queue, host Host) {
	s.queue, s.host, s.terminated = queue, host, make(chan struct{})
	s.lessee, _ = queue.(Lessee)
	s.clock.epoch, s.clock.alarm.goOff = rt.NewEpoch(), s.onAlarm
	s.clock.alarm.at, s.contexts.flushAt = Never, Never
	s.ctl.Init()
}

// Clock returns the pool's clock. It needs no lock.
func (s *Scheduler) Clock() *Clock { return &s.clock }

// State returns the pool's state. It needs no lock.
func (s *Scheduler) State() ctl.State { return s.ctl.Load().State() }

// Accepts reports whether the pool has not been shut down. It needs no lock.
func (s *Scheduler) Accepts() bool { return s.State() == ctl.Running }

// Configure applies valid limits. Follow it with StartNeededWorkers.
func (s *Scheduler) Configure(limits Limits) {
	s.revokeAll()
	s.blocked.allowSpawns()
	couldExpire := s.mayExpire()
	s.limits = limits
	s.limits.Capacity = min(limits.Capacity, math.MaxInt-2*ctl.MaxWorkers) // so that room cannot overflow
	for w := s.idle.First(); w != nil; {
		next := w.idleLinks.Next()
		if !couldExpire && s.mayExpire() {
			w.idleSince = s.clock.Refresh()
		}
		if !w.launched && limits.Spawn != nil { // it would get its goroutine without Spawn
			s.idle.Remove(&w.idleLinks)
			s.retire(w)
		}
		w = next
	}
}

// Snapshot is a pool's sizes and counters at one instant.
type Snapshot struct {
	Counts
	State                                           ctl.State
	Paused                                          bool
	Workers, Busy, Largest, Active, Queued, Blocked int
	Completed                                       uint64
}

// Snapshot counts the pool's workers and tasks.
func (s *Scheduler) Snapshot() Snapshot {
	queued := s.Backlog().Len
	c := s.Counts
	active := s.active() + s.acceptedGuests
	return Snapshot{
		Counts: c, State: s.State(), Paused: s.paused(), Workers: s.count() - s.spawning, Busy: s.busy(), Largest: s.largest,
		Active: active, Queued: queued, Blocked: s.blocked.count() + s.blocked.forTurns,
		// This is derived, so that a worker that takes its tasks without the lock keeps no counter.
		Completed: c.Accepted - c.Discarded - c.Canceled - c.Returned - uint64(queued+active),
	}
}
