package harness

import (
	"context"
	"errors"
	"slices"
)

// Way is one way to submit a task under a context that can cancel it.
type Way struct {
	Name string
	// Run submits the task, and waits for its outcome or for the call to be cut short.
	Run func(context.Context, Pool, *Task) error
}

// Ways is every way in that passes the submitter's cancellation on to the task, and
// waits its turn. Fork does not wait its turn, so it is not among them.
var Ways = []Way{
	{"Submit", func(ctx context.Context, p Pool, task *Task) error {
		future, err := p.Submit(ctx, task)
		if err != nil {
			return err
		}
		return errorOf(future)
	}},
	{"InvokeAll", func(ctx context.Context, p Pool, task *Task) error {
		futures, err := p.InvokeAll(ctx, []*Task{task})
		return errors.Join(err, errors.Join(convert(futures, errorOf)...))
	}},
	{"InvokeAny", func(ctx context.Context, p Pool, task *Task) error {
		_, err := p.InvokeAny(ctx, []*Task{task})
		return err
	}},
	{"Map", func(ctx context.Context, p Pool, task *Task) error {
		return errors.Join(errorsOf(p.Map(ctx, slices.Values([]*Task{task})))...)
	}},
	{"Group", func(ctx context.Context, p Pool, task *Task) error {
		g := p.Group(ctx)
		return errors.Join(g.Go(task), g.Wait())
	}},
	{"Do", func(ctx context.Context, p Pool, task *Task) error {
		_, err := p.Do(ctx, task)
		return err
	}},
	{"MapUnordered", func(ctx context.Context, p Pool, task *Task) error {
		return errors.Join(errorsOf(p.MapUnordered(ctx, slices.Values([]*Task{task})))...)
	}},
	{"Pipe", func(ctx context.Context, p Pool, task *Task) error {
		return errors.Join(errorsOf(p.Pipe(ctx, withoutErrors(slices.Values([]*Task{task}))))...)
	}},
}

// errorOf waits for a future.
func errorOf(future Future) error {
	_, err := future.Get(background)
	return err
}

// begin runs a task on the pool made last, and returns where the outcome will be.
func (e *env) begin(ctx context.Context, way Way, task *Task) <-chan error {
	p := e.Pool
	return async(func() error { return way.Run(ctx, p, task) })
}
