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
	// With the value before it, the job's state is that of a cell for V too.
	call := &struct {
		value V                                      // reached through cell.Of
		timer Timer[func(context.Context), struct{}] // in case the pool is scheduled
		// Set by the first run of the task, which alone may write the result.
		begun atomic.Bool
	}{}
	job := call.timer.init(ctx, &x.forCall, func(ctx context.Context) {
		// A program can run the task again, once a hook or ShutdownNow has given it out.
		state := call.timer.State()
		owned := state.Phase() == cell.Running && !call.begun.Swap(true)
		value, err := f(ctx)
		if !owned {
			return
		}
		if cell.Of[V](state).Set(value); err != nil {
			state.Note(err)
		}
	})
	if err := x.submit(job, ByPolicy); err != nil {
		return nil, err
	}
	x.note(job)
	return (*executor.Future[V])(cell.Of[V](job.State())), nil
}
