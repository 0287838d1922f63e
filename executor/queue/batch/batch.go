// Package batch holds the tasks of another queue back until they make a batch. It is for generated code.
package batch

import (
	"time"

	"github.com/poolgen/poolgen/executor/queue"
)

// Queue is the innermost layer. A batch is ready when it is full, when its oldest task has waited
// long enough, when the queue has no room for more, or after shutdown.
//
// Reading the clock would cost more than the rest of a submit. So the task that begins a batch
// comes through the lock and is given its time there, and the others may come on the lease without one.
type Queue[T any] struct {
	queue.PassThrough[T]
	source queue.BatchSource[T]

	size, capacity  int
	wait            time.Duration
	closed, stopped bool

	// No later than the arrival of the oldest ready task. Finding that can mean a look at every
	// ready task, so it is kept until validUntil, and is found again before it starts a batch if it is not exact.
	oldest     queue.Instant
	validUntil queue.Instant
	exact      bool
}

// Wrap sets the base queue.
func (q *Queue[T]) Wrap(below queue.Queue[T], clock *queue.Clock) {
	q.PassThrough.Wrap(below, clock)
	q.source = below.(queue.BatchSource[T])
}

// Configure applies a new size and wait, to the queued tasks too.
func (q *Queue[T]) Configure(flow queue.Flow) {
	q.size, q.wait, q.capacity, q.validUntil = flow.BatchSize, flow.BatchWait, flow.Capacity, 0
	q.Gate.Configure(flow)
}

// Backlog counts the batches that are ready.
func (q *Queue[T]) Backlog() queue.Backlog {
	b := q.Queue.Backlog()
	if b.Ready == 0 {
		q.validUntil = 0
		return b
	}
	if b.Ready < q.size && !q.mustStartShort(b.Len) {
		due := q.due(b.Next)
		if due > q.Clock.Last() {
			b.Ready, b.Next = 0, min(b.Next, due)
			return b
		}
	}
	tasks := q.source.Takeable()
	full := tasks / q.size
	if full > 0 && (tasks == full*q.size || !q.mustStartShort(b.Len-full*q.size)) {
		b.Ready, b.Batched = full, full*q.size-full
	} else {
		b.Ready, b.Batched = full+1, tasks-full-1
	}
	return b
}

// mustStartShort reports whether a batch should wait for no more tasks, with so many queued.
func (q *Queue[T]) mustStartShort(queued int) bool {
	return queued >= q.capacity || q.closed || q.wait == 0
}

// due returns when the oldest ready task will have waited long enough. At next, an older one may become ready.
func (q *Queue[T]) due(next queue.Instant) queue.Instant {
	now := q.Clock.Last()
	if q.validUntil <= now || !q.exact && q.oldest.Add(q.wait) <= now {
		at := q.source.OldestReady()
		if at != 0 { // otherwise it came on the lease, after the last one that had a time
			q.oldest = at
		}
		q.validUntil, q.exact = next, true
	}
	q.validUntil = min(q.validUntil, next)
	return q.oldest.Add(q.wait)
}

// Fit never says Ready, since no task can count on a worker of its own.
func (q *Queue[T]) Fit(t queue.Ticket, vacancies int) queue.Fit {
	return max(q.Gate.Fit(t, vacancies), queue.Delayed)
}

// Push notes when a task came.
func (q *Queue[T]) Push(e *queue.Entry[T]) error {
	e.At = q.Clock.Refresh()
	return q.Queue.Push(e)
}

// Displace notes when the newcomer came.
func (q *Queue[T]) Displace(newcomer queue.Entry[T], victim *queue.Entry[T]) (bool, error) {
	newcomer.At, q.exact = q.Clock.Refresh(), false
	return q.Queue.Displace(newcomer, victim)
}

// Grant lets submitters add tasks to the last batch. If no worker would need waking they may fill it.
// Otherwise they must not make it ready, by filling either it or the queue.
func (q *Queue[T]) Grant(lease queue.Lease) {
	queued, credits := q.Queue.Backlog().Len, 0
	if queued%q.size > 0 {
		credits = min(q.size-queued%q.size, lease.Delayed)
	}
	if lease.Ready == 0 {
		credits = max(min(credits, q.capacity-queued)-1, 0)
	}
	q.PassThrough.Grant(queue.Lease{Ready: credits})
}

// Pop removes the first task of a batch, if one is ready. No lease may be out.
func (q *Queue[T]) Pop(into *queue.Entry[T]) bool {
	if q.stopped {
		return q.Queue.Pop(into)
	}
	b := q.Backlog()
	if b.Ready == 0 && b.Next != queue.Never && q.Clock.Reached(b.Next) {
		b = q.Backlog()
	}
	if b.Ready == 0 || !q.Queue.Pop(into) {
		return false
	}
	q.oldest, q.validUntil = max(q.oldest, into.At), 0
	return true
}

// PopRest implements [queue.Batcher].
func (q *Queue[T]) PopRest(into *queue.Batch[T]) { q.source.PopMore(into, q.size-1) }

// Unlink removes a job's entry. That can make the later tasks of its key ready.
func (q *Queue[T]) Unlink(job *queue.Job, into *queue.Entry[T]) bool {
	found := q.Queue.Unlink(job, into)
	q.exact = false
	if found && into.Retries > 0 {
		q.validUntil = 0
	}
	return found
}

// Ended can free a key whose tasks have waited long.
func (q *Queue[T]) Ended(e *queue.Entry[T], outcome *queue.Outcome) bool {
	q.validUntil = 0
	return q.Queue.Ended(e, outcome)
}

// Close starts the last batch without waiting.
func (q *Queue[T]) Close(terms queue.Closing) (func(*queue.Entry[T]) bool, bool) {
	q.closed, q.stopped = true, terms.Now
	return q.Queue.Close(terms)
}
