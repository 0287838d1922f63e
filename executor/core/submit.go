package core

import (
	"context"
	"fmt"
	"reflect"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/guard"
	"github.com/poolgen/poolgen/internal/layout"
	"github.com/poolgen/poolgen/internal/taskctx"
)

func (x *Executor[T, R]) isNil(task T) bool { return x.parts.IsNil != nil && x.parts.IsNil(task) }

// checkCall refuses what is not a task, before it can reach a policy or a counter.
func checkCall(ctx context.Context, isNil bool) error {
	if ctx == nil {
		return cell.ErrNilContext
	}
	if isNil {
		return executor.ErrNilTask
	}
	return nil
}

func (x *Executor[T, R]) checkAll(ctx context.Context, tasks []T) error {
	if ctx == nil {
		return cell.ErrNilContext
	}
	if x.parts.IsNil != nil {
		for i, task := range tasks {
			if x.parts.IsNil(task) {
				return fmt.Errorf("%w at index %d", executor.ErrNilTask, i)
			}
		}
	}
	return nil
}

// Execute submits a task that has neither context nor future, and is not nil.
func (x *Executor[T, R]) Execute(task T, mode Mode) error {
	if x.sched.HasOffers() && x.tryHandOver(nil, task) {
		return nil
	}
	return x.admit(context.Background(), &queue.Entry[T]{Task: task}, mode)
}

// ExecuteContext submits a task whose handler gets ctx's values.
func (x *Executor[T, R]) ExecuteContext(ctx context.Context, task T) error {
	err := checkCall(ctx, x.isNil(task))
	if err != nil {
		return err
	}
	values := x.sharedValues(ctx)
	if x.mayOffer() && x.leaser.Offer(task, values, 0) {
		return nil
	}
	err = x.admit(ctx, &queue.Entry[T]{Task: task, Job: values}, ByPolicy)
	if err != nil {
		x.forgetValues(values)
	}
	return err
}

// ExecuteAll submits tasks in order, waiting for room, and returns how many were taken.
func (x *Executor[T, R]) ExecuteAll(ctx context.Context, tasks []T) (n int, err error) {
	err = x.checkAll(ctx, tasks)
	if err != nil {
		return 0, err
	}
	values := x.newValues(cell.ValuesOf(ctx))
	for n < len(tasks) {
		taken := 0
		if x.mayOffer() {
			taken = x.leaser.OfferAll(tasks[n:], values)
		}
		if taken == 0 {
			taken, err = 1, x.admit(ctx, &queue.Entry[T]{Task: tasks[n], Job: values}, waiting)
		}
		if err != nil {
			return n, err
		}
		n += taken
	}
	return n, nil
}

// newValues returns a job that brings a context's values to any number of handlers, or nil for a nil context.
func (x *Executor[T, R]) newValues(ctx context.Context) *cell.Job {
	if ctx == nil {
		return nil
	}
	return &cell.Job{Origin: &x.origins[cell.Values], Parent: ctx}
}

// sharedValues spares a run of calls with one context an allocation each. Whoever
// has done with the task must call forgetValues, or the pool would keep the context.
func (x *Executor[T, R]) sharedValues(ctx context.Context) *cell.Job {
	ctx = cell.ValuesOf(ctx)
	last := x.lastValues.Load()
	if last != nil && last.Parent == ctx {
		return last
	}
	values := x.newValues(ctx)
	if values != nil && reflect.TypeOf(ctx).Kind() == reflect.Pointer { // comparing any other could panic
		x.lastValues.Store(values)
	}
	return values
}

func (x *Executor[T, R]) forgetValues(values *cell.Job) {
	if values != nil && x.lastValues.Load() == values {
		x.lastValues.CompareAndSwap(values, nil)
	}
}

// Submit submits a task that ctx governs, and returns its future.
func (x *Executor[T, R]) Submit(ctx context.Context, task T) (*executor.Future[R], error) {
	err := checkCall(ctx, x.isNil(task))
	if err != nil {
		return nil, err
	}
	job := newJob[R](x, &x.origins[cell.Submitted])
	future := layout.Future[R](job)
	err = x.submit(ctx, job, task)
	if err != nil {
		return nil, err
	}
	return future, nil
}

// submit admits a new job of the kind Submitted.
func (x *Executor[T, R]) submit(ctx context.Context, job *cell.Job, task T) error {
	if ctx != context.Background() {
		return x.submitWatched(ctx, job, task)
	}
	job.Parent = ctx
	if x.sched.HasOffers() && x.tryHandOver(job, task) || x.tryOffer(job, task) {
		return nil
	}
	return x.admit(ctx, &queue.Entry[T]{Task: task, Job: job}, ByPolicy)
}

// submitWatched is submit for a context that may end, or come from a task.
func (x *Executor[T, R]) submitWatched(ctx context.Context, job *cell.Job, task T) (err error) {
	if ctx.Err() != nil {
		return canceledBy(ctx)
	}
	deadline := x.deadlineOf(ctx)
	if job.Adopt(ctx) {
		err = guard.ErrGoexit // unless OnReject, Spawn and the order function return
		defer func() {
			if err != nil && !job.Started() {
				job.ReleaseParent()
			}
		}()
	}
	switch {
	case x.sched.HasOffers() && x.tryHandOver(job, task):
		if deadline != 0 {
			x.noteUnjudged()
		}
		return nil
	case deadline == 0 && x.tryOffer(job, task):
		err = nil
	case deadline == 0:
		err = x.admit(ctx, &queue.Entry[T]{Task: task, Job: job}, ByPolicy)
	default:
		e := queue.Entry[T]{Task: task, Job: job}
		x.prepare(&e)
		err = x.admitWithLock(ctx, &e, ByPolicy, deadline)
	}
	if err == nil {
		x.sched.Watch(job)
	}
	return err
}

// admitJob admits a tracked job, unless ctx has ended. Ctx must end when the job's parent does.
func (x *Executor[T, R]) admitJob(ctx context.Context, job *cell.Job, task T, mode Mode) error {
	if ctx.Err() != nil {
		return canceledBy(ctx)
	}
	if x.tryOffer(job, task) {
		return nil
	}
	err := x.admit(ctx, &queue.Entry[T]{Task: task, Job: job}, mode)
	if err != nil && mode == waiting && ctx.Err() != nil { // a batch is canceled, not refused
		return canceledBy(ctx)
	}
	return err
}

func (x *Executor[T, R]) tryOffer(job *cell.Job, task T) bool {
	return x.mayOffer() && x.leaser.Offer(task, job, 0)
}

// mayOffer reports whether a task can go straight to the queue's lease, with nothing to prepare.
func (x *Executor[T, R]) mayOffer() bool { return x.leaser != nil && !x.Timed() }

func canceledBy(ctx context.Context) error { return taskctx.Because(ctx, executor.ErrCanceled) }

// Do runs a task within the pool's limits, and returns its result.
func (x *Executor[T, R]) Do(ctx context.Context, task T) (none R, err error) {
	err = checkCall(ctx, x.isNil(task))
	if err != nil {
		return none, err
	}
	job := newJob[R](x, &x.origins[cell.Called])
	err = x.call(ctx, job, task)
	if err != nil {
		return none, err
	}
	return layout.Cell[R](job).Result()
}

// call runs a new job of the kind Called. If it returns nil, the job has ended and no handler is running for it.
func (x *Executor[T, R]) call(ctx context.Context, job *cell.Job, task T) error {
	if ctx.Err() != nil {
		return canceledBy(ctx)
	}
	job.Parent = x.home.CallerOf(ctx)
	w, found := x.offered.Get().(*Worker[T, R])
	if !found || !w.record.TryBorrow() {
		return x.callWithLock(ctx, job, task)
	}
	w.Task, w.Job = task, job
	if x.needsTime() {
		x.prepare(&w.Entry)
	}
	w.runBorrowed()
	return nil
}

func (x *Executor[T, R]) callWithLock(ctx context.Context, job *cell.Job, task T) error {
	e := queue.Entry[T]{Task: task, Job: job}
	x.prepare(&e)
	w, err := x.borrowOrAdmit(ctx, &e)
	if w != nil {
		w.Entry = e
		w.runBorrowed() // which may leave it queued for another attempt
	}
	if err == nil && !job.Phase().Final() && !job.Wait(ctx.Done()) {
		job.Expire()
		job.Wait(nil) // a handler that has started may be using the caller's memory
	}
	return err
}

// borrowOrAdmit returns a worker in whose place the caller must run the task, or else submits it.
func (x *Executor[T, R]) borrowOrAdmit(ctx context.Context, e *queue.Entry[T]) (*Worker[T, R], error) {
	if x.ticketer != nil {
		err := x.issueTicket(e)
		if err != nil {
			return nil, err
		}
		defer x.releaseTicket(e.Ticket)
	}
	deadline := x.deadlineOf(ctx)
	x.sched.LockBusy()
	w := x.borrow(e)
	if w == nil && deadline == 0 && x.sched.WouldBeginQueue() {
		// A place may be held only because Go has preempted its borrower, who would soon give it back.
		x.sched.Unlock()
		x.sched.Yield()
		if ctx.Err() != nil {
			return nil, canceledBy(ctx)
		}
		x.sched.LockBusy()
		w = x.borrow(e)
	}
	if w == nil {
		return nil, x.admitLocked(ctx, e, ByPolicy, deadline)
	}
	x.sched.Unlock()
	return w, nil
}
