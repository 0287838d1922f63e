//go:build explore

package scenarios

import (
	"errors"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/context"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/rt"
)

// A job has one field for its sleeper and its extra, so a call that makes the extra must move a Get that has parked.
var sleeperScenarios = []scenario{
	{"Get-Done", fixed, func(w *world) {
		w.pool(1, 1, 1)
		a, woken := w.start(w.blocker()), false
		var done <-chan struct{}
		sched.Race(getting(a, &woken), func() { done = a.future.Done() }, a.gate.open)
		expect(woken && rt.Closed(done), "Get or Done missed the completion")
	}},
	{"Get-OnDone", fixed, func(w *world) {
		w.pool(1, 1, 1)
		a, woken, calls := w.start(w.blocker()), false, 0
		sched.Race(getting(a, &woken), func() { a.taskFuture().OnDone(func(int, error) { calls++ }) }, a.gate.open)
		expect(woken, "Get missed the completion")
		expect(calls == 1, "the callback ran %d times", calls)
	}},
	// The handler makes the extra, for its context, and so may Cancel.
	{"Get-Cancel", fixed, func(w *world) {
		w.pool(1, 1, 1)
		a := w.start(gated(w.task(func(ctx context.Context) error { rt.Await(ctx.Done(), nil); return nil })))
		var seen error
		sched.Race(func() { _, seen = a.future.Get(background) }, func() { a.future.Cancel() }, a.gate.open)
		expect(errors.Is(seen, executor.ErrCanceled), "Get did not return, or gave %v", seen)
	}},
	{"aborted-Get-Done", fixed, func(w *world) {
		w.pool(1, 1, 1)
		a := w.start(w.blocker())
		ctx, cancel := context.WithCancelCause(background)
		var seen error
		sched.Race(func() { _, seen = a.future.Get(ctx) }, func() { a.future.Done() }, func() { cancel(nil) })
		expect(errors.Is(seen, context.Canceled), "Get did not return, or gave %v", seen)
		woken := false
		aside(getting(a, &woken))
		now(a.gate.open)
		expect(woken, "the next Get was not woken")
	}},
}

// getting waits for a task that will succeed.
func getting(t *task, woken *bool) func() {
	return func() {
		result, err := t.future.Get(background)
		expect(result == t.ID && err == nil, "Get gave %d, %v", result, err)
		*woken = true
	}
}
