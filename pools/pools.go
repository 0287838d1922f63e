// Package pools has ready-made executors whose tasks are functions. Its functions give those
// tasks results and errors. For tasks of one type, which are faster and allocate nothing,
// see package typed, or generate a pool with poolgen.
package pools

import (
	"context"
	"errors"
	"iter"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/core"
)

// Task is what the ready-made pools run.
type Task = func(context.Context)

func run(ctx context.Context, task Task) { task(ctx) }

// Pool is any of this package's pools. For an interface that a fake can implement, see [executor.Executor].
type Pool interface {
	executor.Executor[Task, struct{}]
	executor.Managed

	TryExecute(task Task) error
	ExecuteAll(ctx context.Context, tasks []Task) (int, error)
	Group(ctx context.Context) *executor.Group[Task]
	Fork(ctx context.Context) *executor.Group[Task]
	Remove(match func(Task) bool) []Task
	ShutdownNow() []Task
	Drain(ctx context.Context) ([]Task, error)

	// core returns nil for a nil pointer.
	core() *core.Closures
}

func (p *FixedPool) core() *core.Closures {
	return ifNotNil(p, func() *core.Closures { return &p.x })
}

func (p *CachedPool) core() *core.Closures {
	return ifNotNil(p, func() *core.Closures { return &p.x })
}

func (p *SinglePool) core() *core.Closures {
	return ifNotNil(p, func() *core.Closures { return &p.x })
}

func (p *ScheduledPool) core() *core.Closures {
	return ifNotNil(p, func() *core.Closures { return &p.x })
}

func (p *ElasticPool) core() *core.Closures {
	return ifNotNil(p, func() *core.Closures { return &p.x })
}

func ifNotNil[P any](p *P, get func() *core.Closures) *core.Closures {
	if p == nil {
		return nil
	}
	return get()
}

var errNilPool = errors.New("pools: nil pool")

func isNil(p Pool) bool { return p == nil || p.core() == nil }

// Do runs f within the pool's limits and returns its result, as the pool's own Do would.
// While the pool has a place free, f runs on the calling goroutine.
func Do[R any](ctx context.Context, p Pool, f func(context.Context) (R, error)) (none R, err error) {
	if isNil(p) {
		return none, errNilPool
	}
	return core.Do(ctx, p.core(), f)
}

// Call is Submit for a function with a result and an error.
func Call[R any](ctx context.Context, p Pool, f func(context.Context) (R, error)) (*executor.Future[R], error) {
	if isNil(p) {
		return nil, errNilPool
	}
	return core.Call(ctx, p.core(), f)
}

// NewGroup is the pool's Group for functions that return an error. The first error cancels the rest.
func NewGroup(ctx context.Context, p Pool) *executor.Group[func(context.Context) error] {
	return newGroup(ctx, p, false)
}

// Fork is NewGroup for a task that waits on its own pool. The group's Go never blocks, and its
// Wait runs the group's unstarted tasks, so forks can be nested to any depth on any number of workers.
func Fork(ctx context.Context, p Pool) *executor.Group[func(context.Context) error] {
	return newGroup(ctx, p, true)
}

func newGroup(ctx context.Context, p Pool, forks bool) *executor.Group[func(context.Context) error] {
	if isNil(p) {
		return core.FailedGroup[func(context.Context) error](errNilPool)
	}
	return core.ErrorGroup(ctx, p.core(), forks)
}

// Map calls f on the pool for each input, and yields the results in input order, as the pool's own Map would.
func Map[T, R any](ctx context.Context, p Pool, inputs iter.Seq[T], f func(context.Context, T) (R, error)) iter.Seq2[R, error] {
	if isNil(p) {
		return func(yield func(R, error) bool) {
			var none R
			yield(none, errNilPool)
		}
	}
	return core.Map(ctx, p.core(), inputs, f)
}
