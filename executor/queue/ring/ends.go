package ring

import (
	"sync/atomic"

	"github.com/poolgen/poolgen/internal/rt"
	"github.com/poolgen/poolgen/internal/sizes"
)

// Cursor is one end of a ring, with that end's lease. Its top 48 bits are a position,
// which only rises until it wraps. In the tail, the low 16 bits are the credits: how many
// slots submitters may claim. In the head, the lowest is set while workers may not take.
type Cursor uint64

const (
	leaseBits        = 16
	leaseMask Cursor = 1<<leaseBits - 1
	closed    Cursor = 1
	step      Cursor = 1 << leaseBits

	// span is the positions that one segment uses up. It is twice the most slots, so that
	// a cursor that has passed the last slot of its segment can be told from one at the first.
	span = 2 * sizes.Segment
)

// Index returns the slot that the cursor is at. It equals the number of slots at a segment's end.
func (c Cursor) Index() uint { return uint(c>>leaseBits) % span }

// Closed reports whether this head sends workers to the lock.
func (c Cursor) Closed() bool { return c&closed != 0 }

func (c Cursor) credits() int        { return int(c & leaseMask) }
func (c Cursor) position() Cursor    { return c &^ leaseMask }
func (c Cursor) plus(n int) Cursor   { return c + Cursor(n)*step }
func (c Cursor) lowPosition() uint32 { return uint32(c >> leaseBits) }

// Ends is the two cursors of a ring, each on a cache line of its own.
type Ends struct {
	_ [rt.CacheLine]byte
	// Submitters spend credits to advance it. The lock's holder grants and revokes them,
	// and moves it while there are none. A grant publishes the tail's segment.
	tail atomic.Uint64
	_    [rt.CacheLine - 8]byte
	// Workers advance it while it is open, and an advance gives that worker the slot. The
	// lock's holder opens and closes it, and moves it to the next segment, which publishes that.
	head atomic.Uint64
	_    [rt.CacheLine - 8]byte
}

// Tail returns where the next task goes.
func (e *Ends) Tail() Cursor { return Cursor(e.tail.Load()) }

// HasCredit reports whether a submitter may be able to claim a slot.
func (e *Ends) HasCredit() bool { return e.Tail().credits() > 0 }

// Head returns where the oldest task is.
func (e *Ends) Head() Cursor { return Cursor(e.head.Load()) }

// Claim spends n of the tail's credits, if it has them and has not moved. The n slots from
// there are then queued tasks, and the caller must fill them without waiting for anything.
func (e *Ends) Claim(tail Cursor, n int) bool {
	return tail.credits() >= n && e.tail.CompareAndSwap(uint64(tail), uint64(tail+Cursor(n)*(step-1)))
}

// Advance gives the caller the slot at the head, if that has not moved.
func (e *Ends) Advance(head Cursor) bool {
	return e.head.CompareAndSwap(uint64(head), uint64(head+step))
}

// Backoff is for a worker that has lost the slot at head to another. It waits a moment, and reports
// whether the others have taken so many meanwhile that their tasks are too short to be worth sharing.
func (e *Ends) Backoff(head Cursor) (isOutpaced bool) {
	const many = 4 // a task then lasts no longer than a cache line can take to reach another core
	rt.Backoff()
	return e.Head().position()-head.position() >= many*step
}
