// Package retry keeps the tasks of another queue between their attempts. It is for generated
// code. A queue with keys does not need it, because there a retry must keep its key's place.
package retry

import (
	"sort"

	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/executor/queue/ordered"
)

// Queue is a layer that starts a retry that is due before any task that has yet to run.
type Queue[T any] struct {
	queue.PassThrough[T]
	waiting ordered.Queue[attempt[T]]
	popped  queue.Entry[attempt[T]] // empty between calls
	flow    queue.Flow
	stopped bool
}

// attempt is a task that waits to be tried again.
type attempt[T any] struct {
	due     queue.Instant
	retries int32
	task    T
}

func (a *attempt[T]) entry(job *queue.Job) queue.Entry[T] {
	return queue.Entry[T]{Task: a.task, Job: job, At: a.due, Retries: a.retries}
}

// Wrap sets the queue below.
func (q *Queue[T]) Wrap(below queue.Queue[T], clock *queue.Clock) {
	q.PassThrough.Wrap(below, clock)
	q.waiting.Init(func(a attempt[T], sorted []attempt[T]) int {
		if len(sorted) > 0 && sorted[len(sorted)-1].due <= a.due { // as it mostly is, if the pauses are alike
			return len(sorted)
		}
		return sort.Search(len(sorted), func(i int) bool { return sorted[i].due > a.due })
	})
}

// Configure applies a config to the queue below.
func (q *Queue[T]) Configure(flow queue.Flow) {
	q.flow = flow
	q.shareCapacity()
}

// shareCapacity leaves the queue below the room that the retries do not hold, so that it knows when no more tasks can join a batch.
func (q *Queue[T]) shareCapacity() {
	flow := q.flow
	flow.Capacity = max(flow.Capacity-q.waiting.Len(), 0)
	q.Gate.Configure(flow)
}

// Backlog leaves the retries that are due to Next.
func (q *Queue[T]) Backlog() queue.Backlog {
	b := q.Queue.Backlog()
	if q.waiting.Len() > 0 {
		b.Len += q.waiting.Len()
		b.Next = min(b.Next, q.waiting.Peek().Task.due)
	}
	return b
}

// Pop removes a retry that is due, or else a task from below.
func (q *Queue[T]) Pop(into *queue.Entry[T]) bool {
	if q.waiting.Len() == 0 || !q.stopped && !q.Clock.Reached(q.waiting.Peek().Task.due) {
		return q.Queue.Pop(into)
	}
	q.waiting.Pop(&q.popped)
	q.movePopped(into)
	return true
}

func (q *Queue[T]) movePopped(into *queue.Entry[T]) {
	*into, q.popped = q.popped.Task.entry(q.popped.Job), queue.Entry[attempt[T]]{}
	q.shareCapacity()
}

// Ended takes a task back if it is to be tried again.
func (q *Queue[T]) Ended(e *queue.Entry[T], _ *queue.Outcome) (again bool) {
	if !e.Requeue() {
		return false
	}
	_ = q.waiting.Push(&queue.Entry[attempt[T]]{Task: attempt[T]{e.At, e.Retries, e.Task}, Job: e.Job}) // comparing instants cannot fail
	q.shareCapacity()
	return true
}

// Unlink removes a job's entry. One that has been requeued can only be among the retries.
func (q *Queue[T]) Unlink(job *queue.Job, into *queue.Entry[T]) bool {
	if !job.Requeued() {
		return q.Queue.Unlink(job, into)
	}
	found := q.waiting.Unlink(job, &q.popped)
	if found {
		q.movePopped(into)
	}
	return found
}

// Walk visits the retries and then the tasks below.
func (q *Queue[T]) Walk(visit func(*queue.Entry[T]), pause func()) {
	var e queue.Entry[T]
	q.waiting.Walk(func(retry *queue.Entry[attempt[T]]) {
		e = retry.Task.entry(retry.Job)
		visit(&e)
		if e.Job != retry.Job {
			e.Job.Start() // so that Unlink looks for it here
			e.Job.Requeue()
			retry.Job = e.Job
		}
	}, pause)
	q.Queue.Walk(visit, pause)
}

// Close makes every retry due once the pool has stopped, so that it can be handed back.
func (q *Queue[T]) Close(terms queue.Closing) (func(*queue.Entry[T]) bool, bool) {
	q.stopped = terms.Now
	return q.Queue.Close(terms)
}
