package core

import (
	"context"
	"iter"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/layout"
)

// This file gives results and errors to the pools whose tasks are plain functions. Such a
// pool's own result is empty, so its jobs can have one of any type, which the task fills in.

// Closure is the task of a ready-made pool.
type Closure = func(context.Context)

// Closures is the Executor of a ready-made pool.
type Closures = Executor[Closure, struct{}]

// setResult gives a job the result of its task's run, if that run has claimed it. A program can
// run the task again, once a hook or ShutdownNow has given it out.
func setResult[V any](job *cell.Job, claimed bool, value V, err error) {
	if !claimed {
		return
	}
	layout.Cell[V](job).Value = value
	if err != nil {
		job.Note(err)
	}
}

func bind[V any](job *cell.Job, f func(context.Context) (V, error)) Closure {
	return func(ctx context.Context) {
		claimed := job.Claim()
		value, err := f(ctx)
		setResult(job, claimed, value, err)
	}
}

// Call is Submit for a function with a result.
func Call[V any](ctx context.Context, x *Closures, f func(context.Context) (V, error)) (*executor.Future[V], error) {
	err := checkCall(ctx, f == nil)
	if err != nil {
		return nil, err
	}
	job := newJob[V](x, &x.origins[cell.Submitted])
	future := layout.Future[V](job)
	err = x.submit(ctx, job, bind(job, f))
	if err != nil {
		return nil, err
	}
	return future, nil
}

// Do is Executor.Do for a function with a result.
func Do[V any](ctx context.Context, x *Closures, f func(context.Context) (V, error)) (none V, err error) {
	err = checkCall(ctx, f == nil)
	if err != nil {
		return none, err
	}
	job := newJob[V](x, &x.origins[cell.Called])
	err = x.call(ctx, job, bind(job, f))
	if err != nil {
		return none, err
	}
	return layout.Cell[V](job).Result()
}

// Map is Executor.Map for a function and its inputs. It uses no job twice, since a task that
// a hook has kept could otherwise write another's result.
func Map[In, V any](ctx context.Context, x *Closures, inputs iter.Seq[In], f func(context.Context, In) (V, error)) iter.Seq2[V, error] {
	if f == nil {
		inputs = nil
	}
	return runStream[V](ctx, x, inOrder, withoutErrors(inputs), func(in In, job *cell.Job) Closure {
		return func(ctx context.Context) {
			claimed := job.Claim()
			value, err := f(ctx, in)
			setResult(job, claimed, value, err)
		}
	}, false)
}

// ErrorGroup is Executor.Group for functions that return an error.
func ErrorGroup(ctx context.Context, x *Closures, forks bool) *executor.Group[func(context.Context) error] {
	g := new(errorGroup)
	g.public = g
	g.init(ctx, x, forks)
	return layout.Group(&g.public)
}

// FailedGroup returns a group that refuses every task with err.
func FailedGroup[T any](err error) *executor.Group[T] {
	return layout.Group(new(cell.Group[T](failedGroup[T]{err})))
}

type failedGroup[T any] struct{ err error }

func (g failedGroup[T]) Go(T) error    { return g.err }
func (g failedGroup[T]) TryGo(T) error { return g.err }
func (g failedGroup[T]) SetLimit(int)  {}
func (g failedGroup[T]) Wait() error   { return g.err }

type errorGroup struct {
	group[Closure, struct{}]
	public cell.Group[func(context.Context) error]
}

func (g *errorGroup) Go(f func(context.Context) error) error    { return g.addFunc(f, true) }
func (g *errorGroup) TryGo(f func(context.Context) error) error { return g.addFunc(f, false) }

func (g *errorGroup) addFunc(f func(context.Context) error, isGo bool) error {
	job := g.newJob()
	if f == nil {
		return g.add(job, nil, isGo)
	}
	return g.add(job, func(ctx context.Context) {
		err := f(ctx)
		if err != nil {
			job.Note(err)
		}
	}, isGo)
}
