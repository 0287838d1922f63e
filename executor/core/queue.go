package core

// Entry is a queued task. Job is nil for a task that needs only running.
type Entry[T, R any] struct {
	Task T // may be zero if the Job is Tracked, and so holds the task
	Job  *Job[T, R]
}

// dead reports whether the entry is a tombstone.
func (e Entry[T, R]) dead() bool { return e.Job.Tracked() && e.Job.State().Phase().Final() }

func (e Entry[T, R]) task() T {
	if e.Job.Tracked() {
		return e.Job.task
	}
	return e.Task
}

// Queue is a generated queue as the cold paths see it. Its methods need the
// pool's lock. It is also one of Ring, Ordered and DelayQueue.
type Queue[T, R any] interface {
	// Len counts the entries, tombstones included.
	Len() int
	// Push adds an entry. It fails, with nothing changed, only if an order function panics.
	Push(Entry[T, R]) error
	// Pop removes the next entry that is ready to run.
	Pop() (Entry[T, R], bool)
	// Extract removes the entries that match, and returns them in running order.
	// If match panics, nothing is removed.
	Extract(match func(Entry[T, R]) bool) []Entry[T, R]
}

// Ring is a first-in, first-out Queue with lock-free ends.
type Ring[T, R any] interface {
	Ends() *Cursors
	// Offer adds a task on credit, without the lock.
	Offer(task T, job *Job[T, R]) bool
	// OfferAll does so for as many tasks as it can, and returns how many.
	OfferAll(tasks []T, job *Job[T, R]) int
	// Evict is Pop for a caller who is not a worker.
	Evict() (Entry[T, R], bool)
}

// Unlinker is a Queue that can remove one job, and so needs no tombstones.
type Unlinker[T, R any] interface {
	// Unlink reports false if the job has left the queue already.
	Unlink(*Job[T, R]) bool
}

// Ordered is a priority Queue.
type Ordered[T, R any] interface {
	// Displace adds an entry and removes the least urgent of the others, unless
	// all are more urgent than the newcomer. It fails as Push does.
	Displace(Entry[T, R]) (victim Entry[T, R], found bool, err error)
}

// DelayQueue is a Queue of timers.
type DelayQueue interface {
	// NextDue returns an instant no later than the earliest timer's.
	NextDue() Instant
	// Immediate counts the entries that were due when they were submitted.
	Immediate() int
}
