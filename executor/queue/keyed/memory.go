package keyed

import (
	"sync"
	"time"

	"github.com/poolgen/poolgen/internal/bucket"
	"github.com/poolgen/poolgen/internal/sizes"
)

// This file keeps memory in step with the live keys, and spares a steady load any allocation.

// useKey returns the key that has been found for a name, or makes one if that is nil.
func (q *Queue[T, K]) useKey(id *hashed[K], found *key[T, K]) *key[T, K] {
	if found != nil {
		q.endRest(found)
		return found
	}
	if q.resting.Len() > 0 {
		q.forgetRested(2) // more than are made, so that a flood of new keys cannot outrun the alarm
	}
	k := q.spareKeys.take()
	k.id = *id
	q.keys.add(k)
	return k
}

func (q *Queue[T, K]) endRest(k *key[T, K]) {
	if k.isResting {
		k.isResting = false
		q.resting.Remove(&k.link)
	}
}

// restOrForget is for a key that nothing refers to any more.
func (q *Queue[T, K]) restOrForget(k *key[T, K]) {
	if !q.limit.Binds() || k.bucket.Full(q.limit) <= q.clock.Last() {
		q.forget(k)
		return
	}
	k.isResting = true
	q.resting.PushBack(k, &k.link)
	if q.resting.Len() == 1 {
		q.planTending()
	}
}

func (q *Queue[T, K]) forget(k *key[T, K]) {
	q.keys.remove(k)
	k.id, k.bucket = hashed[K]{}, bucket.Bucket{}
	q.spareKeys.put(k, q.keys.len)
}

// forgetRested forgets up to n keys whose buckets are full, and reports whether it found so many. A key may have to
// wait for the one ahead of it, but for no longer than an empty bucket takes to fill.
func (q *Queue[T, K]) forgetRested(n int) bool {
	for ; n > 0; n-- {
		k := q.resting.First()
		if k == nil || k.bucket.Full(q.limit) > q.clock.Last() {
			return false
		}
		q.endRest(k)
		q.forget(k)
	}
	return true
}

// Tend forgets the keys that have regained their tokens.
func (q *Queue[T, K]) Tend() {
	if q.forgetRested(sizes.BulkStep) {
		q.clock.AlarmBy(q.clock.Last())
	} else if q.resting.Len() > 0 {
		q.planTending()
	}
}

func (q *Queue[T, K]) planTending() {
	const leastPause = 100 * time.Millisecond // so that one alarm serves many keys
	q.clock.AlarmBy(max(q.resting.First().bucket.Full(q.limit), q.clock.Last().Add(leastPause)))
}

// spares is records that are not in use. The queue keeps two stacks of them at most. Further
// stacks are in a sync.Pool, from which the collector frees them once the load has gone.
type spares[V any] struct {
	top, under *stack[V]
	full       sync.Pool
	empty      sync.Pool
}

type stack[V any] struct {
	len     int
	records [64]*V // so many make the pool's own cost negligible
}

func (s *spares[V]) take() *V {
	if s.top == nil || s.top.len == 0 {
		if !s.refill() {
			return new(V)
		}
	}
	s.top.len--
	v := s.top.records[s.top.len]
	s.top.records[s.top.len] = nil
	return v
}

func (s *spares[V]) refill() bool {
	next := s.under
	if next == nil {
		next, _ = s.full.Get().(*stack[V])
	}
	if next == nil {
		return false
	}
	if s.top != nil {
		s.empty.Put(s.top)
	}
	s.top, s.under = next, nil
	return true
}

// put keeps a record that refers to nothing. The collector frees a sync.Pool only in its second cycle,
// so no record is kept while more are in use than a steady load is likely to have.
func (s *spares[V]) put(v *V, inUse int) {
	if s.top == nil || s.top.len == len(s.top.records) {
		if inUse > sizes.LongBacklog {
			return
		}
		s.addStack()
	}
	s.top.records[s.top.len] = v
	s.top.len++
}

func (s *spares[V]) addStack() {
	if s.under != nil {
		s.full.Put(s.under)
	}
	next, reused := s.empty.Get().(*stack[V])
	if !reused {
		next = new(stack[V])
	}
	s.top, s.under = next, s.top
}
