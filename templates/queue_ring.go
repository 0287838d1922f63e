//go:build !priority && !scheduled

package templates

import (
	"sync/atomic"
	"unsafe"

	"github.com/poolgen/poolgen/executor/core"
)

// queue is a first-in, first-out ring with lock-free ends. To grow, shrink or
// lose entries from its middle, it is frozen and copied under the pool's lock.
type queue struct {
	// Replaced by the lock's holder while both ends are frozen. It is loaded
	// after a cursor, so a successful swap of that cursor proves it current.
	ring atomic.Pointer[ring]
	ends core.Cursors
}

type ring struct {
	slots []slot
	jobs  []*job // beside slots; nil until a task has one
}

type slot struct {
	// The submitter stores its position's tag, which publishes the task. A taker
	// that has rivals stores 0, which gives the slot back.
	tag  atomic.Uint64
	task Task
}

func (q *queue) init(*Pool) { q.replace(0, false, nil) }

func (q *queue) Ends() *core.Cursors { return &q.ends }
func (q *queue) Len() int            { return q.ends.Len() }

func (r *ring) index(at core.Cursor) uint { return at.Index() & uint(len(r.slots)-1) }

// vacant reports whether the taker of the last lap has left the slot.
func (r *ring) vacant(i uint) bool { return singleConsumer || r.slots[i].tag.Load() == 0 }

// fetch reads the next stride of slots, so that their cache misses overlap. One
// at a time, each would stall an atomic operation for a trip to the other core.
func (r *ring) fetch(at core.Cursor) {
	slotsPerLine := 1 + 63/int(unsafe.Sizeof(r.slots[0]))
	for k := 0; k < core.Stride; k += slotsPerLine {
		r.slots[r.index(at.Plus(k))].tag.Load()
	}
}

// fetchFilled is fetch for a taker, who must not pull lines from under a submitter.
func (r *ring) fetchFilled(at core.Cursor) {
	if end := at.Plus(core.Stride); r.slots[r.index(end)].tag.Load() == end.Tag() {
		r.fetch(at)
	}
}

func (r *ring) fill(i uint, at core.Cursor, task Task, j *job) {
	s := &r.slots[i]
	if j != nil {
		r.jobs[i] = j
	}
	if !j.Tracked() {
		s.task = task
	}
	s.tag.Store(at.Tag())
}

func (r *ring) empty(i uint, into *entry) {
	s := &r.slots[i]
	var none Task
	into.Task, into.Job, s.task = s.task, nil, none
	if r.jobs != nil {
		into.Job, r.jobs[i] = r.jobs[i], nil
	}
	if !singleConsumer {
		s.tag.Store(0)
	}
}

func (q *queue) Offer(task Task, j *job) bool {
	for {
		tail := q.ends.Tail()
		r := q.ring.Load()
		i := r.index(tail)
		if tail.Credits() == 0 || j != nil && r.jobs == nil {
			return false
		}
		if r.vacant(i) && q.ends.Claim(tail, 1) {
			r.fill(i, tail, task, j)
			if i%core.Stride == 0 && tail.Credits() > core.Stride {
				r.fetch(tail)
			}
			return true
		}
		if q.ends.Tail() == tail { // no rival: a taker has stalled in the slot
			return false
		}
		core.Backoff()
	}
}

func (q *queue) OfferAll(tasks []Task, j *job) int {
	tail := q.ends.Tail()
	r := q.ring.Load()
	n := 0
	for n < len(tasks) && n < tail.Credits() && r.vacant(r.index(tail.Plus(n))) {
		n++
	}
	if n == 0 || j != nil && r.jobs == nil || !q.ends.Claim(tail, n) {
		return 0
	}
	for k, task := range tasks[:n] {
		r.fill(r.index(tail.Plus(k)), tail.Plus(k), task, j)
	}
	return n
}

func (q *queue) Push(e entry) error {
	r := q.ring.Load()
	if q.ends.Cramped() || !r.vacant(r.index(q.ends.Tail())) || e.Job != nil && r.jobs == nil {
		q.ends.Freeze()
		old, head := r, q.ends.Head()
		r = q.replace(q.Len(), e.Job != nil || old.jobs != nil, func(k int) entry { return old.peek(head.Plus(k)) })
	}
	tail := q.ends.Append()
	r.fill(r.index(tail), tail, e.Task, e.Job)
	return nil
}

func (q *queue) Pop() (e entry, found bool) {
	r := q.ring.Load()
	for q.Len() > 0 {
		head := q.ends.Head()
		if i := r.index(head); r.slots[i].tag.Load() != head.Tag() {
			core.Yield() // a claimed slot is a queued task
		} else if q.ends.Advance(head) {
			r.empty(i, &e)
			return e, true
		}
	}
	return e, false
}

func (q *queue) Evict() (entry, bool) {
	if singleConsumer {
		q.ends.Pin()
	}
	return q.Pop()
}

// peek waits for the submitter that has claimed a position of a frozen ring.
func (r *ring) peek(at core.Cursor) (e entry) {
	i := r.index(at)
	for r.slots[i].tag.Load() != at.Tag() {
		core.Yield()
	}
	if r.jobs != nil {
		e.Job = r.jobs[i]
	}
	e.Task = r.slots[i].task
	return e
}

func (q *queue) Extract(match func(entry) bool) (matched []entry) {
	old, head := q.ring.Load(), q.ends.Head()
	var kept []entry
	for k := range q.Len() {
		if e := old.peek(head.Plus(k)); match(e) {
			matched = append(matched, e)
		} else {
			kept = append(kept, e)
		}
	}
	q.replace(len(kept), old.jobs != nil, func(k int) entry { return kept[k] })
	return matched
}

// replace gives a frozen queue a new ring of n entries.
func (q *queue) replace(n int, withJobs bool, nth func(int) entry) *ring {
	size := core.RingSize(n)
	r := &ring{slots: make([]slot, size)}
	if withJobs {
		r.jobs = make([]*job, size)
	}
	head := q.ends.Restart(size, n)
	for k := range n {
		e := nth(k)
		r.fill(r.index(head.Plus(k)), head.Plus(k), e.Task, e.Job)
	}
	q.ring.Store(r)
	return r
}
