package core

import (
	"math"
	"time"

	"github.com/poolgen/poolgen/internal/rt"
)

// Instant is a reading of a pool's monotonic clock, in nanoseconds. It is never 0.
type Instant int64

// Never is the instant that does not come.
const Never Instant = math.MaxInt64

// add saturates at Never, and treats a negative d as 0.
func (t Instant) add(d time.Duration) Instant {
	if sum := t + Instant(max(d, 0)); sum >= t {
		return sum
	}
	return Never
}

// Clock is a pool's time. All but read need the pool's lock.
type Clock struct {
	epoch   rt.Epoch
	last    Instant // the latest reading, which spares most callers a new one
	horizon Instant // while the intake is open, it may have timers that are due from here on

	// One instant on both clocks. Converting through a fixed pair gives equal
	// wall times equal instants, which keeps their order.
	anchorWall time.Time
	anchor     Instant
}

func (c *Clock) read() Instant { return Instant(c.epoch.Elapsed()) + 1 }

func (c *Clock) refresh() Instant {
	c.last = c.read()
	return c.last
}

// Last returns an instant that has passed, and that no timer in the intake is due before.
func (c *Clock) Last() Instant { return min(c.last, c.horizon) }

// Reached reports whether t has come, and the queue has every timer due before it.
func (c *Clock) Reached(t Instant) bool { return t <= c.horizon && (t <= c.last || t <= c.refresh()) }

func (c *Clock) wall() time.Time {
	wall, _ := c.epoch.Read()
	return wall
}

// instantOf returns when the wall clock should show t, or now if it has. The
// anchor moves if the clocks have drifted apart by more than tolerance.
func (c *Clock) instantOf(t time.Time, tolerance time.Duration) Instant {
	wall, elapsed := c.epoch.Read()
	now := Instant(elapsed) + 1
	if drift := wall.Sub(c.anchorWall) - time.Duration(now-c.anchor); c.anchor == 0 || drift.Abs() > tolerance {
		c.anchorWall, c.anchor = wall, now
	}
	c.last = max(c.last, now)
	return max(now, c.anchor.add(t.Sub(c.anchorWall)))
}
