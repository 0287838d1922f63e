package ring

import (
	"sync/atomic"

	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/layout"
	"github.com/poolgen/poolgen/internal/rt"
)

// A slot's tag is its position, with some of these flags. A tag that is left over from the
// segment's last use has an older position, and so means nothing.
const (
	filled uint64 = 1 << iota
	hasJob
	hasTime
	hole // the task was unlinked, and only the lock's holder may pass the slot
)

// Segment is a run of slots. Submitters fill only the last segment, and workers take
// only from the first. Those in between belong to the lock's holder.
type Segment[T any] struct {
	slots []Slot[T]

	// Set once, by the lock's holder, when a task first needs it. It publishes the array.
	extras atomic.Pointer[extras]

	// Workers add the slots that they have emptied without the lock, once they have done with the
	// segment. That orders their reads before its next use. The lock's holder resets it.
	emptied atomic.Int32

	// The rest is the lock's.
	base       Cursor // the position of the first slot; 0 while the segment is not in the ring
	end        int    // the slots in use, once it is no longer the last segment
	holes      int
	passed     int // the slots that the lock's holder has moved the head past, or that the head will never reach
	next, prev *Segment[T]
}

// Slot is the place of one task.
type Slot[T any] struct {
	// Stored by the submitter, which publishes the task, and by the lock's holder while the head is closed or elsewhere.
	tag  atomic.Uint64
	task T
}

// extras are kept beside the slots, so that a task takes up no cache for what it does not have.
type extras struct {
	jobs  []*queue.Job
	times []queue.Instant
}

// Fill puts a task with no job in a slot that the caller has claimed.
func (s *Segment[T]) Fill(at Cursor, task T) {
	slot := &s.slots[at.Index()]
	slot.task = task
	slot.tag.Store(uint64(at.position()) | filled)
}

// fill is Fill for any task. If that has a job or a time, the segment must have its extras.
func (s *Segment[T]) fill(at Cursor, task T, job *queue.Job, arrived queue.Instant) {
	i, tag := at.Index(), uint64(at.position())|filled
	slot := &s.slots[i]
	slot.task = task
	if arrived != 0 {
		s.extras.Load().times[i] = arrived
		tag |= hasTime
	}
	if job != nil {
		s.extras.Load().jobs[i] = job
		tag |= hasJob
		if job.Tracked() {
			layout.SetNode(job, s)
			job.Index = at.lowPosition()
		}
	}
	slot.tag.Store(tag)
}

// Filled returns the slot at the head if that has its task, and otherwise nil.
func (s *Segment[T]) Filled(head Cursor) *Slot[T] {
	i := head.Index()
	if i >= uint(len(s.slots)) {
		return nil
	}
	slot := &s.slots[i]
	if slot.tag.Load()&^(hasJob|hasTime) != uint64(head.position())|filled {
		return nil
	}
	return slot
}

func (s *Segment[T]) holds(head Cursor) bool { return s.Filled(head) != nil }

func (s *Segment[T]) isHole(head Cursor) bool {
	i := head.Index()
	return i < uint(len(s.slots)) && s.slots[i].tag.Load() == uint64(head.position())|hole
}

// Empty moves the task out of a slot that the caller has won. If it reports true, EmptyExtras must
// follow; the compiler would not inline the two as one. It reads the tag afresh, because
// a Walk may have given the slot a job between Filled and the caller's swap.
func (s *Slot[T]) Empty(into *queue.Entry[T]) (hasExtras bool) {
	var none T
	into.Task = s.task
	s.task, into.Job, into.At = none, nil, 0
	return s.tag.Load()&(hasJob|hasTime) != 0
}

// EmptyExtras moves out the slot's job and time.
func (s *Segment[T]) EmptyExtras(at Cursor, into *queue.Entry[T]) {
	x, i := s.extras.Load(), at.Index()
	into.Job, x.jobs[i] = x.jobs[i], nil
	if s.slots[i].tag.Load()&hasTime != 0 {
		into.At = x.times[i]
	}
}

func (s *Segment[T]) emptyAll(at Cursor, into *queue.Entry[T]) {
	hasExtras := s.slots[at.Index()].Empty(into)
	if hasExtras {
		s.EmptyExtras(at, into)
	}
}

// Taker is a worker's count of the slots that it has emptied in one segment. Reporting them
// all at once spares it an atomic operation for each task.
type Taker[T any] struct {
	segment      *Segment[T]
	emptied      int32
	pausedInVain bool // see KeepDistance
}

// Emptied must follow each Empty that is made without the lock.
func (t *Taker[T]) Emptied(s *Segment[T]) {
	if s != t.segment {
		t.Leave()
		*t = Taker[T]{segment: s}
	}
	t.emptied++
}

// Leave reports the count. Without it nothing is lost, but the segment cannot be used again.
func (t *Taker[T]) Leave() {
	if t.emptied > 0 {
		t.segment.emptied.Add(t.emptied)
		t.emptied = 0
	}
}

// awaitTag returns the tag of a claimed slot, once its submitter has filled it.
func (s *Segment[T]) awaitTag(i int) uint64 {
	for {
		tag := s.slots[i].tag.Load()
		if Cursor(tag).position() == s.base.plus(i) {
			return tag
		}
		rt.Yield()
	}
}

func (s *Segment[T]) makeHole(at Cursor) { s.slots[at.Index()].tag.Store(uint64(at.position()) | hole) }

func (s *Segment[T]) needExtras() {
	if s.extras.Load() == nil {
		s.extras.Store(&extras{make([]*queue.Job, len(s.slots)), make([]queue.Instant, len(s.slots))})
	}
}

// isLeft reports whether every worker has done with a segment that is no longer in the ring.
func (s *Segment[T]) isLeft() bool { return int(s.emptied.Load()) == s.end-s.passed }

// isSparse reports whether the segment should be merged with a neighbour that is sparse too.
func (s *Segment[T]) isSparse() bool { return s.end-s.holes <= len(s.slots)/4 }

// absorbNext moves the segment's own tasks to its front, and those of the next one behind them.
func (s *Segment[T]) absorbNext() {
	kept := 0
	for _, from := range [...]*Segment[T]{s, s.next} {
		for i := range from.end {
			tag := from.awaitTag(i)
			at := from.base.plus(i)
			if tag&hole != 0 {
				continue
			}
			var e queue.Entry[T]
			from.emptyAll(at, &e)
			from.makeHole(at)
			if tag&(hasJob|hasTime) != 0 {
				s.needExtras()
			}
			s.fill(s.base.plus(kept), e.Task, e.Job, e.At)
			kept++
		}
	}
	s.end, s.holes = kept, 0
}
