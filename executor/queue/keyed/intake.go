package keyed

import (
	"math"

	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/executor/queue/ring"
	"github.com/poolgen/poolgen/internal/sizes"
)

// intake is the way in for a submitter that has a lease. It leaves its task in a ring, and
// the next holder of the pool's lock files that under its key before it looks at any key.
type intake[T any, K comparable] struct {
	ring   ring.Queue[named[T, K]]
	isOpen bool
	popped queue.Entry[named[T, K]] // empty between calls
}

type named[T any, K comparable] struct {
	id   hashed[K]
	task T
}

// Offer adds an entry if the lease allows. If its key is bad, the way through the lock will say so.
func (q *Queue[T, K]) Offer(task T, job *queue.Job, at queue.Instant) bool {
	if !q.intake.ring.HasCredit() {
		return false
	}
	id, err := q.identify(task)
	return err == nil && q.intake.ring.Offer(named[T, K]{id, task}, job, at)
}

// OfferAll adds as many tasks as the lease allows.
func (q *Queue[T, K]) OfferAll(tasks []T, job *queue.Job) (n int) {
	for n < len(tasks) && q.Offer(tasks[n], job, 0) {
		n++
	}
	return n
}

// Grant opens the intake, unless a task's admission depends on its key, or it may complete a batch.
// Nor may a key become ready by time alone, since nothing would say whether that was before or after
// a task came. A task that comes that way may turn out to be delayed.
func (q *Queue[T, K]) Grant(lease queue.Lease) {
	credits := min(lease.Ready, lease.Delayed, sizes.BulkStep) // they are all filed in one hold of the lock
	isTimeless := !q.limit.Binds() && q.retries == 0
	if credits > 0 && isTimeless && q.flow.PerKeyQueue == math.MaxInt && !q.flow.Coalesce && q.flow.BatchSize == 0 {
		q.intake.ring.MakeRoom()
		q.intake.ring.Grant(queue.Lease{Ready: credits})
		q.intake.isOpen = true
	}
}

// RevokeSubmits closes the intake and empties it.
func (q *Queue[T, K]) RevokeSubmits() (used queue.Usage) {
	if q.intake.isOpen {
		used = q.intake.ring.RevokeSubmits()
		q.collectClaimed()
		q.intake.isOpen = false
	}
	return used
}

// RevokeTakes has nothing to end.
func (q *Queue[T, K]) RevokeTakes() {}

// collect files the tasks that are at hand in the intake.
func (q *Queue[T, K]) collect() {
	if q.intake.isOpen && q.intake.ring.HeadIsFilled() {
		q.collectFilled()
	}
}

func (q *Queue[T, K]) collectFilled() {
	q.intake.ring.PopFilled(&q.intake.popped, q.filePopped)
	q.intake.popped = queue.Entry[named[T, K]]{}
}

// collectClaimed also waits for those whose submitters have claimed a slot and are about to fill it.
func (q *Queue[T, K]) collectClaimed() {
	for q.intake.isOpen && q.intake.ring.AwaitHead() {
		q.collectFilled()
	}
}

func (q *Queue[T, K]) filePopped() {
	e := &q.intake.popped
	q.add(q.useKey(&e.Task.id, q.keys.find(&e.Task.id)), e.Task.task, e.Job, e.At)
}
