package core

import (
	"context"
	"fmt"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/ctl"
)

// Shutdown refuses new tasks and lets the queued ones run.
func (x *Executor[T, R]) Shutdown() {
	x.lock()
	if x.running() {
		x.beginShutdown()
	}
	x.unlock()
}

// beginShutdown refuses new tasks from this instant.
func (x *Executor[T, R]) beginShutdown() {
	x.revoke()
	first := x.ctl.Advance(ctl.Shutdown)
	x.dropUnwantedTimers() // before the hook, which may wait for them
	if hook := x.settings.OnShutdown; first && hook != nil {
		x.later(func() { x.runHook(x.ctx, "OnShutdown", hook) })
	}
}

// ShutdownNow also cancels running tasks' contexts, and hands back the queued tasks.
func (x *Executor[T, R]) ShutdownNow() []T {
	x.survey()
	x.lock()
	defer x.unlock()
	return x.stop()
}

func (x *Executor[T, R]) stop() []T {
	x.freeze()
	x.ctl.Advance(ctl.Stop)
	x.cancel(executor.ErrShutdown)
	return x.drop(x.extract(everything), &x.counts.Returned, executor.ErrShutdown)
}

// Close shuts the pool down and waits for it to terminate.
func (x *Executor[T, R]) Close() error {
	x.Shutdown()
	return x.AwaitTermination(context.Background())
}

// Drain shuts the pool down, waits until ctx ends, and then stops it.
func (x *Executor[T, R]) Drain(ctx context.Context) ([]T, error) {
	if ctx == nil {
		return nil, cell.ErrNilContext
	}
	by := Never
	if deadline, ok := ctx.Deadline(); ok {
		left := time.Until(deadline)
		by = x.clock.read().add(left)
	}
	x.lock()
	x.draining++
	x.drainBy = min(x.drainBy, by)
	x.beginShutdown()
	x.unlock()

	expired := x.AwaitTermination(ctx) != nil

	x.survey()
	x.lock()
	var unrun []T
	if expired {
		unrun = x.stop()
	}
	cutShort, active := len(unrun), x.busy-x.tombstones
	unrun = append(unrun, x.handedBack...)
	x.draining, x.handedBack = x.draining-1, nil
	x.unlock()
	if cutShort == 0 && active == 0 {
		return unrun, nil
	}
	return unrun, fmt.Errorf("executor: drain cut short with %d unrun and %d still running: %w", len(unrun), active, ended(ctx))
}
