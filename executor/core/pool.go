package core

import (
	"context"
	"math"
	"sync"
	"sync/atomic"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/ctl"
	"github.com/poolgen/poolgen/internal/rt"
)

// typed is what the pool needs from the Executor that embeds it. The lock is held, but for survey.
type typed interface {
	newWorker() (w *waiter, run func())
	sweep()
	callIn()
	survey()
	pruneNotes()
	abandon(cause error)
}

// pool is the part of an Executor that does not depend on its types.
type pool struct {
	// Fixed at construction.
	kind       Kind
	name       string
	multicore  bool
	labels     context.Context // holds the workers' pprof label
	ctx        context.Context // of tasks that bring none; canceled by ShutdownNow
	cancel     context.CancelCauseFunc
	terminated chan struct{}
	typed      typed
	ring       *Cursors               // nil unless the queue is a ring
	locked     interface{ Len() int } // nil if it is
	timers     DelayQueue             // nil unless the queue is one

	// Written by configure. They order nothing: a stale value is as if the
	// change had come a moment later.
	hooked atomic.Bool  // every task needs Begin and End
	linger atomic.Int32 // cycles that a busy worker waits for its next task

	_ [cacheLine]byte

	// Added to by workers, for Stats alone. Orders nothing.
	failed atomic.Uint64

	mu    sync.Mutex // guards the rest, and writes to ctl
	ctl   ctl.Ctl
	clock Clock

	settings             *Settings
	core, most, capacity int
	timed                bool // some worker could expire
	lazy                 bool // tasks are queued first, and workers started while any wait

	busy      int // workers that hold a task
	searching int // workers that will look at the queue before they sleep
	spawning  int // workers whose Spawn has not returned
	reserved  int // those of them that a submitter has a task for
	largest   int
	idle      waitList
	yieldFrom Instant // see standBy

	blocked      [needs]waitList
	blockedCount int
	blocking     bool // the lock's holder is about to wait for room
	admitting    bool // a blocked submitter has been woken and has not yet looked

	// The lease of a queue that is not a ring: so many tasks, due no earlier than this.
	credits    int
	creditFrom Instant
	lent       bool // the intake or the mailbox is open

	tombstones int // canceled tasks that still have a slot, or that a worker has just taken
	counts     executor.Stats

	errands []func()      // run by the next unlock
	holds   int           // errands and surveys that termination must wait for
	drained chan struct{} // made by WaitIdle

	alarm       rt.Alarm
	alarmAt     Instant
	trimAt      Instant
	trimmedHead Cursor
	surveys     surveyPlan

	_ [cacheLine]byte
}

func (p *pool) workers() int  { return p.ctl.Load().Workers() }
func (p *pool) running() bool { return p.ctl.Load().State() == ctl.Running }

// backlog counts what the queue holds, tombstones included.
func (p *pool) backlog() int {
	if p.ring != nil {
		return p.ring.Len()
	}
	return p.locked.Len()
}

func (p *pool) queued() int { return p.backlog() - p.tombstones }

// revoke sends submitters to the lock. Whatever can lessen room must call it first.
func (p *pool) revoke() {
	if p.ring != nil {
		p.ring.revoke()
	}
}

// collect brings in what the intake or the mailbox has taken, and closes it.
func (p *pool) collect() {
	if p.lent {
		p.typed.callIn()
	}
}

func (x *Executor[T, R]) callIn() {
	if x.timers != nil {
		x.collectIntake()
	} else if job := x.closeMailbox(); job != nil {
		_ = x.parts.Queue.Push(Entry[T, R]{Job: job}) // a ring cannot fail
	}
}

// freeze also sends takers to the lock, so that the backlog stands still.
func (p *pool) freeze() {
	if p.ring != nil {
		p.ring.Freeze()
	}
}

// configure applies valid settings.
func (p *pool) configure(s *Settings) {
	p.freeze()
	p.settings = s
	p.core, p.most, p.capacity = s.sizes(p.kind)
	p.capacity = min(p.capacity, math.MaxInt-2*MaxWorkers) // so that room cannot overflow
	p.lazy = p.eager() && s.Spawn == nil && p.ring != nil

	wasTimed := p.timed
	if p.timed = p.floor() < p.most; p.timed && !wasTimed {
		now := p.clock.refresh()
		for w := p.idle.first; w != nil; w = w.next {
			w.idleSince = now
		}
	}
	if p.multicore {
		p.linger.Store(int32(lingerFor(p.capacity, p.most, p.lazy)))
	}
}

func (p *pool) eager() bool { return p.kind == Cached || p.kind == Eager }

// floor is the worker count that keep-alive does not go below.
func (p *pool) floor() int {
	if p.settings.CoreTimeout {
		return 0
	}
	return p.core
}

// Name returns the pool's name.
func (p *pool) Name() string { return p.name }

// Hooked reports whether even a task with no Job needs Begin and End.
func (p *pool) Hooked() bool { return p.hooked.Load() }

// State returns the pool's state.
func (p *pool) State() executor.State { return executor.State(p.ctl.Load().State() - ctl.Running) }

// Stats returns a snapshot.
func (p *pool) Stats() executor.Stats {
	p.typed.survey()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.collect()
	s := p.counts
	if p.ring != nil {
		var claimed uint64
		s.Queued, claimed = p.ring.census()
		s.Accepted += claimed
	} else {
		s.Queued = p.locked.Len()
	}
	s.State, s.Workers, s.Largest = p.State(), p.workers()-p.spawning, p.largest
	s.Queued, s.Active = s.Queued-p.tombstones, p.busy
	if s.Queued < 0 { // a worker has taken a tombstone and not yet noticed
		s.Queued, s.Active = 0, s.Active+s.Queued
	}
	// Derived, so that the hot path keeps no counter.
	s.Completed = s.Accepted - s.Discarded - s.Canceled - s.Returned - uint64(s.Queued+s.Active)
	s.Failed = min(p.failed.Load(), s.Completed)
	return s
}
