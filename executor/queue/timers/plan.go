package timers

import (
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/layout"
)

// Repeat is how a timer repeats.
type Repeat uint8

// The ways to repeat.
const (
	Once Repeat = iota
	AtFixedRate
	WithFixedDelay
	OnSchedule
)

// Plan is how a timer repeats, or the time on the wall clock that it waits for.
type Plan struct {
	// These never change.
	Origin   cell.Origin // of the plan's one job
	Repeat   Repeat
	Period   time.Duration
	Schedule executor.Schedule

	// These are the lock's while the timer is queued, and its worker's while it runs.
	wall      time.Time     // if not zero, when the next run is due
	due       queue.Instant // otherwise this is
	startedAt queue.Instant
	startWall time.Time
	err       error // why the series cannot go on

	// These are the lock's.
	stopped bool          // no run follows the current one
	moved   queue.Instant // if not 0, where Reschedule has put the next run during this one
}

// Repeats reports whether the plan is a series.
func (p *Plan) Repeats() bool { return p.Repeat != Once }

// PlanOf returns a job's plan, or nil.
func PlanOf(job *queue.Job) *Plan {
	plan, _ := job.Origin.Plan.(*Plan)
	return plan
}

// RunAt has the next run wait for the monotonic clock.
func (p *Plan) RunAt(due queue.Instant) { p.wall, p.due = time.Time{}, due }

// RunAtWall has the next run wait for the wall clock.
func (p *Plan) RunAtWall(wall time.Time) { p.wall = wall.Round(0) }

// Fail ends the series after the current run.
func (p *Plan) Fail(err error) { p.err = err }

// NoteStart is for the worker that starts a run.
func (p *Plan) NoteStart(clock *queue.Clock) { p.startWall, p.startedAt = clock.ReadWall() }

// PlanNext is for the worker that has ended a run of a series with a period. Unless it must
// catch up, it counts from that run's start, so a stall gives one late run however many were missed.
func (p *Plan) PlanNext(clock *queue.Clock, catchUp bool) {
	late := p.startedAt - p.due
	if p.Repeat == WithFixedDelay {
		p.due = clock.Read()
	} else if late > 0 && !catchUp {
		p.due += late - late%queue.Instant(p.Period)
	}
	p.due = p.due.Add(p.Period)
}

// AskAfter is PlanNext for a series on a schedule: it returns the time to ask the schedule about.
func (p *Plan) AskAfter(catchUp bool) time.Time {
	if !p.wall.IsZero() && (catchUp || p.wall.After(p.startWall)) {
		return p.wall
	}
	return p.startWall
}

// Ended queues the next run of a series, or says why there is none.
func (q *Queue[T]) Ended(e *queue.Entry[T], outcome *queue.Outcome) (again bool) {
	if e.Job == nil || e.Job.Origin.Kind != cell.Series {
		return false
	}
	plan := PlanOf(e.Job)
	switch {
	case plan.stopped:
		*outcome = queue.Outcome{Phase: cell.Canceled}
	case plan.err != nil:
		*outcome = cell.Abort(plan.err)
	case q.stopped():
		*outcome = cell.Abort(executor.ErrShutdown)
	case e.Job.Requeue():
		if plan.moved != 0 {
			plan.RunAt(plan.moved)
			plan.moved = 0
		}
		e.At = plan.due
		if !plan.wall.IsZero() {
			e.At, _ = q.instantOf(plan.wall)
		}
		*layout.Task[T](e.Job) = e.Task
		q.arm(e.Job, plan.due)
		return true
	}
	plan.stopped = true
	return false
}

// goesOn reports whether a timer that is not in the queue will be queued again.
func (q *Queue[T]) goesOn(job *queue.Job) bool {
	return job.Origin.Kind == cell.Series && !PlanOf(job).stopped && !job.Phase().Final() &&
		(q.closing == nil || q.closing.KeepSeries && !q.closing.Now)
}

// StopSeries ends a series after its current run, and reports whether it had another to come.
func (q *Queue[T]) StopSeries(job *queue.Job) bool {
	if !q.goesOn(job) {
		return false
	}
	PlanOf(job).stopped = true
	return true
}

// Reschedule moves a timer's next run, and reports whether it has one. If the timer is
// queued, into gets its entry. The intake must have been collected.
func (q *Queue[T]) Reschedule(job *queue.Job, due queue.Instant, into *queue.Entry[T]) bool {
	plan := PlanOf(job)
	if q.Unlink(job, into) {
		if plan != nil {
			plan.RunAt(due)
		}
		into.At, *layout.Task[T](job) = due, into.Task
		q.arm(job, due)
		if q.walking {
			q.movedInWalk = append(q.movedInWalk, job)
		}
		return true
	}
	if !q.goesOn(job) {
		return false
	}
	plan.moved = due
	return true
}
