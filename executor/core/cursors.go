package core

import "sync/atomic"

// Cursor is a ring position in its top 48 bits, which wrap. The low 16 bits are
// the submitters' credits in the tail, and the takers' gate in the head.
type Cursor uint64

const (
	flagBits          = 16
	maxCredits        = 1<<flagBits - 1
	step       Cursor = 1 << flagBits
	gate       Cursor = 1
	cacheLine         = 128 // two lines, because they are fetched in pairs
)

// Index returns the position, for masking by a ring's size.
func (c Cursor) Index() uint { return uint(c >> flagBits) }

// Plus returns the position n slots on.
func (c Cursor) Plus(n int) Cursor { return c + Cursor(n)*step }

// Credits returns how many slots may be claimed from this tail.
func (c Cursor) Credits() int { return int(c & maxCredits) }

// Gated reports whether this head sends takers to the lock.
func (c Cursor) Gated() bool { return c&gate != 0 }

// Tag returns the mark of a slot that is filled for this position. It is never 0.
func (c Cursor) Tag() uint64 { return uint64(c | maxCredits) }

func (c Cursor) position() Cursor { return c &^ maxCredits }

func (c Cursor) since(earlier Cursor) int {
	return int((c.position() - earlier.position()) >> flagBits)
}

// Cursors are the two ends of a ring. Tail, Head, Claim and Advance are for
// anyone; the other methods need the pool's lock. See settle for the protocol.
type Cursors struct {
	_ [cacheLine]byte
	// Submitters spend credits to advance it; the lock's holder grants and
	// revokes them. A grant orders the ring's replacement before a claim.
	tail atomic.Uint64
	_    [cacheLine - 8]byte
	// Takers advance it while the gate is open; the lock's holder moves the
	// gate. An advance gives the taker that slot.
	head atomic.Uint64
	_    [cacheLine - 8]byte

	claims uint64 // credits granted and not revoked
	leased bool   // the tail may hold credits
	gated  bool   // the head's gate is closed
	size   int    // slots in the ring
	pinned bool
	pin    Cursor // while pinned, the oldest slot that a taker may be reading
	_      [cacheLine]byte
}

// Tail returns where the next task goes.
func (c *Cursors) Tail() Cursor { return Cursor(c.tail.Load()) }

// Head returns where the oldest task is.
func (c *Cursors) Head() Cursor { return Cursor(c.head.Load()) }

// Claim spends n of tail's credits. On success the n slots from tail are queued
// tasks, and the caller must fill them without waiting for anything.
func (c *Cursors) Claim(tail Cursor, n int) bool {
	return c.tail.CompareAndSwap(uint64(tail), uint64(tail+Cursor(n)*(step-1)))
}

// Advance gives the caller the slot at head.
func (c *Cursors) Advance(head Cursor) bool {
	return c.head.CompareAndSwap(uint64(head), uint64(head+step))
}

// Len counts the slots that are claimed and not taken.
func (c *Cursors) Len() int {
	head := c.Head() // first, so that it cannot have passed the tail
	return c.Tail().since(head)
}

// Append claims one slot without a credit. None may be out.
func (c *Cursors) Append() Cursor { return Cursor(c.tail.Add(uint64(step))) - step }

// Freeze stops both ends until the pool's lock is released.
func (c *Cursors) Freeze() {
	c.revoke()
	c.setGate(true)
}

// Pin keeps submitters off the slot before the head until the next Restart. A
// single consumer proves that it has left a slot by taking the next one, so
// anyone else who takes must pin first.
func (c *Cursors) Pin() {
	if !c.pinned {
		c.pinned, c.pin = true, c.Head()-step
	}
}

// Restart moves frozen cursors to a new ring that holds n tasks, and returns
// its head. Both jump past the old tail, so that a compare-and-swap that was
// prepared against the old ring fails.
func (c *Cursors) Restart(size, n int) Cursor {
	head := c.Tail().position() + step
	c.tail.Store(uint64(head.Plus(n)))
	c.head.Store(uint64(head | gate))
	c.size, c.pinned, c.gated = size, false, true
	return head
}

// Size returns the ring's slot count.
func (c *Cursors) Size() int { return c.size }

// Cramped reports whether the ring should be replaced before it takes another task.
func (c *Cursors) Cramped() bool { return c.free() <= c.size/4 }

// RingSize returns the slot count of a new ring for n tasks.
func RingSize(n int) int {
	size := minRing
	for size < 2*n {
		size *= 2
	}
	return size
}

// free counts the slots that may be claimed, sparing the one before the head; see Pin.
func (c *Cursors) free() int {
	if c.pinned {
		return c.size - c.Tail().since(c.pin)
	}
	return c.size - 1 - c.Len()
}

// spent reports whether the last grant is used up, so that the tail stands still.
func (c *Cursors) spent() bool { return !c.leased || c.Tail().Credits() == 0 }

// grant lets submitters claim up to room slots. The last grant must be spent.
func (c *Cursors) grant(room int) {
	credits := max(min(room, c.free(), maxCredits), 0)
	if c.leased = credits > 0; c.leased {
		c.claims += uint64(credits)
		c.tail.Add(uint64(credits))
	}
}

func (c *Cursors) revoke() {
	if !c.spent() {
		c.claims -= uint64(Cursor(c.tail.And(^uint64(maxCredits))).Credits())
	}
	c.leased = false
}

func (c *Cursors) setGate(closed bool) {
	if c.gated == closed {
		return
	}
	if c.gated = closed; closed {
		c.head.Or(uint64(gate))
	} else {
		c.head.And(^uint64(gate))
	}
}

// census returns the backlog, and how many tasks have come in on credit, from one reading of the tail.
func (c *Cursors) census() (backlog int, claimed uint64) {
	head := c.Head()
	tail := c.Tail()
	return tail.since(head), c.claims - uint64(tail.Credits())
}
