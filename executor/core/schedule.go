package core

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/executor/queue/timers"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/guard"
	"github.com/poolgen/poolgen/internal/layout"
)

// This file is the calls that only a scheduled pool has. It is the one place in the core that knows its queue.

var errNilSchedule = errors.New("executor: nil schedule")

func (x *Executor[T, R]) timers() *timers.Queue[T] { return x.queue.(*timers.Queue[T]) }

// Schedule runs a task once, after a delay.
func (x *Executor[T, R]) Schedule(delay time.Duration, task T) (*executor.Timer[R], error) {
	if x.isNil(task) {
		return nil, executor.ErrNilTask
	}
	due, job := x.Clock().Read().Add(delay), layout.NewJobWithTask[T, R]()
	job.Origin, job.Parent = &x.origins[cell.Timer], context.Background()
	timer := layout.Timer[R](job)
	if delay > 0 && x.timers().OfferDelayed(task, job, due) {
		return timer, nil
	}
	return x.admitTimer(timer, &queue.Entry[T]{Task: task, Job: job, At: due, Delayed: delay > 0})
}

// ScheduleAt runs a task once, when the wall clock shows at.
func (x *Executor[T, R]) ScheduleAt(at time.Time, task T) (*executor.Timer[R], error) {
	wall, now := x.Clock().ReadWall()
	if !at.Round(0).After(wall) {
		return x.Schedule(0, task)
	}
	plan := new(timers.Plan)
	plan.RunAtWall(at)
	return x.schedulePlan(plan, now, task)
}

// ScheduleAtFixedRate starts a task at first, first+period, and so on.
func (x *Executor[T, R]) ScheduleAtFixedRate(first, period time.Duration, task T) (*executor.Timer[R], error) {
	return x.scheduleEvery(first, &timers.Plan{Repeat: timers.AtFixedRate, Period: period}, task)
}

// ScheduleWithFixedDelay starts a task at first, and then delay after each run ends.
func (x *Executor[T, R]) ScheduleWithFixedDelay(first, delay time.Duration, task T) (*executor.Timer[R], error) {
	return x.scheduleEvery(first, &timers.Plan{Repeat: timers.WithFixedDelay, Period: delay}, task)
}

// ScheduleOn starts a task at each time that the schedule gives.
func (x *Executor[T, R]) ScheduleOn(schedule executor.Schedule, task T) (*executor.Timer[R], error) {
	if schedule == nil {
		return nil, errNilSchedule
	}
	plan := &timers.Plan{Repeat: timers.OnSchedule, Schedule: schedule}
	wall, now := x.Clock().ReadWall()
	var err error
	askSchedule(plan, wall, func(failure error) { err = failure })
	if err != nil {
		return nil, err
	}
	return x.schedulePlan(plan, now, task)
}

func (x *Executor[T, R]) scheduleEvery(first time.Duration, plan *timers.Plan, task T) (*executor.Timer[R], error) {
	if plan.Period <= 0 {
		return nil, fmt.Errorf("executor: the period is %v; it must be above 0", plan.Period)
	}
	due := x.Clock().Read().Add(first)
	plan.RunAt(due)
	return x.schedulePlan(plan, due, task)
}

func (x *Executor[T, R]) schedulePlan(plan *timers.Plan, due queue.Instant, task T) (*executor.Timer[R], error) {
	if x.isNil(task) {
		return nil, executor.ErrNilTask
	}
	plan.Origin = cell.Origin{Kind: cell.Timer, Home: &x.home, Plan: plan}
	if plan.Repeats() {
		plan.Origin.Kind = cell.Series
	}
	job := layout.NewJobWithTask[T, R]()
	job.Origin, job.Parent = &plan.Origin, context.Background()
	return x.admitTimer(layout.Timer[R](job), &queue.Entry[T]{Task: task, Job: job, At: due, Delayed: true})
}

// admitTimer submits a new timer that does not go by the intake.
func (x *Executor[T, R]) admitTimer(timer *executor.Timer[R], e *queue.Entry[T]) (*executor.Timer[R], error) {
	e.Job.File()
	err := x.admit(context.Background(), e, ByPolicy)
	if err != nil {
		return nil, err
	}
	return timer, nil
}

// askSchedule has a plan wait for the time that its schedule gives after another, or calls failed.
func askSchedule(plan *timers.Plan, after time.Time, failed func(error)) {
	guard.Call(func() {
		next := plan.Schedule.Next(after).Round(0)
		switch {
		case next.IsZero():
			failed(fmt.Errorf("executor: the schedule has no time after %v", after))
		case !next.After(after):
			failed(fmt.Errorf("executor: the schedule does not advance: after %v it gave %v", after, next))
		default:
			plan.RunAtWall(next)
		}
	}, failed)
}

func (x *Executor[T, R]) noteStart(series *cell.Job) { timers.PlanOf(series).NoteStart(x.Clock()) }

// planNextRun works out, with no lock held, when a series that has just run will run next.
func (x *Executor[T, R]) planNextRun(ctx context.Context, e *queue.Entry[T], failure error) {
	plan, config := timers.PlanOf(e.Job), x.config.Load()
	switch {
	case failure != nil && config.StopOnError:
		plan.Fail(failure)
	case plan.Repeat != timers.OnSchedule:
		plan.PlanNext(x.Clock(), config.CatchUp)
	default:
		var err error
		defer func() { // the schedule may call runtime.Goexit
			if err != nil {
				plan.Fail(err)
				x.report(ctx, e.Task, err)
			}
		}()
		askSchedule(plan, plan.AskAfter(config.CatchUp), func(failure error) { err = failure })
	}
}

// StopTimer prevents a timer's next run, and all later ones.
func (f *futures[T, R]) StopTimer(job *cell.Job) bool {
	x := f.executor()
	if x.timers().CancelOffered(job) {
		job.NotifyWaiters()
		return true
	}
	x.sched.Lock()
	stopped := x.withdrawLocked(job, cell.Outcome{Phase: cell.Canceled}) || x.timers().StopSeries(job)
	x.sched.Unlock()
	return stopped
}

func (x *Executor[T, R]) delay(job *cell.Job) time.Duration {
	x.sched.Lock()
	defer x.sched.Unlock()
	x.sched.RevokeSubmits() // the timer may be in the intake
	return x.timers().Delay(job)
}

func (x *Executor[T, R]) reschedule(job *cell.Job, d time.Duration) bool {
	x.sched.Lock()
	defer x.sched.Unlock()
	x.sched.RevokeSubmits() // the timer may be in the intake
	var e queue.Entry[T]
	moved := x.timers().Reschedule(job, x.Clock().Refresh().Add(d), &e)
	if e.Job != nil {
		x.dropIfUnwanted(&e)
	}
	return moved
}
