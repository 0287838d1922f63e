//go:build explore

package scenarios

import (
	"errors"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/context"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/rt"
)

var errParent = errors.New("the parent has ended")

// ending is one way to end a running task's context, with the cause that it gives.
type ending struct {
	cause error
	end   func(w *world, t *task, cancelParent context.CancelCauseFunc)
}

var (
	byShutdown = ending{executor.ErrShutdown, func(w *world, _ *task, _ context.CancelCauseFunc) { w.shutdownNow() }}
	byCancel   = ending{executor.ErrCanceled, func(_ *world, t *task, _ context.CancelCauseFunc) { t.future.Cancel() }}
	byParent   = ending{errParent, func(_ *world, _ *task, cancelParent context.CancelCauseFunc) { cancelParent(errParent) }}
)

var causeScenarios = []scenario{
	{"cause-ShutdownNow-then-Cancel", fixed, firstCause((*world).submit, byShutdown, byCancel)},
	{"cause-ShutdownNow-then-parent", fixed, firstCause((*world).submit, byShutdown, byParent)},
	{"cause-Cancel-then-ShutdownNow", fixed, firstCause((*world).submit, byCancel, byShutdown)},
	{"cause-Cancel-then-parent", fixed, firstCause((*world).submit, byCancel, byParent)},
	{"cause-parent-then-ShutdownNow", fixed, firstCause((*world).submit, byParent, byShutdown)},
	{"cause-parent-then-Cancel", fixed, firstCause((*world).submit, byParent, byCancel)},
	{"cause-Do-ShutdownNow-then-parent", fixed, firstCause((*world).do, byShutdown, byParent)},
	{"cause-Do-parent-then-ShutdownNow", fixed, firstCause((*world).do, byParent, byShutdown)},
	{"subtask-return", fixed, subtaskOutlives(func(ctx context.Context) context.Context { return ctx })},
	{"subtask-derived-return", fixed, subtaskOutlives(func(ctx context.Context) context.Context { return context.WithValue(ctx, gate{}, 0) })},
	{"subtask-Cancel", fixed, func(w *world) {
		w.pool(1, 1, 1)
		var release gate
		var seen error
		child := w.task(func(ctx context.Context) error { release.wait(); seen = ctx.Err(); return nil })
		parent, canceled := w.start(gated(w.task(func(ctx context.Context) error { w.submit(ctx, child)(); return nil }))), false
		sched.Race(parent.gate.open, func() { canceled = parent.future.Cancel() })
		now(release.open)
		expect(canceled == (child.Runs() == 0 || seen != nil), "Cancel said %v, and the subtask ran %d times and saw %v", canceled, child.Runs(), seen)
	}},
}

// firstCause ends a context in two ways, one after the other, while its handler takes its first look.
func firstCause(start func(*world, context.Context, *task) func(), first, second ending) func(*world) {
	return func(w *world) {
		w.pool(1, 1, 1)
		var seen error
		a := gated(w.task(func(ctx context.Context) error {
			rt.Await(ctx.Done(), nil)
			seen = context.Cause(ctx)
			return nil
		}))
		parent, cancel := context.WithCancelCause(background)
		aside(start(w, parent, a))
		sched.Race(a.gate.open, func() { first.end(w, a, cancel); second.end(w, a, cancel) })
		expect(errors.Is(seen, first.cause), "the cause is %v, not %v", seen, first.cause)
	}
}

// subtaskOutlives races a subtask's start with the return of the handler that has submitted it.
func subtaskOutlives(derive func(context.Context) context.Context) func(*world) {
	return func(w *world) {
		w.pool(2, 2, 1)
		child := w.task(func(ctx context.Context) error {
			expect(ctx.Err() == nil, "a subtask's context has ended with %v", context.Cause(ctx))
			return nil
		})
		var release gate
		w.start(w.task(func(ctx context.Context) error {
			release.wait()
			w.submit(derive(ctx), child)()
			return nil
		}))
		sched.Race(release.open)
		ran(child)
	}
}
