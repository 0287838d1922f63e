package ring

import (
	"unsafe"

	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/rt"
)

// This file keeps a flood's submitter and worker out of each other's cache lines. It changes no result.

const (
	// stride is how many slots are fetched at a time. It is 16 cache lines of small tasks,
	// which is about as many misses as a core can have under way.
	stride = 64

	// distance is how far a worker tries to stay behind the submitters. It is four strides, so
	// that the lines that the worker fetches are not the ones that a submitter has just fetched.
	distance = 4 * stride

	// pauseCycles is about what a submitter of empty tasks needs in order to get that far ahead.
	pauseCycles = 48 * distance
)

// BeginsStride reports whether it is time for a Fetch. That is at a stride's second slot, since
// the first of a segment is filled and taken under the lock.
func (c Cursor) BeginsStride() bool { return c.Index()%stride == 1 }

// Fetch reads a stride of slots, so that their cache misses overlap. One at a time, each
// would stall an atomic operation for a trip to the other core.
func (s *Segment[T]) Fetch(from Cursor) {
	const line = 64
	perLine := max(line/unsafe.Sizeof(s.slots[0]), 1)
	end := min(from.Index()+stride-1, uint(len(s.slots)))
	for i := from.Index(); i < end; i += uint(perLine) {
		s.slots[i].tag.Load()
	}
}

// isFilledAhead reports whether the slot n places on is filled, or the last one if that is nearer.
func (s *Segment[T]) isFilledAhead(from Cursor, n int) bool {
	_, holds := s.Holds(from.plus(min(n, len(s.slots)-1-int(from.Index()))))
	return holds
}

// Fetch is a worker's. One that followed the submitters closely would pull each cache line from
// under them, and both would crawl. So if it has taken a stride without a break and they are
// near, it first gives them a moment. If they do not use that to get ahead, it is not a
// flood, and the worker does not try again in this segment. Nor does it if the task that
// it has taken has a job, since somebody may be waiting for that.
func (t *Taker[T]) Fetch(from Cursor, job *queue.Job) {
	s := t.segment
	if !job.Tracked() && t.emptied >= stride && !t.pausedInVain && !s.isFilledAhead(from, distance) {
		if rt.Multicore() {
			rt.Spin(pauseCycles)
		}
		t.pausedInVain = !s.isFilledAhead(from, distance/2)
	}
	if s.isFilledAhead(from, stride-2) {
		s.Fetch(from)
	}
}
