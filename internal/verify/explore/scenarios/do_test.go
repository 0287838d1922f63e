//go:build explore

package scenarios

import (
	"errors"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/context"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/rt"
	"github.com/poolgen/poolgen/internal/verify/harness"
	v "github.com/poolgen/poolgen/internal/verify/variants"
)

// Each task checks, as it starts, that no more than the pool's limit are running.
var doScenarios = []scenario{
	{"Do-Shutdown", all, func(w *world) {
		w.pool(1, 1, 1)
		a, closed := w.quick(), false
		sched.Race(w.do(background, a), func() { closed = w.Close() == nil && w.running.Load() == 0 })
		expect(closed, "Close did not return, or returned while Do ran")
		expect(a.err == nil || errors.Is(a.err, executor.ErrShutdown), "Do gave %v", a.err)
	}},
	{"Do-ShutdownNow", queues, func(w *world) {
		w.pool(1, 1, 1)
		a := w.task(func(ctx context.Context) error { rt.Await(ctx.Done(), nil); return nil })
		sched.Race(w.do(background, a), w.shutdownNow)
		expect(a.answered, "ShutdownNow did not reach the context of Do")
	}},
	{"queued-Do-ShutdownNow", queues, func(w *world) {
		w.pool(1, 1, 1)
		w.start(w.blocker())
		b := w.quick()
		sched.Race(w.do(background, b), w.shutdownNow)
		expect(errors.Is(b.err, executor.ErrShutdown), "Do gave %v", b.err)
	}},
	{"Do-shrink", []harness.Variant{v.Fixed, v.Eager}, func(w *world) {
		w.pool(2, 2, 2)
		w.start(w.blocker(), w.quick())
		a, late := w.quick(), w.quick()
		sched.Race(w.do(background, a), func() {
			w.reconfigure(func(c *harness.Config) { c.Core, c.Max = 1, 1 })()
			w.do(background, late)()
		})
		expect(late.Runs() == 0, "Do ran beyond the new limit")
	}},
	{"Do-queued-task", queues, func(w *world) {
		w.pool(1, 1, 2)
		w.start(w.quick())
		sched.Race(func() { w.execute(w.noting(0))(); w.do(background, w.noting(1))() })
		w.ranInOrder(0, 1)
	}},
	// The task that is queued behind a borrowed place must get a worker when the place is given back.
	{"Do-submit", all, func(w *world) {
		w.pool(1, 1, 1, when(executor.Block))
		a, b := w.blocker(), w.quick()
		aside(w.do(background, a))
		sched.Race(a.gate.open, w.execute(b))
		ran(a, b)
	}},
	{"Do-Do", all, func(w *world) {
		w.pool(1, 1, 1, when(executor.Block))
		a, b := w.quick(), w.quick()
		sched.Race(w.do(background, a), w.do(background, b))
		ran(a, b)
	}},
	{"Do-context-start", queues, func(w *world) {
		w.pool(1, 1, 1)
		w.enterRing()
		a, b := w.start(w.blocker()), w.quick()
		ctx, cancel := context.WithCancelCause(background)
		aside(w.do(ctx, b))
		sched.Race(a.gate.open, func() { cancel(nil) })
		expect(b.answered && (b.err == nil || errors.Is(b.err, executor.ErrCanceled)), "Do did not return, or gave %v", b.err)
	}},
}

// do calls Do with a task that does not fail.
func (w *world) do(ctx context.Context, t *task) func() {
	return func() {
		t.called = true
		var result int
		result, t.err = w.Do(ctx, t.Task)
		t.answered = true
		expect(t.err != nil || t.Runs() == 1 && (!w.v.Result || result == t.ID), "Do gave %d for task %d, which ran %d times", result, t.ID, t.Runs())
	}
}
