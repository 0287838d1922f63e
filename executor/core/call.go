package core

import (
	"context"
	"sync/atomic"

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
	call := &struct {
		origin origin[func(context.Context), struct{}]
		cell   cell.Cell[V]
		// Set by the first run of the task, which alone may write the result.
		begun atomic.Bool
	}{}
	call.origin.x = x
	job := x.newJob(ctx, &call.origin, nil)
	call.cell.Bind(job)
	job.task = func(ctx context.Context) {
		// A program can run the task again, once a hook or ShutdownNow has given it out.
		owned := job.state.Phase() == cell.Running && !call.begun.Swap(true)
		value, err := f(ctx)
		if owned {
			call.cell.Set(value)
			call.origin.err = err
		}
	}
	if err := x.submit(job, ByPolicy); err != nil {
		return nil, err
	}
	job.watch()
	return (*executor.Future[V])(&call.cell), nil
}
