package sched

// Queue is all that the scheduler knows of a queue. It calls these methods under the pool's lock.
type Queue interface {
	// Backlog says what the queue holds. While a lease is out, that may change at any moment.
	Backlog() Backlog
}

// Lessee is a Queue that has a use for leases.
type Lessee interface {
	// Grant offers a lease. None is out. The queue need not use all of it.
	Grant(Lease)

	// RevokeSubmits ends the submitters' part of the lease, and says what they did with it.
	RevokeSubmits() Usage

	// RevokeTakes ends the workers' part.
	RevokeTakes()
}

// Backlog is what a queue holds.
type Backlog struct {
	// Len counts the tasks, ready or not. Each takes room.
	Len int

	// Ready counts those that a worker could start now. A task that becomes ready with
	// time may be left out, as long as Next covers it.
	Ready int

	// Batched counts the further tasks that would leave with those, if workers take batches. Ready then counts the batches.
	Batched int

	// Next is no later than the instant at which another task becomes ready, or Never.
	// Once it has passed, a worker is sent to look.
	Next Instant
}

// AtMost returns the backlog with no more than n tasks, or batches, ready.
func (b Backlog) AtMost(n int) Backlog {
	if b.Ready > n {
		if b.Batched > 0 {
			b.Batched = b.Batched / b.Ready * n
		}
		b.Ready = n
	}
	return b
}

// Lease is what may be done to a queue without the pool's lock.
type Lease struct {
	// Ready is how many ready tasks submitters may add.
	Ready int

	// Delayed is how many delayed tasks they may add instead, none ready before From.
	Delayed int
	From    Instant

	// Takes lets a busy worker take its next task.
	Takes bool
}

// Usage is what submitters did under a lease.
type Usage struct{ Accepted, Canceled uint64 }
