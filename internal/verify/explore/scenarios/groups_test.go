//go:build explore

package scenarios

import (
	"errors"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/context"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

var groupScenarios = []scenario{
	{"Group-failure", fixed, func(w *world) {
		w.pool(1, 1, 2)
		g, a, b := w.Group(background), w.task(func(context.Context) error { return errTask }), w.quick()
		var err error
		sched.Race(func() {
			_, _ = g.Go(a.Task), g.Go(b.Task)
			err = g.Wait()
			expect(w.running.Load() == 0, "Wait returned while a handler ran")
		})
		expect(errors.Is(err, errTask), "Wait gave %v", err)
	}},
	{"Group-canceled", fixed, func(w *world) {
		w.pool(1, 1, 2)
		w.start(w.blocker())
		ctx, cancel := context.WithCancelCause(background)
		g, b := w.Group(ctx), w.quick()
		var err error
		sched.Race(func() { _ = g.Go(b.Task); err = g.Wait() }, func() { cancel(nil) })
		expect(errors.Is(err, executor.ErrCanceled), "Wait gave %v", err)
	}},
	{"Group-canceled-late-Go", fixed, func(w *world) {
		w.pool(1, 1, 2)
		w.start(w.blocker())
		ctx, cancel := context.WithCancelCause(background)
		g, b, returned := w.Group(ctx), w.quick(), false
		sched.Race(func() { _ = g.Go(b.Task) }, func() { cancel(nil); _ = g.Wait(); returned = true })
		expect(returned, "Wait waits for a canceled task")
	}},
	{"InvokeAny", fixed, func(w *world) {
		w.pool(1, 1, 1)
		a, b, result := w.task(func(context.Context) error { return errTask }), w.quick(), -1
		sched.Race(func() { result, _ = w.InvokeAny(background, []*harness.Task{a.Task, b.Task}) })
		expect(result == b.ID, "InvokeAny gave %d", result)
	}},
	{"SetLimit-Go", fixed, func(w *world) {
		w.pool(2, 2, 2)
		w.limit = 1
		g, a, b, over := w.Group(background), w.blocker(), w.quick(), false
		g.SetLimit(1)
		now(w.add(g, a))
		sched.Race(a.gate.open, func() { w.add(g, b)(); over = g.Wait() == nil })
		expect(over, "Go missed the end of the task that held the limit")
		ran(a, b)
	}},
	{"SetLimit-raised", fixed, func(w *world) {
		w.pool(2, 2, 2)
		g, a, b := w.Group(background), w.blocker(), w.blocker()
		g.SetLimit(1)
		now(w.add(g, a))
		sched.Race(w.add(g, b), func() { g.SetLimit(2) })
		ran(a, b)
	}},
	// The pool has no room when the limit frees, so the task that was held back is left to Wait.
	{"SetLimit-Fork-full-pool", fixed, func(w *world) {
		w.pool(1, 1, 1)
		w.limit = 2
		g, a, b, over := w.Fork(background), w.blocker(), w.quick(), false
		g.SetLimit(1)
		now(w.add(g, a))
		now(w.add(g, b))
		w.start(w.blocker())
		sched.Race(func() { g.SetLimit(2); a.gate.open() }, func() { over = g.Wait() == nil })
		expect(over, "a task that the limit held back was never let in")
		ran(a, b)
	}},
	{"SetLimit-Fork-canceled", fixed, func(w *world) {
		w.pool(1, 1, 1)
		ctx, cancel := context.WithCancelCause(background)
		g, a, b := w.Fork(ctx), w.blocker(), w.quick()
		g.SetLimit(1)
		now(w.add(g, a))
		var err error
		sched.Race(func() { _ = g.Go(b.Task); err = g.Wait() }, func() { cancel(nil); a.gate.open() })
		expect(errors.Is(err, executor.ErrCanceled) && b.Runs() == 0, "Wait gave %v, and the task ran %d times", err, b.Runs())
	}},
	{"SetLimit-Fork", fixed, func(w *world) {
		w.pool(1, 1, 1) // Wait may run a task beside the worker, so only the group's limit keeps to one
		g, a, b, over := w.Fork(background), w.blocker(), w.quick(), false
		g.SetLimit(1)
		now(w.add(g, a))
		sched.Race(a.gate.open, func() { w.add(g, b)(); over = g.Wait() == nil })
		expect(over, "a task that the limit held back was never let in")
		ran(a, b)
	}},
}

func (w *world) add(g harness.Group, t *task) func() {
	return func() {
		t.err = g.Go(t.Task)
		t.answered = true
	}
}
