package ring

import (
	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/layout"
)

// Unlink removes a job's entry, and leaves a hole in its slot.
//
// Workers must not race for that slot, so the head is closed meanwhile. That alone
// would not do for the slot at the head:
//
//  1. A worker loads the head and sees that the slot is filled.
//  2. Unlink closes the head, makes the hole and opens the head again.
//  3. The worker's swap succeeds, since the head is as it was, and it takes the hole.
//
// So Unlink moves the head past that slot instead. A worker looks at any later slot only
// after the head has moved, and therefore after the hole was made.
func (q *Queue[T]) Unlink(job *queue.Job, into *queue.Entry[T]) bool {
	s := layout.Node[Segment[T]](job)
	// The segment may have left the ring since a worker took the job, and even come round again.
	if s == nil || s.base == 0 || job.Index-s.base.lowPosition() >= span {
		return false
	}
	at := s.base.plus(int(job.Index - s.base.lowPosition()))
	isAtHead := false
	if s == q.First() {
		defer q.setOpen(q.open)
		q.setOpen(false)
		head := q.Head()
		if at.Index() < head.Index() {
			return false
		}
		isAtHead = at.Index() == head.Index() && q.Advance(head)
	}
	s.emptyAll(at, into)
	if isAtHead {
		s.passed++
		return true
	}
	s.makeHole(at)
	s.holes++
	q.offset--
	q.tidy(s)
	return true
}

// tidy keeps memory in step with a backlog that is thinned out from the middle.
func (q *Queue[T]) tidy(s *Segment[T]) {
	inner := func(s *Segment[T]) bool { return s.prev != nil && s.next != nil }
	mergesWithNext := func(s *Segment[T]) bool {
		return inner(s) && inner(s.next) && s.isSparse() && s.next.isSparse() && len(s.slots) == len(s.next.slots) && s.next != q.walkNext
	}
	switch {
	case !inner(s):
	case s.holes == s.end:
		q.release(s)
	case mergesWithNext(s):
		s.absorbNext()
		q.release(s.next)
	case mergesWithNext(s.prev):
		s.prev.absorbNext()
		q.release(s)
	}
}

// Walk visits the entries a segment at a time, up to the segment that was last when it began.
func (q *Queue[T]) Walk(visit func(*queue.Entry[T]), pause func()) {
	defer func() { q.walkNext = nil }()
	lastBase := q.Last().base
	for s := q.First(); s != nil && int64(lastBase-s.base) >= 0; s = q.walkNext {
		q.walkNext = s.next
		q.walkSegment(s, visit)
		pause()
	}
}

func (q *Queue[T]) walkSegment(s *Segment[T], visit func(*queue.Entry[T])) {
	from, end := 0, s.end
	if s == q.First() {
		defer q.setOpen(q.open)
		q.setOpen(false)
		from = int(q.Head().Index())
	}
	if s == q.Last() {
		end = int(q.Tail().Index())
	}
	var e queue.Entry[T]
	for i := from; i < end; i++ {
		tag := s.awaitTag(i)
		if tag&hole != 0 {
			continue
		}
		e = queue.Entry[T]{Task: s.slots[i].task}
		if tag&hasJob != 0 {
			e.Job = s.extras.Load().jobs[i]
		}
		if tag&hasTime != 0 {
			e.At = s.extras.Load().times[i]
		}
		job := e.Job
		visit(&e)
		if e.Job != job {
			s.needExtras()
			s.fill(s.base.plus(i), e.Task, e.Job, e.At)
		}
	}
}
