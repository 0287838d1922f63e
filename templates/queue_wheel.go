//go:build scheduled

package templates

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/poolgen/poolgen/executor/core"
)

const (
	digitBits = 6
	levels    = 11 // enough digits for 63 bits
	fanOut    = 1 << digitBits
)

type timer = core.Timer[Task, Result]

// queue is a hierarchical timer wheel with a tick of one nanosecond, under the
// pool's lock. A timer is filed under the highest digit in which its due time
// differs from the cursor, so a bucket on level 0 holds equal times, in order of
// arrival, and nothing needs sorting. When a higher bucket's time comes, the
// cursor moves into it and its timers cascade to lower levels.
type queue struct {
	clock     *core.Clock
	size      int
	immediate int
	cursor    core.Instant // no timer is due before it, and it has passed
	cascading int32        // the place of the bucket that the cursor has entered, or 0
	levels    uint16       // a bit for each level in use
	occupied  [levels]uint64
	buckets   [levels * fanOut]bucket // a timer's place is its bucket's index, plus one
}

type bucket struct {
	first, last *timer
	earliest    core.Instant // may be stale after a cancel, but never too late
}

func (q *queue) init(x *core.Executor[Task, Result]) { q.clock = x.Clock() }

func (q *queue) Len() int       { return q.size }
func (q *queue) Immediate() int { return q.immediate }

// file links a timer last in its bucket, or first.
func (q *queue) file(t *timer, first bool) {
	due := t.Due()
	level := uint(bits.Len64(uint64(due^q.cursor)|1)-1) / digitBits
	digit := uint(due>>(level*digitBits)) % fanOut
	t.State().Place = int32(level*fanOut + digit + 1)
	b := &q.buckets[level*fanOut+digit]
	switch {
	case b.first == nil:
		*b = bucket{t, t, due}
		q.occupied[level] |= 1 << digit
		q.levels |= 1 << level
	case first:
		t.Next, b.first.Prev, b.first = b.first, t, t
	default:
		t.Prev, b.last.Next, b.last = b.last, t, t
	}
	if due < b.earliest {
		b.earliest = due
	}
}

func (q *queue) unfile(t *timer) {
	i := uint(t.State().Place - 1)
	b := &q.buckets[i]
	if t.Prev == nil {
		b.first = t.Next
	} else {
		t.Prev.Next = t.Next
	}
	if t.Next == nil {
		b.last = t.Prev
	} else {
		t.Next.Prev = t.Prev
	}
	if b.first == nil {
		if q.occupied[i/fanOut] &^= 1 << (i % fanOut); q.occupied[i/fanOut] == 0 {
			q.levels &^= 1 << (i / fanOut)
		}
		if q.cascading == t.State().Place {
			q.cascading = 0
		}
	}
	t.Next, t.Prev, t.State().Place = nil, nil, 0
}

func (q *queue) Push(e entry) error {
	if q.size == 0 {
		q.cursor = q.clock.Last()
	}
	t := e.Job.Timer()
	t.Postpone(q.cursor)
	q.file(t, false)
	if q.size++; t.Immediate {
		q.immediate++
	}
	return nil
}

func (q *queue) Unlink(j *job) bool {
	if j.State().Place == 0 {
		return false
	}
	q.unfile(j.Timer())
	q.uncount(j.Timer())
	return true
}

func (q *queue) uncount(t *timer) {
	if q.size--; t.Immediate {
		t.Immediate = false
		q.immediate--
	}
}

// nearest returns the index of the bucket to deal with next.
func (q *queue) nearest() int {
	if q.cascading != 0 {
		return int(q.cascading - 1)
	}
	level := bits.TrailingZeros16(q.levels)
	return level*fanOut + bits.TrailingZeros64(q.occupied[level])
}

func (q *queue) NextDue() core.Instant { return q.buckets[q.nearest()].earliest }

// Pop finds nothing once it has used up its moves; NextDue then has it called again at once.
func (q *queue) Pop() (entry, bool) {
	for moves := 0; q.size > 0 && moves < core.CascadeStep; moves++ {
		i := q.nearest()
		b := &q.buckets[i]
		if !q.clock.Reached(b.earliest) {
			break
		}
		if i >= fanOut && b.first != b.last || q.cascading != 0 || b.first.Due() != b.earliest {
			// From the back to the front, so that equal times keep their order
			// among themselves and ahead of those that arrive meanwhile.
			t := b.last
			q.cursor, q.cascading = b.earliest, int32(i+1)
			q.unfile(t)
			q.file(t, true)
			continue
		}
		t := b.first
		q.unfile(t)
		if !t.Early() {
			q.uncount(t)
			return entry{Job: &t.Job}, true
		}
		q.file(t, false)
	}
	return entry{}, false
}

func (q *queue) Extract(match func(entry) bool) (matched []entry) {
	for i := len(q.buckets) - 1; i >= 0; i-- { // downwards, because a cascade leaves the oldest behind
		for t := q.buckets[i].first; t != nil; t = t.Next {
			if e := (entry{Job: &t.Job}); match(e) {
				matched = append(matched, e)
			}
		}
	}
	for _, e := range matched {
		q.Unlink(e.Job)
	}
	return sortedByDue(matched)
}

func sortedByDue(entries []entry) []entry {
	type key struct {
		due      core.Instant
		position int
	}
	keys := make([]key, len(entries))
	for i, e := range entries {
		keys[i] = key{e.Job.Timer().Due(), i}
	}
	slices.SortFunc(keys, func(a, b key) int { return cmp.Or(cmp.Compare(a.due, b.due), a.position-b.position) })
	sorted := make([]entry, len(entries))
	for i, k := range keys {
		sorted[i] = entries[k.position]
	}
	return sorted
}
