// Package timers is the queue of the scheduled kind. It is for generated code, and calls no user code.
//
// A timer on the monotonic clock is in a wheel. One on the wall clock is in a sorted tree,
// because that clock can be stepped and goes on during a suspend, so that no conversion
// between the two stays true. A job holds its own task, and is in neither while it runs.
package timers

import (
	"sort"
	"time"

	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/executor/queue/ordered"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/layout"
)

// wallCheck is how often the wall clock is read while a timer waits for it. It is half of
// the minute by which the manual says that a clock step can make such a timer late.
const wallCheck = 30 * time.Second

// A job's Index holds its number in the order of arrival, above these flags.
const (
	immediate = 1 << iota // it was due when it was submitted, and counts as ready
	onWall                // it is in the tree
	flagBits  = iota
)

// Queue is a queue of timers. It implements [queue.Queue].
type Queue[T any] struct {
	queue.Basic[T]
	clock     *queue.Clock
	isReached func(queue.Instant) bool // q.reached, made once

	ready    int // the immediate timers
	series   int // the queued timers that repeat
	arrivals uint32
	closing  *queue.Closing // nil until the pool is shut down

	// While the intake is open, it may hold timers that are due from here on, so the
	// wheel must not fire or move past it. Otherwise it is Never.
	horizon     queue.Instant
	wantsIntake bool

	wall     ordered.Queue[time.Time]
	wallNext queue.Instant // when to look at the tree again

	walking     bool
	movedInWalk []*queue.Job // Reschedule may have put these where the Walk has been

	wheel  wheel
	intake intake
}

// Init prepares an empty queue.
func (q *Queue[T]) Init(clock *queue.Clock) {
	q.clock, q.isReached, q.horizon = clock, q.reached, queue.Never
	q.wall.Init(func(at time.Time, sorted []time.Time) int {
		return sort.Search(len(sorted), func(i int) bool { return sorted[i].After(at) })
	})
}

// Traits says that the order is that of the due times.
func (q *Queue[T]) Traits() queue.Traits { return queue.Traits{Timed: true} }

// Backlog counts as ready only the timers that were due when they came. Next covers the others.
func (q *Queue[T]) Backlog() queue.Backlog {
	b := queue.Backlog{Len: q.wheel.size + q.wall.Len(), Ready: q.ready, Next: q.wheel.nextDue()}
	if q.wall.Len() > 0 {
		b.Next = min(b.Next, q.wallNext)
	}
	return b
}

func (q *Queue[T]) stopped() bool { return q.closing != nil && q.closing.Now }

// reached reports whether t has come, and the wheel has every timer that is due before it.
func (q *Queue[T]) reached(t queue.Instant) bool {
	return q.clock.Reached(t) && t <= q.horizon || q.stopped() // the clock first, so that the next horizon is later
}

// passed returns an instant that has passed, and that no timer in the intake is due before.
func (q *Queue[T]) passed() queue.Instant { return min(q.clock.Last(), q.horizon) }

func (q *Queue[T]) number(job *queue.Job, flags uint32) {
	q.arrivals++
	job.Index = q.arrivals<<flagBits | flags
}

// Push adds a timer.
func (q *Queue[T]) Push(e *queue.Entry[T]) error {
	*layout.Task[T](e.Job) = e.Task
	q.wantsIntake = e.Delayed && e.Job.Origin.Plan == nil
	if !e.Delayed {
		q.number(e.Job, immediate)
		q.ready++
		q.wheel.add(e.At, e.Job, q.passed())
		return nil
	}
	q.arm(e.Job, e.At)
	return nil
}

// arm files a delayed timer: by its plan's time on the wall clock if it has one, or else for due.
func (q *Queue[T]) arm(job *queue.Job, due queue.Instant) {
	if job.Origin.Kind == cell.Series {
		q.series++
	}
	plan := PlanOf(job)
	if plan == nil || plan.wall.IsZero() {
		q.number(job, 0)
		q.wheel.add(due, job, q.passed())
		return
	}
	q.number(job, onWall)
	_ = q.wall.Push(&queue.Entry[time.Time]{Task: plan.wall, Job: job}) // comparing times cannot fail
	if q.wall.Peek().Job == job {
		q.lookAtWall()
	}
}

// instantOf returns when the wall clock should show t, which may be before the pool began.
func (q *Queue[T]) instantOf(t time.Time) (at, now queue.Instant) {
	wall, now := q.clock.ReadWall()
	return after(now, t.Sub(wall)), now
}

// after is Instant.Add for a duration that may be negative.
func after(t queue.Instant, d time.Duration) queue.Instant {
	return t.Add(d) + queue.Instant(min(d, 0))
}

// lookAtWall returns when the first timer of the tree is due, and whether that has come.
func (q *Queue[T]) lookAtWall() (due queue.Instant, reached bool) {
	due, now := q.instantOf(q.wall.Peek().Task)
	q.wallNext = due
	if q.clock.WallCanStep() { // or a test that sleeps for years of fake time would never end
		q.wallNext = min(due, now.Add(wallCheck))
	}
	return due, due <= now && due <= q.horizon || q.stopped()
}

// Pop removes the timer that has been due the longest.
func (q *Queue[T]) Pop(into *queue.Entry[T]) bool {
	k, i, following := q.wheel.first(q.passed(), q.isReached)
	if q.wall.Len() > 0 && q.reached(q.wallNext) {
		due, reached := q.lookAtWall()
		job := q.wall.Peek().Job
		// If the wheel has found nothing, it may still be sorting timers that are due sooner.
		beforeWheel := k == nil && due < q.wheel.nextDue() || q.wheel.size == 0 ||
			k != nil && (due < k.due[i] || due == k.due[i] && int32(job.Index-k.jobs[i].Index) < 0)
		if reached && beforeWheel {
			return q.Unlink(job, into)
		}
	}
	if k == nil {
		return false
	}
	job := k.jobs[i]
	q.removed(job, q.wheel.removeFirst(k, i, following), into)
	return true
}

// Unlink removes a timer that has been filed.
func (q *Queue[T]) Unlink(job *queue.Job, into *queue.Entry[T]) bool {
	switch {
	case job.Node == nil:
		return false
	case job.Index&onWall == 0:
		q.removed(job, q.wheel.remove(position(job)), into)
	default:
		var e queue.Entry[time.Time]
		q.wall.Unlink(job, &e)
		due, _ := q.instantOf(e.Task)
		q.removed(job, max(due, 1), into)
	}
	return true
}

func (q *Queue[T]) removed(job *queue.Job, due queue.Instant, into *queue.Entry[T]) {
	if job.Index&immediate != 0 {
		q.ready--
	}
	if job.Origin.Kind == cell.Series {
		q.series--
	}
	*into = queue.Entry[T]{Task: takeTask[T](job), Job: job, At: due}
}

// takeTask returns a job's task, and lets go of it.
func takeTask[T any](job *queue.Job) T {
	held := layout.Task[T](job)
	var none T
	task := *held
	*held = none
	return task
}

// Displace drops nothing: a scheduled pool cannot have the policy discard_oldest.
func (q *Queue[T]) Displace(queue.Entry[T], *queue.Entry[T]) (bool, error) { return false, nil }

// Walk visits the timers of the tree and then those of the wheel. The intake must have been collected.
func (q *Queue[T]) Walk(visit func(*queue.Entry[T]), pause func()) {
	var e queue.Entry[T]
	visitJob := func(due queue.Instant, job *queue.Job) {
		e = queue.Entry[T]{Task: *layout.Task[T](job), Job: job, At: due}
		visit(&e)
	}
	// One reading serves all, so that equal times stay equal.
	wall, now := q.clock.ReadWall()
	q.walking = true
	defer func() { q.walking, q.movedInWalk = false, nil }()
	q.wall.Walk(func(timer *queue.Entry[time.Time]) { visitJob(after(now, timer.Task.Sub(wall)), timer.Job) }, pause)
	q.wheel.walk(visitJob, pause)
	for _, job := range q.movedInWalk {
		if job.Node != nil && job.Index&onWall == 0 {
			k, i := position(job)
			visitJob(k.due[i], job)
		}
	}
}

// Delay returns the time until a timer is due, or 0 if it is not queued. The intake must have been collected.
func (q *Queue[T]) Delay(job *queue.Job) time.Duration {
	var due, now queue.Instant
	switch {
	case job.Node == nil:
		return 0
	case job.Index&onWall != 0:
		due, now = q.instantOf(PlanOf(job).wall)
	default:
		k, i := position(job)
		due, now = k.due[i], q.clock.Read()
	}
	return time.Duration(max(due, now) - now)
}

// Close returns a test for the timers that the terms rule out.
func (q *Queue[T]) Close(terms queue.Closing) (func(*queue.Entry[T]) bool, bool) {
	q.closing = &terms
	if terms.Now {
		return nil, false
	}
	now := q.clock.Refresh()
	lastSeries, lastDelayed := max(terms.Until, now), max(terms.Until, now)
	if !terms.KeepDelayed {
		lastDelayed = now
	}
	// The second result spares the usual Close a look at every timer.
	return func(e *queue.Entry[T]) bool {
		if e.Job.Origin.Kind == cell.Series {
			return !terms.KeepSeries || e.At > lastSeries
		}
		return e.At > lastDelayed
	}, lastDelayed != queue.Never || !terms.KeepSeries && q.series > 0
}
