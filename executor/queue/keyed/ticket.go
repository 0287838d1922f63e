package keyed

import (
	"errors"
	"hash/maphash"
	"sync"

	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/guard"
	"github.com/poolgen/poolgen/internal/layout"
	"github.com/poolgen/poolgen/internal/list"
)

// This file is the way in for a submitter that takes the pool's lock.

var errUnequalKey = errors.New("executor: the task's key is not equal to itself, as one with a NaN in it is not")

// ticket is a task on its way in.
type ticket[T any, K comparable] struct {
	id hashed[K]

	// What Fit has found. They hold until the lock is released.
	key *key[T, K] // nil if the key is not live
	fit queue.Fit

	// Of a submitter that waits for its key's limit. Only that submitter writes waitsFor.
	waitsFor *key[T, K]
	turn     chan struct{} // nil once it has been called
	link     list.Link[ticket[T, K]]
}

// identify finds a task's key, and refuses one that could not be found again.
func (q *Queue[T, K]) identify(task T) (id hashed[K], err error) {
	returned := false
	defer func() {
		if !returned {
			err = guard.Failure(recover())
		}
	}()
	name := q.keyOf(task)
	id = hashed[K]{name, uint32(maphash.Comparable(q.seed, name))} // this panics if the key cannot be hashed
	if name != id.name {
		err = errUnequalKey
	}
	returned = true
	return id, err
}

// Prepare finds a task's key.
func (q *Queue[T, K]) Prepare(task T) (queue.Ticket, error) {
	id, err := q.identify(task)
	if err != nil {
		return queue.Ticket{}, err
	}
	t, reused := q.tickets.Get().(*ticket[T, K])
	if !reused {
		t = new(ticket[T, K])
	}
	t.id = id
	return layout.NewTicket(t), nil
}

// Fit says what a task's key allows.
func (q *Queue[T, K]) Fit(prepared queue.Ticket, vacancies int) queue.Fit {
	t := layout.FromTicket[ticket[T, K]](prepared)
	q.catchUp()
	t.key = q.keys.find(&t.id)
	t.fit = q.fit(t, vacancies)
	return t.fit
}

func (q *Queue[T, K]) fit(t *ticket[T, K], vacancies int) queue.Fit {
	k := t.key
	if k == nil {
		return queue.Ready
	}
	queued := k.tasks.Len()
	// A task that a free worker is about to take does not count as waiting, unless it must wait for a batch.
	leaving := min(k.ready, max(vacancies-(q.ready-k.ready), 0))
	if q.flow.BatchSize > 0 {
		leaving = 0
	}
	switch {
	case q.flow.Coalesce && queued > 0:
		return queue.Replaces
	case t.waitsFor == nil && queued-leaving+k.blocked.Len()+k.called >= q.flow.PerKeyQueue:
		return queue.OverLimit
	case k.ready == queued && k.running+queued < q.flow.PerKey && k.bucket.Tokens(q.limit, q.clock.Last()) > queued:
		return queue.Ready
	default:
		return queue.Delayed
	}
}

// useTicket returns the key of a task that is being admitted. The caller owes it an update.
func (q *Queue[T, K]) useTicket(prepared queue.Ticket) *key[T, K] {
	t := layout.FromTicket[ticket[T, K]](prepared)
	t.stopWaiting()
	return q.useKey(&t.id, t.key)
}

// Start counts a task as running.
func (q *Queue[T, K]) Start(prepared queue.Ticket) queue.Ticket {
	k := q.useTicket(prepared)
	k.running++
	k.bucket.Spend(q.limit, q.clock)
	q.update(k)
	return layout.NewTicket(q.newNode(k))
}

// Turn puts a submitter last among those that wait for its key.
func (q *Queue[T, K]) Turn(prepared queue.Ticket) <-chan struct{} {
	t := layout.FromTicket[ticket[T, K]](prepared)
	turn := make(chan struct{})
	t.waitsFor, t.turn = t.key, turn
	t.key.blocked.PushBack(t, &t.link)
	return turn
}

func (q *Queue[T, K]) callBlocked(k *key[T, K]) {
	for k.blocked.Len() > 0 && (k.tasks.Len()+k.called < q.flow.PerKeyQueue || q.flow.Coalesce) {
		t := k.blocked.First()
		k.blocked.Remove(&t.link)
		k.called++
		close(t.turn)
		t.turn = nil
	}
}

func (t *ticket[T, K]) stopWaiting() {
	switch {
	case t.waitsFor == nil:
	case t.turn != nil:
		t.waitsFor.blocked.Remove(&t.link)
	default:
		t.waitsFor.called--
	}
	t.waitsFor = nil
}

// Release gives up any place that a submitter has kept.
func (q *Queue[T, K]) Release(prepared queue.Ticket, pool sync.Locker) {
	t := layout.FromTicket[ticket[T, K]](prepared)
	k := t.waitsFor
	if k != nil {
		pool.Lock()
		t.stopWaiting()
		q.update(k)
		pool.Unlock()
	}
	*t = ticket[T, K]{}
	q.tickets.Put(t)
}
