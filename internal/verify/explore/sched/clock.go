package sched

import (
	"slices"
	"time"
)

// Now reads the monotonic clock, which moves only in Advance, and how far the wall clock has been stepped.
func Now() (elapsed, wallSkew time.Duration) {
	Step()
	r.clock.Read()
	return r.now, r.wallSkew
}

// Advance moves both clocks and rings the alarms that come due.
func Advance(d time.Duration) {
	Step()
	r.now += d
	ringDue()
}

// StepWall moves the wall clock alone.
func StepWall(d time.Duration) {
	Step()
	r.clock.Write()
	r.wallSkew += d
}

func ringDue() {
	r.clock.Write()
	r.alarms = slices.DeleteFunc(r.alarms, func(a *Alarm) bool {
		if a.due <= r.now {
			Go(a.Ring)
		}
		return a.due <= r.now
	})
}

// Alarm starts a thread when its time comes.
type Alarm struct {
	Ring func()
	due  time.Duration
}

// Reset arms the alarm.
func (a *Alarm) Reset(d time.Duration) {
	a.Stop()
	a.due, r.alarms = r.now+d, append(r.alarms, a)
	ringDue()
}

// Stop disarms it.
func (a *Alarm) Stop() {
	Step()
	r.clock.Write()
	r.alarms = slices.DeleteFunc(r.alarms, func(other *Alarm) bool { return other == a })
}

// Armed counts the alarms that have yet to ring.
func Armed() int { return len(r.alarms) }
