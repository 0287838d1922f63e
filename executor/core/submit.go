package core

import (
	"context"
	"fmt"
	"reflect"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/cell"
)

func (x *Executor[T, R]) isNil(task T) bool { return x.parts.IsNil != nil && x.parts.IsNil(task) }

// check refuses what is not a task, before it can reach a policy or a counter.
func (x *Executor[T, R]) check(ctx context.Context, task T) error {
	if ctx == nil {
		return cell.ErrNilContext
	}
	if x.isNil(task) {
		return executor.ErrNilTask
	}
	return nil
}

// Execute is the locked path of a submit that has neither context nor future.
func (x *Executor[T, R]) Execute(task T, mode Mode) error {
	return x.admit(context.Background(), Entry[T, R]{Task: task}, mode, anyRoom)
}

// ExecuteContext submits a task whose handler gets ctx's values.
func (x *Executor[T, R]) ExecuteContext(ctx context.Context, task T) error {
	if err := x.check(ctx, task); err != nil {
		return err
	}
	var err error
	if carrier := x.sharedCarrier(ctx); x.lockFree == nil || !x.lockFree.Offer(task, carrier) {
		err = x.admit(ctx, Entry[T, R]{task, carrier}, ByPolicy, anyRoom)
	}
	if err != nil || !x.running() { // no worker may be left to forget it
		x.forgetCarrier()
	}
	return err
}

// ExecuteAll submits tasks in order, waiting for room, and returns how many were taken.
func (x *Executor[T, R]) ExecuteAll(ctx context.Context, tasks []T) (n int, err error) {
	if err := x.checkAll(ctx, tasks); err != nil {
		return 0, err
	}
	carrier := x.carrier(ctx)
	for n < len(tasks) {
		if x.lockFree != nil {
			if taken := x.lockFree.OfferAll(tasks[n:], carrier); taken > 0 {
				n += taken
				continue
			}
		}
		if err := x.admit(ctx, Entry[T, R]{tasks[n], carrier}, Waiting, anyRoom); err != nil {
			return n, err
		}
		n++
	}
	return n, nil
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

// carrier returns a job that only brings ctx's values to a handler, or nil if there are none.
func (x *Executor[T, R]) carrier(ctx context.Context) *Job[T, R] {
	if ctx == context.Background() || ctx == context.TODO() {
		return nil
	}
	return new(Job[T, R]).init(ctx, &x.forValues, *new(T))
}

// sharedCarrier spares a run of calls with one context an allocation each.
func (x *Executor[T, R]) sharedCarrier(ctx context.Context) *Job[T, R] {
	if last := x.lastCarrier.Load(); last != nil && last.parent == ctx {
		return last
	}
	carrier := x.carrier(ctx)
	if carrier != nil && reflect.TypeOf(ctx).Kind() == reflect.Pointer { // comparing any other could panic
		x.lastCarrier.Store(carrier)
	}
	return carrier
}

// forgetCarrier is called by each worker that goes idle, so that an idle pool keeps no submitter's context.
func (x *Executor[T, R]) forgetCarrier() {
	if x.lastCarrier.Load() != nil {
		x.lastCarrier.Store(nil)
	}
}

// Submit submits a task that ctx governs, and returns its future.
func (x *Executor[T, R]) Submit(ctx context.Context, task T) (*executor.Future[R], error) {
	if err := x.check(ctx, task); err != nil {
		return nil, err
	}
	job := x.newJob(ctx, &x.forSubmit, task)
	if err := x.submit(job, ByPolicy); err != nil {
		return nil, err
	}
	x.note(job)
	return job.future(), nil
}

// submit admits a tracked job whose parent has not ended.
func (x *Executor[T, R]) submit(job *Job[T, R], mode Mode) error {
	if job.parent.Err() != nil {
		return canceledBy(job.parent)
	}
	if x.lockFree != nil && (x.lockFree.Offer(job.task, job) || x.mail(job)) {
		return nil
	}
	err := x.admit(job.parent, Entry[T, R]{job.task, job}, mode, anyRoom)
	if err != nil && mode == Waiting && job.parent.Err() != nil { // a batch is canceled, not refused
		return canceledBy(job.parent)
	}
	return err
}
