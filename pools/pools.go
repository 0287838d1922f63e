// Package pools has ready-made executors whose tasks are functions. For typed
// tasks, which are faster and allocate nothing, generate a pool with poolgen.
package pools

import (
	"context"
	"errors"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/core"
)

// Task is what the ready-made pools run.
type Task = func(context.Context)

func run(ctx context.Context, task Task) { task(ctx) }

// Pool is any of this package's pools.
type Pool interface {
	executor() *core.Executor[Task, struct{}]
}

func (p *FixedPool) executor() *core.Executor[Task, struct{}]     { return &p.x }
func (p *CachedPool) executor() *core.Executor[Task, struct{}]    { return &p.x }
func (p *SinglePool) executor() *core.Executor[Task, struct{}]    { return &p.x }
func (p *ScheduledPool) executor() *core.Executor[Task, struct{}] { return &p.x }
func (p *ElasticPool) executor() *core.Executor[Task, struct{}]   { return &p.x }

var errNilPool = errors.New("pools: nil pool")

// Call is Submit for a function with a result and an error, on any of the pools.
func Call[R any](ctx context.Context, p Pool, f func(context.Context) (R, error)) (*executor.Future[R], error) {
	if p == nil {
		return nil, errNilPool
	}
	return core.Call(ctx, p.executor(), f)
}
