package core

import (
	"context"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/cell"
)

// Call submits a function with a result to a pool whose tasks are plain functions.
func Call[V any](
	ctx context.Context, x *Executor[func(context.Context), struct{}], f func(context.Context) (V, error),
) (*executor.Future[V], error) {
	if ctx == nil {
		return nil, cell.ErrNilContext
	}
	if f == nil {
		return nil, executor.ErrNilTask
	}
	job := newCall[V](x.timers != nil)
	job.init(ctx, &x.forCall, func(ctx context.Context) {
		// A program can run the task again, once a hook or ShutdownNow has given it out.
		owned := job.State().Claim()
		value, err := f(ctx)
		if !owned {
			return
		}
		if cell.Of[V](job.State()).Set(value); err != nil {
			job.State().Note(err)
		}
	})
	if err := x.submit(job, ByPolicy); err != nil {
		return nil, err
	}
	x.note(job)
	return (*executor.Future[V])(cell.Of[V](job.State())), nil
}

// newCall returns a job with a value before it, so that its state is that of a cell for V too.
func newCall[V any](scheduled bool) *Job[func(context.Context), struct{}] {
	if scheduled {
		return &new(struct {
			value V
			timer Timer[func(context.Context), struct{}]
		}).timer.Job
	}
	return &new(struct {
		value V
		job   Job[func(context.Context), struct{}]
	}).job
}
