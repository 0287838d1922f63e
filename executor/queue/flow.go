package queue

import (
	"sync"
	"time"

	"github.com/poolgen/poolgen/internal/layout"
	"github.com/poolgen/poolgen/internal/sched"
)

// This file is the part of the seam that flow control adds. A pool has one base queue, which
// holds the tasks, and may have layers around it, each of which adds one rule for when they start.

// Flow is the part of a config that queues act on. A rate is in starts a second, and 0 is no limit.
type Flow struct {
	Capacity            int
	PerKey, PerKeyQueue int
	Coalesce            bool
	Rate, PerKeyRate    float64
	Burst, PerKeyBurst  int
	BatchSize           int // 0 unless the pool runs batches
	BatchWait           time.Duration
}

// Ticket is a queue's own note on a task that is on its way in, or is running.
type Ticket = layout.Ticket

// Fit is what would become of a new task.
type Fit uint8

// The fits.
const (
	Ready     Fit = iota // a free worker could start it
	Delayed              // it would wait, whether or not a worker is free
	Replaces             // Displace would put it in the place of a queued task, so it needs no room
	OverLimit            // it must meet the pool's policy, although the pool may have room
)

// Gate is a Queue that decides when tasks start. It hears of every task's end, and no waiter may
// take a task out of it and run that. Its methods are called under the pool's lock.
type Gate interface {
	// Configure applies a new or changed config. No lease is out.
	Configure(Flow)

	// Fit says what would become of a task if it were pushed now, with so many workers free.
	// No lease is out. It must be asked in the same hold of the lock as Push, Displace or Start.
	Fit(t Ticket, vacancies int) Fit

	// Start is Push and Pop for a task that is Ready, and that its caller will run. It returns the entry's new ticket.
	Start(Ticket) Ticket
}

// Ticketer is a base queue that must look at each task before the lock is taken.
type Ticketer[T any] interface {
	// Prepare runs on the submitter, without the lock, and may call user code.
	Prepare(T) (Ticket, error)

	// Turn is for a task that is OverLimit, under the lock. The channel is closed once the task
	// is within the limit, and its place is then kept until it is pushed or released.
	Turn(Ticket) <-chan struct{}

	// Release ends a submit, whatever has come of it. The pool's lock is not held.
	Release(t Ticket, pool sync.Locker)
}

// Layer is a queue that adds one rule to another.
type Layer[T any] interface {
	Queue[T]
	Gate

	// Wrap is called once, before any other method.
	Wrap(below Queue[T], clock *Clock)
}

// PassThrough is a Layer that adds nothing. A layer embeds it, and overrides what its rule needs.
type PassThrough[T any] struct {
	Queue[T]
	Gate
	Clock  *Clock
	lessee sched.Lessee // nil unless the queue below is one
}

// Wrap sets the queue below.
func (l *PassThrough[T]) Wrap(below Queue[T], clock *Clock) {
	gate, isGate := below.(Gate)
	if !isGate {
		gate = openGate{}
	}
	l.Queue, l.Gate, l.Clock = below, gate, clock
	l.lessee, _ = below.(sched.Lessee)
}

// Traits are those of the queue below, less its order, which a layer may change.
func (l *PassThrough[T]) Traits() Traits {
	traits := l.Queue.Traits()
	traits.FirstInFirstOut = false
	return traits
}

// Grant passes on the submitters' part of the lease. Workers must come through the layers.
func (l *PassThrough[T]) Grant(lease Lease) {
	if l.lessee != nil {
		l.lessee.Grant(Lease{Ready: lease.Ready, Delayed: lease.Delayed})
	}
}

// RevokeSubmits ends the lease of the queue below.
func (l *PassThrough[T]) RevokeSubmits() Usage {
	if l.lessee == nil {
		return Usage{}
	}
	return l.lessee.RevokeSubmits()
}

// RevokeTakes has nothing to end.
func (*PassThrough[T]) RevokeTakes() {}

// openGate lets every task through.
type openGate struct{}

func (openGate) Configure(Flow)        {}
func (openGate) Fit(Ticket, int) Fit   { return Ready }
func (openGate) Start(t Ticket) Ticket { return t }
