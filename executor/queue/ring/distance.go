package ring

import (
	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/rt"
)

// This file keeps a flood's worker out of its submitters' cache lines. It changes no result.

const (
	// stride is how many tasks a worker takes between two looks ahead, which makes the looks free.
	stride = 256

	// distance is how far a worker tries to stay behind the submitters. At 4 KiB of small tasks,
	// it is beyond what either core's prefetcher reads ahead.
	distance = 256

	// pauseCycles is about what a submitter of empty tasks needs in order to get that far ahead.
	pauseCycles = 48 * distance
)

// BeginsStride reports whether it is time for KeepDistance.
func (c Cursor) BeginsStride() bool { return c.Index()%stride == 0 }

// KeepDistance is for a worker that has just taken the task at head. One that followed the submitters
// closely would pull each cache line from under them, and both would crawl. So if it has taken a stride
// without a break and they are near, it gives them a moment. If they do not use that to get ahead, it
// is not a flood, and the worker does not try again in this segment. Nor does it hold up a task with a
// job of its own, since somebody may be waiting for that.
func (t *Taker[T]) KeepDistance(head Cursor, job *queue.Job) {
	s := t.segment
	if job.Tracked() || t.emptied < stride || t.pausedInVain || s.isFilledAhead(head, distance) {
		return
	}
	if rt.Multicore() {
		rt.Spin(pauseCycles)
	}
	t.pausedInVain = !s.isFilledAhead(head, distance/2)
}

// isFilledAhead reports whether the slot n places on is filled, or the last one if that is nearer.
func (s *Segment[T]) isFilledAhead(from Cursor, n int) bool {
	return s.holds(from.plus(min(n, len(s.slots)-1-int(from.Index()))))
}
