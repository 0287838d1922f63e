//go:build scheduled

package templates

import (
	"time"

	"github.com/poolgen/poolgen/executor"
)

// Schedule runs a task once, no earlier than delay from now on the monotonic
// clock. A scheduled task's failure reaches OnError as well as its timer.
func (p *Pool) Schedule(delay time.Duration, task Task) (*executor.Timer[Result], error) {
	return p.x.Schedule(delay, task)
}

// ScheduleAt runs a task once, no earlier than the wall clock shows at.
func (p *Pool) ScheduleAt(at time.Time, task Task) (*executor.Timer[Result], error) {
	return p.x.ScheduleAt(at, task)
}

// ScheduleAtFixedRate starts a task after first and then every period. Runs never overlap.
func (p *Pool) ScheduleAtFixedRate(first, period time.Duration, task Task) (*executor.Timer[Result], error) {
	return p.x.ScheduleAtFixedRate(first, period, task)
}

// ScheduleWithFixedDelay starts a task after first, and again delay after each run ends.
func (p *Pool) ScheduleWithFixedDelay(first, delay time.Duration, task Task) (*executor.Timer[Result], error) {
	return p.x.ScheduleWithFixedDelay(first, delay, task)
}

// ScheduleOn starts a task at each wall-clock time that the schedule gives. A
// time that is zero, or no later than the last, ends the series with an error.
func (p *Pool) ScheduleOn(schedule executor.Schedule, task Task) (*executor.Timer[Result], error) {
	return p.x.ScheduleOn(schedule, task)
}
