package timers

import (
	"math/bits"

	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/sizes"
)

const (
	// A digit of seven bits makes nine levels, and a wheel of 27 KiB. A timer moves once
	// for each level that it passes through, so fewer and wider levels fire faster.
	digitBits = 7
	levels    = (63 + digitBits - 1) / digitBits
	fanOut    = 1 << digitBits
)

// wheel is a hierarchical timer wheel with a tick of one nanosecond. A timer is filed
// under the highest digit in which its due time differs from the cursor. So a bucket on
// level 0 holds equal times, in order of arrival, and nothing needs sorting. When the
// time of a higher bucket comes, the cursor moves into it and its timers cascade to lower levels.
type wheel struct {
	size      int
	cursor    queue.Instant // no timer is due before it
	cascading uint          // the bucket that the cursor has entered, or 0
	spare     *block
	spares    int
	walkNext  *block                       // the block that a walk will visit after its pause
	words     uint32                       // a bit for each word of occupied that is not 0
	occupied  [levels * fanOut / 64]uint64 // a bit for each bucket in use
	buckets   [levels * fanOut]bucket
}

type bucket struct {
	first, last *block
	earliest    queue.Instant // after a cancel it may be too early, but it is never too late
}

func (w *wheel) bucketOf(due queue.Instant) uint {
	level := uint(bits.Len64(uint64(due^w.cursor)|1)-1) / digitBits
	return level*fanOut + uint(due>>(level*digitBits))%fanOut
}

// add files a new timer. Passed is an instant that no later timer will be due much before.
func (w *wheel) add(due queue.Instant, job *queue.Job, passed queue.Instant) {
	if w.size == 0 {
		w.cursor = passed
	} else if w.cascading != 0 {
		w.cascade() // so that arrivals cannot outrun it
	}
	due = max(due, w.cursor)
	w.file(max(w.bucketOf(due), w.cascading), due, job) // behind the equal times that have yet to move
	w.size++
}

// file puts a timer last in bucket i.
func (w *wheel) file(i uint, due queue.Instant, job *queue.Job) {
	b := &w.buckets[i]
	if b.last == nil || b.last.isFull() {
		w.extend(i)
	}
	b.last.add(due, job)
	b.earliest = min(b.earliest, due)
}

func (w *wheel) extend(i uint) {
	k, b := w.spare, &w.buckets[i]
	if k == nil {
		k = new(block)
	} else {
		w.spare, k.next = k.next, nil
		w.spares--
	}
	k.bucket, k.prev = uint16(i), b.last
	if b.last != nil {
		b.last.next = k
	} else {
		b.first, b.earliest = k, queue.Never
		w.occupied[i/64] |= 1 << (i % 64)
		w.words |= 1 << (i / 64)
	}
	b.last = k
}

// release takes an empty block out of its bucket.
func (w *wheel) release(k *block) {
	i := uint(k.bucket)
	b := &w.buckets[i]
	if w.walkNext == k {
		w.walkNext = k.next
	}
	if k.prev == nil {
		b.first = k.next
	} else {
		k.prev.next = k.next
	}
	if k.next == nil {
		b.last = k.prev
	} else {
		k.next.prev = k.prev
	}
	if b.first == nil {
		w.occupied[i/64] &^= 1 << (i % 64)
		if w.occupied[i/64] == 0 {
			w.words &^= 1 << (i / 64)
		}
		if w.cascading == i {
			w.cascading = 0
		}
	}
	w.spare, k.next, k.prev = k, w.spare, nil
	w.spares++
	// A cascade can need a block for each bucket of two levels. A small wheel keeps few.
	const alwaysKept, timersPerSpare = 8, 16
	for w.spares > min(2*fanOut, alwaysKept+w.size/timersPerSpare) {
		w.spare = w.spare.next
		w.spares--
	}
}

// remove takes a timer out of the wheel, and returns when it was due.
func (w *wheel) remove(k *block, i int) (due queue.Instant) {
	due = k.due[i]
	k.remove(i)
	w.size--
	switch {
	case k.live == 0:
		w.release(k)
	case !k.isSparse():
	case k.next != nil && k.next.isSparse() && k.next != w.walkNext:
		w.release(k.absorbNext())
	case k.prev != nil && k.prev.isSparse() && k != w.walkNext:
		w.release(k.prev.absorbNext())
	}
	return due
}

// cascade moves the first block of the bucket that the cursor has entered to lower levels.
func (w *wheel) cascade() {
	k := w.buckets[w.cascading].first
	k.fetchJobs()
	for i, job := range &k.jobs {
		if job != nil {
			w.file(w.bucketOf(k.due[i]), k.due[i], job)
		}
	}
	k.clear()
	w.release(k)
}

// nearest returns the bucket to deal with next. The wheel must not be empty.
func (w *wheel) nearest() uint {
	if w.cascading != 0 {
		return w.cascading
	}
	word := bits.TrailingZeros32(w.words)
	return uint(word*64 + bits.TrailingZeros64(w.occupied[word]))
}

// nextDue returns an instant that is no later than the earliest timer's.
func (w *wheel) nextDue() queue.Instant {
	if w.size == 0 {
		return queue.Never
	}
	return w.buckets[w.nearest()].earliest
}

// first finds the earliest timer, if its time has been reached, as any up to passed has. It may also find nothing
// because it has done enough for one hold of the lock; nextDue then stays reached.
// Following is for the caller to pass to removeFirst.
func (w *wheel) first(passed queue.Instant, reached func(queue.Instant) bool) (k *block, i int, following queue.Instant) {
	for moves := 0; w.size > 0 && moves < sizes.CascadeStep; moves++ {
		nearest := w.nearest()
		b := &w.buckets[nearest]
		if b.earliest > passed && !reached(b.earliest) {
			break
		}
		if w.cascading != 0 || nearest >= fanOut && b.first != b.last {
			w.cursor, w.cascading = b.earliest, nearest
			w.cascade()
			continue
		}
		i, b.earliest, following = b.first.earliest()
		if b.earliest > passed && !reached(b.earliest) {
			break
		}
		return b.first, i, following
	}
	return nil, 0, 0
}

// removeFirst is remove for the timer that first has found.
func (w *wheel) removeFirst(k *block, i int, following queue.Instant) queue.Instant {
	b := &w.buckets[k.bucket]
	if b.first == b.last {
		b.earliest = following
	}
	return w.remove(k, i)
}

// walk visits the timers a block at a time. It goes from the highest bucket down, because
// timers only move that way, and so none can slip past it during a pause.
func (w *wheel) walk(visit func(due queue.Instant, job *queue.Job), pause func()) {
	defer func() { w.walkNext = nil }()
	for i := len(w.buckets) - 1; i >= 0; i-- {
		for k := w.buckets[i].first; k != nil; k = w.walkNext {
			w.walkNext = k.next
			for j, job := range &k.jobs {
				if job != nil {
					visit(k.due[j], job)
				}
			}
			pause()
		}
	}
}
