// Package rate limits how fast the tasks of another queue start. It is for generated code.
package rate

import (
	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/bucket"
)

// Queue is the outermost layer. It makes a task ready only while there is a token for it. A batch spends one token.
type Queue[T any] struct {
	queue.PassThrough[T]
	limit   bucket.Limit
	bucket  bucket.Bucket
	stopped bool
}

// Configure applies a new rate to the tokens that there are.
func (q *Queue[T]) Configure(flow queue.Flow) {
	if !q.stopped {
		limit := bucket.NewLimit(flow.Rate, flow.Burst)
		q.bucket.Change(q.limit, limit, q.Clock.Refresh())
		q.limit = limit
	}
	q.Gate.Configure(flow)
}

// tokens reads the clock only if the last reading gives fewer than are wanted, and more can come.
func (q *Queue[T]) tokens(wanted int) int {
	tokens := q.bucket.Tokens(q.limit, q.Clock.Last())
	if tokens < wanted && q.bucket.Full(q.limit) > q.Clock.Last() {
		tokens = q.bucket.Tokens(q.limit, q.Clock.Refresh())
	}
	return tokens
}

// Backlog counts no more tasks as ready than there are tokens.
func (q *Queue[T]) Backlog() queue.Backlog {
	b := q.Queue.Backlog()
	if !q.limit.Binds() {
		return b
	}
	tokens := q.tokens(max(b.Ready, min(b.Len, 1)))
	if tokens == 0 && b.Len > 0 {
		next := max(q.bucket.When(q.limit, 1), q.Clock.Last()+1)
		if b.Ready > 0 || b.Next < next {
			b.Next = next
		}
	}
	q.bucket.Awaited = b.Ready > 0 && (tokens == 0 || q.bucket.Awaited)
	return b.AtMost(tokens)
}

// Fit says Delayed if the tasks ahead will use up the tokens.
func (q *Queue[T]) Fit(t queue.Ticket, vacancies int) queue.Fit {
	if !q.limit.Binds() {
		return q.Gate.Fit(t, vacancies)
	}
	fit := q.Gate.Fit(t, min(vacancies, q.tokens(vacancies))) // a free worker takes nothing without a token
	if fit != queue.Ready {
		return fit
	}
	ahead := q.Queue.Backlog().Ready
	if q.tokens(ahead+1) <= ahead {
		return queue.Delayed
	}
	return queue.Ready
}

// Grant allows for a task that comes on the lease to be delayed.
func (q *Queue[T]) Grant(lease queue.Lease) {
	if q.limit.Binds() {
		lease.Ready = min(lease.Ready, lease.Delayed)
	}
	q.PassThrough.Grant(lease)
}

// Pop spends a token. It reads the clock, since one that was spent at an earlier reading would come back too soon.
func (q *Queue[T]) Pop(into *queue.Entry[T]) bool {
	if !q.limit.Binds() {
		return q.Queue.Pop(into)
	}
	if q.bucket.Tokens(q.limit, q.Clock.Refresh()) == 0 || !q.Queue.Pop(into) {
		return false
	}
	q.bucket.Spend(q.limit, q.Clock)
	return true
}

// Start spends a token.
func (q *Queue[T]) Start(t queue.Ticket) queue.Ticket {
	if q.limit.Binds() {
		q.Clock.Refresh()
		q.bucket.Spend(q.limit, q.Clock)
	}
	return q.Gate.Start(t)
}

// Close lifts the rate once the pool has stopped, so that the tasks can be handed back.
func (q *Queue[T]) Close(terms queue.Closing) (func(*queue.Entry[T]) bool, bool) {
	if terms.Now {
		q.limit, q.stopped = bucket.Limit{}, true
	}
	return q.Queue.Close(terms)
}
