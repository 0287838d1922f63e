//go:build explore

package scenarios

import (
	"errors"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/atomic"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/context"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/rt"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

var futureScenarios = []scenario{
	{"failure-Stats", queues, func(w *world) {
		w.pool(1, 1, 2, func(c *harness.Config) { c.OnError = func(context.Context, *harness.Task, error) {} })
		w.start(w.quick())
		a := gated(w.task(func(context.Context) error { return errTask }))
		now(w.execute(a, w.blocker()))
		sched.Race(a.gate.open, func() {
			s := w.Stats()
			expect(s.Completed-s.Failed == 1, "one task has succeeded, but: %v", s)
		})
	}},
	{"Cancel-start-completion", queues, func(w *world) {
		w.pool(1, 1, 1)
		w.enterRing()
		a, b := w.start(w.blocker()), w.start(w.quick())
		var canceled bool
		var seen error
		sched.Race(a.gate.open, func() { canceled = b.future.Cancel() }, func() { _, seen = b.future.Get(background) })
		expect(canceled == errors.Is(seen, executor.ErrCanceled), "Cancel said %v and Get %v", canceled, seen)
	}},
	{"Stop-start", queues, func(w *world) {
		w.pool(1, 1, 3)
		w.enterRing()
		a, b, d := w.start(w.blocker()), w.start(w.quick()), w.start(w.quick())
		var stopped bool
		sched.Race(a.gate.open, func() { d.future.Stop(); stopped = b.future.Stop() })
		expect(stopped == (b.Runs() == 0), "Stop said %v of a task that ran %d times", stopped, b.Runs())
	}},
	{"Cancel-ShutdownNow", queues, func(w *world) {
		w.pool(1, 1, 1)
		w.start(w.blocker())
		b, canceled := w.start(w.quick()), false
		sched.Race(w.shutdownNow, func() { canceled = b.future.Cancel() })
		expect(canceled == (b.returned == 0), "Cancel said %v of a task that was returned %d times", canceled, b.returned)
	}},
	{"Cancel-reaches-context", fixed, func(w *world) {
		w.pool(1, 1, 1)
		a := w.start(gated(w.task(func(ctx context.Context) error { rt.Await(ctx.Done(), nil); return nil })))
		sched.Race(a.gate.open, func() { a.future.Cancel() })
	}},
	{"context-start", queues, func(w *world) {
		w.pool(1, 1, 1)
		a, b := w.start(w.blocker()), w.quick()
		ctx, cancel := context.WithCancelCause(background)
		now(w.submit(ctx, b))
		sched.Race(func() { cancel(nil); a.gate.open() })
		expect(b.Runs() == 0, "a task ran after its context had ended")
	}},
	{"context-submit", queues, func(w *world) {
		w.pool(1, 1, 1)
		w.start(w.blocker())
		ctx, cancel := context.WithCancelCause(background)
		sched.Race(w.submit(ctx, w.quick()), func() { cancel(nil) })
		expect(w.Stats().Queued == 0, "a canceled task holds room")
	}},
	{"two-Gets", fixed, func(w *world) {
		w.pool(1, 1, 1)
		a, woken := w.start(w.blocker()), 0
		get := func() {
			result, err := a.future.Get(background)
			expect(result == a.ID && err == nil, "Get gave %d, %v", result, err)
			woken++
		}
		sched.Race(a.gate.open, get, get)
		expect(woken == 2, "%d of two waiters woke", woken)
	}},
	// The second Get borrows the parker that the first has given back, which must hold no permit.
	{"aborted-Get-completion", fixed, func(w *world) {
		w.pool(1, 1, 1)
		a, b, woken := w.start(w.blocker()), w.start(w.blocker()), false
		ctx, cancel := context.WithCancelCause(background)
		aside(func() {
			_, err := a.future.Get(ctx)
			expect(err == nil || errors.Is(err, context.Canceled), "Get gave %v", err)
			result, err := b.future.Get(background)
			expect(b.gate.opened && result == b.ID && err == nil, "the next Get gave %d, %v", result, err)
			woken = true
		})
		sched.Race(a.gate.open, func() { cancel(nil) })
		now(b.gate.open)
		expect(woken, "the next Get was not woken")
	}},
	{"Done-completion", fixed, func(w *world) {
		w.pool(1, 1, 1)
		a := w.start(w.blocker())
		var done <-chan struct{}
		sched.Race(a.gate.open, func() { done = a.future.Done() })
		expect(rt.Closed(done), "Done missed the completion")
	}},
	{"OnDone-completion", fixed, func(w *world) {
		w.pool(1, 1, 1)
		a, calls := w.start(w.blocker()), 0
		sched.Race(a.gate.open, func() { a.taskFuture().OnDone(func(int, error) { calls++ }) })
		expect(calls == 1, "the callback ran %d times", calls)
	}},
	{"OnDone-Close", fixed, func(w *world) {
		w.pool(1, 1, 1)
		a, closed := w.start(w.blocker()), false
		var called atomic.Bool
		now(func() { a.taskFuture().OnDone(func(int, error) { called.Store(true) }) })
		sched.Race(a.gate.open, func() { closed = w.Close() == nil && called.Load() })
		expect(closed, "Close did not return, or returned before the callback")
	}},
}
