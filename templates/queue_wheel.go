//go:build scheduled

package templates

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/poolgen/poolgen/executor/core"
)

const (
	digitBits = 7
	levels    = (63 + digitBits - 1) / digitBits
	fanOut    = 1 << digitBits
)

type (
	timer = core.Timer[Task, Result]
	block = core.Block[Task, Result]
)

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
	cascading uint         // the bucket that the cursor has entered, or 0
	spare     *block
	spares    int
	words     uint32                       // a bit for each word of occupied that is not 0
	occupied  [levels * fanOut / 64]uint64 // a bit for each bucket in use
	buckets   [levels * fanOut]bucket
}

type bucket struct {
	first, last *block
	earliest    core.Instant // may be stale after a cancel, but never too late
}

func (q *queue) init(p *Pool) { q.clock = p.x.Clock() }

func (q *queue) Len() int       { return q.size }
func (q *queue) Immediate() int { return q.immediate }

func (q *queue) bucketOf(due core.Instant) uint {
	level := uint(bits.Len64(uint64(due^q.cursor)|1)-1) / digitBits
	return level*fanOut + uint(due>>(level*digitBits))%fanOut
}

// file puts a timer last in bucket i.
func (q *queue) file(i uint, due core.Instant, t *timer) {
	b := &q.buckets[i]
	if b.last == nil || b.last.Full() {
		q.extend(i)
	}
	if b.last.Add(due, t); due < b.earliest {
		b.earliest = due
	}
}

func (q *queue) extend(i uint) {
	k, b := q.spare, &q.buckets[i]
	if k == nil {
		k = new(block)
	} else {
		q.spare, k.Next = k.Next, nil
		q.spares--
	}
	if k.Bucket, k.Prev = uint16(i), b.last; b.last != nil {
		b.last.Next = k
	} else {
		b.first, b.earliest = k, core.Never
		q.occupied[i/64] |= 1 << (i % 64)
		q.words |= 1 << (i / 64)
	}
	b.last = k
}

// release takes an empty block out of its bucket.
func (q *queue) release(k *block) {
	i := uint(k.Bucket)
	b := &q.buckets[i]
	if k.Prev == nil {
		b.first = k.Next
	} else {
		k.Prev.Next = k.Next
	}
	if k.Next == nil {
		b.last = k.Prev
	} else {
		k.Next.Prev = k.Prev
	}
	if b.first == nil {
		if q.occupied[i/64] &^= 1 << (i % 64); q.occupied[i/64] == 0 {
			q.words &^= 1 << (i / 64)
		}
		if q.cascading == i {
			q.cascading = 0
		}
	}
	q.spare, k.Next, k.Prev = k, q.spare, nil
	for q.spares++; q.spares > 2*fanOut || q.spares > 8+q.size/16; q.spares-- {
		q.spare = q.spare.Next
	}
}

func (q *queue) unfile(k *block, i int) {
	switch k.Remove(i); {
	case k.Empty():
		q.release(k)
	case !k.Sparse():
	case k.Next != nil && k.Next.Sparse():
		q.release(k.AbsorbNext())
	case k.Prev != nil && k.Prev.Sparse():
		q.release(k.Prev.AbsorbNext())
	}
}

// cascade moves the first block of the bucket that the cursor has entered to lower levels.
func (q *queue) cascade() {
	k := q.buckets[q.cascading].first
	k.Fetch()
	for i, t := range &k.Timers {
		if t != nil {
			q.file(q.bucketOf(k.Due[i]), k.Due[i], t)
		}
	}
	k.Clear()
	q.release(k)
}

func (q *queue) Push(e entry) error {
	if q.size == 0 {
		q.cursor = q.clock.Last()
	} else if q.cascading != 0 {
		q.cascade() // so that arrivals cannot outrun it
	}
	t := e.Job.Timer()
	t.Postpone(q.cursor)
	i := q.bucketOf(t.Due())
	if i < q.cascading { // behind the equal times that have yet to move
		i = q.cascading
	}
	q.file(i, t.Due(), t)
	if q.size++; t.Immediate() {
		q.immediate++
	}
	return nil
}

func (q *queue) Unlink(j *job) bool {
	t := j.Timer()
	if !t.Armed() {
		return false
	}
	q.unfile(t.Position())
	q.uncount(t)
	return true
}

func (q *queue) uncount(t *timer) {
	if q.size--; t.Immediate() {
		t.ClearImmediate()
		q.immediate--
	}
}

// nearest returns the bucket to deal with next.
func (q *queue) nearest() uint {
	if q.cascading != 0 {
		return q.cascading
	}
	word := bits.TrailingZeros32(q.words)
	return uint(word*64 + bits.TrailingZeros64(q.occupied[word]))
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
		if q.cascading != 0 || i >= fanOut && b.first != b.last {
			q.cursor, q.cascading = b.earliest, i
			q.cascade()
			continue
		}
		first, due, following := b.first.Earliest()
		if b.earliest = due; !q.clock.Reached(due) {
			break
		}
		if b.first == b.last {
			b.earliest = following
		}
		t := b.first.Timers[first]
		q.unfile(b.first, first)
		if !t.Early() {
			q.uncount(t)
			return entry{Job: &t.Job}, true
		}
		q.file(q.bucketOf(t.Due()), t.Due(), t)
	}
	return entry{}, false
}

func (q *queue) Extract(match func(entry) bool) (matched []entry) {
	for i := range q.buckets {
		for k := q.buckets[i].first; k != nil; k = k.Next {
			for _, t := range k.Timers {
				if t != nil && match(entry{Job: &t.Job}) {
					matched = append(matched, entry{Job: &t.Job})
				}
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
