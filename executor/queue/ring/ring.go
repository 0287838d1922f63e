// Package ring is the first-in, first-out queue of the fixed, cached, single and elastic
// kinds. It is for generated code, which inlines its lock-free ends.
//
// The slots are in a chain of segments, and a segment that has been emptied goes round
// to the tail again. So nothing is copied when the backlog grows, memory follows the
// backlog as it shrinks, and no step takes longer than one segment does.
//
// A submitter claims a slot with one compare-and-swap on the tail, and publishes its task
// with one store. A worker takes it in the same way at the head. Each loads the cursor
// first and its segment second, so a swap that succeeds proves that the segment was the
// right one. At the end of a segment, and for all else, both go to the pool's lock.
package ring

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/rt"
	"github.com/poolgen/poolgen/internal/sizes"
)

// Queue is a ring. It implements [queue.Queue] and [queue.Leaser].
type Queue[T any] struct {
	queue.Basic[T]

	// Stored by the lock's holder before it moves the cursor of that end into the segment.
	first, last atomic.Pointer[Segment[T]]

	Ends

	// The rest is the lock's.
	slots    int  // in a segment of full size
	offset   int  // the backlog, less the tail's index, plus the head's
	credits  int  // granted and not revoked, whether spent or not
	open     bool // workers may take
	spare    sync.Pool
	walkNext *Segment[T] // the segment that a Walk will visit after its pause
}

// Init prepares an empty ring.
func (q *Queue[T]) Init() {
	q.slots = min(max(sizes.SegmentBytes/int(unsafe.Sizeof(Slot[T]{})), 1), sizes.Segment)
	// The first segment has no slots, so a pool that is never used allocates none.
	start := &Segment[T]{base: Cursor(0).plus(span)}
	q.first.Store(start)
	q.last.Store(start)
	q.tail.Store(uint64(start.base))
	q.head.Store(uint64(start.base | closed))
}

// First returns the head's segment.
func (q *Queue[T]) First() *Segment[T] { return q.first.Load() }

// Last returns the tail's segment.
func (q *Queue[T]) Last() *Segment[T] { return q.last.Load() }

// Traits says that a ring is first in, first out.
func (q *Queue[T]) Traits() queue.Traits { return queue.Traits{FirstInFirstOut: true} }

// Backlog counts the slots that are claimed and not taken.
func (q *Queue[T]) Backlog() queue.Backlog { return queue.AllReady(q.len()) }

func (q *Queue[T]) len() int {
	head := q.Head() // first, so that it cannot have passed the tail
	return q.offset + int(q.Tail().Index()) - int(head.Index())
}

// Grant gives credits for the lease, as far as the last segment goes.
func (q *Queue[T]) Grant(lease queue.Lease) {
	if lease.Ready > 0 {
		tail := q.Tail()
		q.credits = min(lease.Ready, len(q.Last().slots)-int(tail.Index()))
		q.tail.Store(uint64(tail) + uint64(q.credits))
	}
	q.setOpen(lease.Takes)
}

// RevokeSubmits takes back the credits that are left.
func (q *Queue[T]) RevokeSubmits() queue.Usage {
	spent := q.credits
	if spent > 0 && q.Tail().credits() > 0 {
		spent -= Cursor(q.tail.And(^uint64(leaseMask))).credits()
	}
	q.credits = 0
	return queue.Usage{Accepted: uint64(spent)}
}

// RevokeTakes closes the head.
func (q *Queue[T]) RevokeTakes() { q.setOpen(false) }

func (q *Queue[T]) setOpen(open bool) {
	switch {
	case open == q.open:
	case open:
		q.head.And(^uint64(closed))
	default:
		q.head.Or(uint64(closed))
	}
	q.open = open
}

// Offer adds an entry if there is a credit for it.
func (q *Queue[T]) Offer(task T, job *queue.Job, at queue.Instant) bool {
	for {
		tail := q.Tail()
		last := q.Last()
		if tail.credits() == 0 || (job != nil || at != 0) && last.extras.Load() == nil {
			return false
		}
		if q.Claim(tail, 1) {
			last.fill(tail, task, job, at)
			return true
		}
	}
}

// OfferAll adds as many tasks as there are credits for.
func (q *Queue[T]) OfferAll(tasks []T, job *queue.Job) int {
	tail := q.Tail()
	last := q.Last()
	n := min(len(tasks), tail.credits())
	if n == 0 || job != nil && last.extras.Load() == nil || !q.Claim(tail, n) {
		return 0
	}
	for k, task := range tasks[:n] {
		last.fill(tail.plus(k), task, job, 0)
	}
	return n
}

// Push adds an entry. No credits are out.
func (q *Queue[T]) Push(e *queue.Entry[T]) error {
	last, tail := q.Last(), q.Tail()
	if int(tail.Index()) == len(last.slots) {
		last = q.extend()
		tail = last.base
	}
	if e.Job != nil || e.At != 0 {
		last.needExtras()
	}
	q.tail.Store(uint64(tail + step))
	last.fill(tail, e.Task, e.Job, e.At)
	return nil
}

// extend adds a segment after one that is full. The caller must move the tail into it.
func (q *Queue[T]) extend() *Segment[T] {
	full := q.Last()
	s, reused := q.spare.Get().(*Segment[T])
	if !reused || !s.isLeft() { // a worker that is slow to report keeps its segment to itself
		// The first segments are short, so that a pool that lives for a few tasks is cheap.
		const first, growth = 16, 8
		s = &Segment[T]{slots: make([]Slot[T], min(max(growth*len(full.slots), first), q.slots))}
	}
	s.base, s.holes, s.passed, s.prev = full.base.plus(span), 0, 0, full
	s.emptied.Store(0)
	full.next, full.end = s, len(full.slots)
	q.offset += full.end
	q.last.Store(s)
	q.tidy(full)
	return s
}

// Pop removes the oldest entry. Workers may be taking at the same time.
func (q *Queue[T]) Pop(into *queue.Entry[T]) bool {
	for {
		head, first, found := q.seekFilled()
		if !found {
			return false
		}
		if q.Advance(head) {
			first.emptyAll(head, into)
			first.passed++
			return true
		}
	}
}

// seekFilled moves the head to the oldest entry, if there is one.
func (q *Queue[T]) seekFilled() (head Cursor, first *Segment[T], found bool) {
	for q.len() > 0 {
		head, first = q.Head(), q.First()
		switch {
		case first.holds(head):
			return head, first, true
		case q.Head() != head: // a worker was quicker
		case first.next != nil && int(head.Index()) == first.end:
			q.dropFirst(head)
		case first.isHole(head):
			first.passed++
			q.Advance(head) // no worker can pass a hole, so this cannot fail
			q.offset++
		default:
			rt.Yield() // a claimed slot is a queued task, and its submitter is about to fill it
		}
	}
	return 0, nil, false
}

// dropFirst moves the head, which has reached the end of its segment, to the next one.
func (q *Queue[T]) dropFirst(head Cursor) {
	old := q.First()
	q.offset -= int(head.Index())
	q.first.Store(old.next)
	q.head.Store(uint64(old.next.base | head&closed))
	q.release(old)
}

// release takes a segment other than the last out of the chain.
func (q *Queue[T]) release(s *Segment[T]) {
	if q.walkNext == s {
		q.walkNext = s.next
	}
	s.next.prev = s.prev
	if s.prev != nil {
		s.passed = s.end
		s.prev.next = s.next
	}
	s.base, s.next, s.prev = 0, nil, nil
	// The collector frees spare segments, but only in its second cycle. So keep none from
	// a backlog that is longer, or takes more memory, than a steady load is likely to.
	const mostSpareBytes = 2 << 20
	if len(s.slots) == q.slots && q.offset <= min(sizes.LongBacklog, mostSpareBytes/int(unsafe.Sizeof(Slot[T]{}))) {
		q.spare.Put(s)
	}
}

// Displace drops the oldest entry.
func (q *Queue[T]) Displace(newcomer queue.Entry[T], victim *queue.Entry[T]) (bool, error) {
	if !q.Pop(victim) {
		return false, nil
	}
	return true, q.Push(&newcomer)
}
