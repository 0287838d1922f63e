package harness

import (
	"context"
	"runtime"
	"time"

	"github.com/poolgen/poolgen/executor"
)

var configRows = []row{
	// The state shares a word with the count, and each survives the other's changes.
	// The word's extremes are checked exhaustively in internal/ctl.
	{"CTL-1", func(e *env) {
		var last executor.Stats
		e.roomy(1, func(c *Config) { c.OnTerminated = func() { last = e.Stats() } })
		e.Equal(executor.Running, e.State())
		gate := make(chan struct{})
		e.execute(e.doing(func() { <-gate }))
		for i, step := range []func(){func() {}, e.Shutdown, func() { e.ShutdownNow() }} {
			step()
			e.Equal(executor.State(i), e.State())
			e.Equal(1, e.Stats().Workers)
		}
		close(gate)
		e.terminates()
		e.Equal(executor.Tidying, last.State)
		e.Zero(last.Workers)
	}},
	{"CTL-2", func(e *env) {
		n := e.upTo(3)
		e.roomy(n)
		e.execute(times(n, func() *Task { return e.doing(func() { <-e.over }) })...)
		e.Shutdown()
		e.ShutdownNow()
		e.census(n, n, 0)
		e.Shutdown()
		e.Equal(executor.Stop, e.State())
	}},
	// Limits are exact under contention.
	{"CTL-3", func(e *env) {
		shape := map[Kind][3]int{Fixed: {4, 4, 3}, Scheduled: {4, 4, 3}, Single: {1, 1, 6}, Cached: {0, 7, 0}, Elastic: {2, 4, 3}, Eager: {2, 4, 3}}[e.v.Kind]
		e.pool(shape[0], shape[1], shape[2])
		e.Equal(7, e.accepted(tasksOf(times(50, e.blocker))))
		e.census(shape[1], shape[1], shape[2])
		e.Equal(shape[1], e.Stats().Largest)
	}},

	{"CFG-1", func(e *env) {
		refused := func(err error) {
			var fault *executor.ConfigError
			e.ErrorAs(err, &fault)
		}
		refused(e.try(1, 1, 1, keepAlive(-1)))
		refused(e.try(1, 1, 1, func(c *Config) { c.WhenFull = 99 }))
		if !e.is(Cached) {
			refused(e.try(1, 1, -1))
		}
		if !e.is(Single) {
			refused(e.try(-1, -1, 1))
			refused(e.try(maxWorkers+1, maxWorkers+1, 1))
			e.NoError(e.try(maxWorkers, maxWorkers, 1))
			e.yields(e.submit(e.quick()), e.tasks[0])
		}
		if !e.is(Single, Scheduled) {
			refused(e.try(0, 0, 1))
		}
		if e.is(Elastic, Eager) {
			refused(e.try(-1, 1, 1))
			refused(e.try(2, 1, 1))
		}
	}},
	// A nil task or context is an error that no policy sees.
	{"CFG-2", func(e *env) {
		e.roomy(1, func(c *Config) {
			c.OnReject = func(context.Context, *Task, error) error { e.note("rejected"); return nil }
		})
		var noContext context.Context
		for ctx, batch := range map[*context.Context][]*Task{&background: {e.quick(), nil}, &noContext: {e.quick(), e.quick()}} {
			_, submit := e.Submit(*ctx, batch[1])
			n, executeAll := e.ExecuteAll(*ctx, batch)
			_, invokeAll := e.InvokeAll(*ctx, batch)
			_, invokeAny := e.InvokeAny(*ctx, batch)
			g := e.Group(*ctx)
			for _, err := range []error{e.ExecuteContext(*ctx, batch[1]), submit, executeAll, invokeAll, invokeAny, g.Go(batch[1]), g.Wait()} {
				e.ErrorContains(err, "nil")
			}
			e.Zero(n)
		}
		e.ErrorIs(e.Execute(nil), executor.ErrNilTask)
		e.ErrorIs(e.TryExecute(nil), executor.ErrNilTask)
		_, drain := e.Drain(noContext)
		for _, err := range []error{drain, e.WaitIdle(noContext), e.AwaitTermination(noContext), e.Reconfigure(nil)} {
			e.ErrorContains(err, "nil")
		}
		e.Empty(e.noted())
		e.Equal(executor.Stats{}, withoutLimits(e.Stats()))
	}},
	{"CFG-3", func(e *env) {
		e.tight(keepAlive(7 * ms))
		e.Equal(executor.Stats{State: executor.Running}, withoutLimits(e.Stats()))
		want := Config{Core: 1, Max: 1, Queue: 1, KeepAlive: 7 * ms, WhenFull: executor.Abort, RunDelayedAfterShutdown: e.is(Scheduled)}
		if e.is(Cached) {
			want.Core, want.Queue = 0, 0
		}
		e.Equal(want.withDefaults(e.Config()), e.Config())
	}},
	{"CFG-4", func(e *env) {
		e.pool(2, 2, unbounded, keepAlive(ms))
		blockers := e.block(100)
		e.census(2, 2, 98)
		release(blockers...)
		pass(time.Hour)
		e.census(2, 0, 0)
	}},
	{"CFG-5", func(e *env) {
		e.pool(0, maxWorkers, 0, keepAlive(time.Minute))
		blockers := e.block(20)
		e.census(20, 20, 0)
		release(blockers...)
		e.execute(e.quick())
		pass(time.Minute - 1)
		e.census(20, 0, 0)
		pass(1)
		e.census(0, 0, 0)
	}},
	// One worker keeps submission order across a panic and a Goexit.
	{"CFG-6", func(e *env) {
		e.pool(1, 1, unbounded)
		tasks := times(100, e.quick)
		tasks[30], tasks[60] = e.panicking(), e.doing(runtime.Goexit)
		for _, task := range tasks {
			e.NoError(e.Execute(task))
		}
		e.Equal(ids(tasks...), e.started())
		e.Equal(1, e.Stats().Largest)
		if e.is(Single) {
			e.reconfigure(sizes(2, 2))
			e.block(2)
			e.census(1, 1, 1)
		}
	}},
	{"CFG-7", func(e *env) {
		e.only(Elastic, Eager)
		e.Equal(e.is(Elastic), e.try(2, 4, unbounded) != nil)
		e.NoError(e.try(0, 1, unbounded))
	}},
	// A policy that would break the kind's promise is refused.
	{"CFG-8", func(e *env) {
		for policy := range executor.DiscardOldest + 1 {
			e.Equal(e.allows(policy), e.try(1, 1, 1, func(c *Config) { c.WhenFull = policy }) == nil, policy)
		}
	}},
}
