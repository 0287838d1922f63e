package sched

import (
	"math"
	"time"

	"github.com/poolgen/poolgen/internal/rt"
)

// Instant is a reading of a pool's monotonic clock, in nanoseconds. A reading is never 0.
type Instant int64

// Never is the instant that does not come.
const Never Instant = math.MaxInt64

// Add saturates at Never, and treats a negative d as 0.
func (t Instant) Add(d time.Duration) Instant {
	sum := t + Instant(max(d, 0))
	if sum < t {
		return Never
	}
	return sum
}

// Clock is a pool's time, and its alarm. Only Read, ReadWall and WallCanStep can do without the pool's lock.
type Clock struct {
	epoch rt.Epoch
	last  Instant // the latest reading under the lock, which spares most callers a new one
	alarm alarm
}

// Read returns the present instant.
func (c *Clock) Read() Instant { return Instant(c.epoch.Elapsed()) + 1 }

// ReadWall returns the present instant, and what the wall clock shows at it.
func (c *Clock) ReadWall() (time.Time, Instant) {
	wall, elapsed := c.epoch.Read()
	return wall, Instant(elapsed) + 1
}

// WallCanStep reports whether the wall clock can move apart from this one.
func (c *Clock) WallCanStep() bool { return c.epoch.WallCanStep() }

// Refresh is Read, and remembers the reading.
func (c *Clock) Refresh() Instant {
	c.last = c.Read()
	return c.last
}

// Last returns an instant that has passed.
func (c *Clock) Last() Instant { return c.last }

// Reached reports whether t has come. It reads the clock only if the last reading is too old to tell.
func (c *Clock) Reached(t Instant) bool { return t <= c.last || t <= c.Refresh() }

// alarm settles the pool at a set time. One serves keep-alive, delayed tasks and
// the context watcher, so no worker ever makes a timed wait.
type alarm struct {
	timer    rt.Alarm
	goOff    func() // nil once the pool has terminated
	at       Instant
	lateness time.Duration
}

// AlarmBy makes sure that the pool is tended and settled again no later than t. Sooner does no harm.
func (c *Clock) AlarmBy(t Instant) {
	a := &c.alarm
	if t >= a.at || a.goOff == nil {
		return
	}
	now := c.Read()
	a.at = max(t, now)
	delay := time.Duration(a.at - now)
	if a.timer == nil {
		a.timer = rt.NewAlarm(delay, a.goOff)
	} else {
		a.timer.Reset(delay)
	}
}

// Lateness returns how long after its time the alarm last went off.
func (c *Clock) Lateness() time.Duration { return c.alarm.lateness }

func (a *alarm) stop() {
	a.goOff = nil
	if a.timer != nil {
		a.timer.Stop()
	}
}

func (s *Scheduler) onAlarm() {
	s.Lock()
	s.RevokeSubmits() // the lease may have counted on this alarm
	a := &s.clock.alarm
	a.lateness = time.Duration(max(s.clock.Refresh(), a.at) - a.at)
	a.at = Never
	s.host.Tend()
	s.Unlock()
}
