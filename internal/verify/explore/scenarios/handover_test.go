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

// In these a submitter finds a sleeping worker on offer, and so can hand it a task without the lock.
var handOverScenarios = []scenario{
	{"hand-over-Execute-Submit", []harness.Variant{v.Fixed, v.Elastic}, func(w *world) {
		w.pool(1, 1, 1)
		w.offerWorker()
		a, b := w.quick(), w.quick()
		sched.Race(w.execute(a), w.submit(background, b))
		ran(a, b)
	}},
	{"hand-over-Do", fixed, func(w *world) {
		w.pool(1, 1, 1)
		w.offerWorker()
		a, b := w.quick(), w.quick()
		sched.Race(w.submit(background, a), w.do(background, b))
		ran(a, b)
	}},
	{"hand-over-order", rings, func(w *world) {
		w.pool(1, 1, 2)
		w.offerWorker()
		sched.Race(func() {
			w.submit(background, w.noting(0))()
			w.submit(background, w.noting(1))()
			w.execute(w.noting(2))()
		})
		w.ranInOrder(0, 1, 2)
	}},
	// The worker takes the second task without the lock, and must not think that it has begun already.
	{"hand-over-Stop-next", fixed, func(w *world) {
		w.pool(1, 1, 1)
		w.enterRing() // the first task only starts the worker
		w.offerWorker()
		a, b := w.start(w.blocker()), w.start(w.quick())
		sched.Race(a.gate.open, w.stop(b))
		ranOr(executor.ErrCanceled, b)
	}},
	{"hand-over-Get-frees-room", []harness.Variant{v.Fixed, v.Cached}, func(w *world) {
		w.pool(1, 1, 0)
		w.offerWorker()
		a, b := w.start(w.blocker()), w.quick()
		sched.Race(a.gate.open, func() {
			expect(waitFor(background, a) == nil, "Get failed")
			w.submit(background, b)()
		})
		ran(a, b)
	}},
	{"hand-over-WaitIdle", fixed, func(w *world) {
		w.pool(1, 1, 1)
		w.offerWorker()
		a, idle := w.start(w.blocker()), false
		sched.Race(a.gate.open, func() { idle = w.WaitIdle(background) == nil && outcome(a) == nil })
		expect(idle, "WaitIdle missed the end of the task")
	}},
	{"hand-over-failure-Stats", fixed, func(w *world) {
		w.pool(1, 1, 1)
		w.offerWorker()
		a := w.task(func(context.Context) error { return errTask })
		sched.Race(w.submit(background, a), func() {
			s := w.Stats()
			expect(s.Completed-s.Failed == 1 && s.Workers == 1, "one task has succeeded, but: %v", s)
		})
		expect(errors.Is(outcome(a), errTask), "the future has %v", outcome(a))
	}},
	{"hand-over-Shutdown", fixed, func(w *world) {
		w.pool(1, 1, 1)
		w.offerWorker()
		a, late := w.quick(), w.quick()
		sched.Race(w.execute(a), func() { w.Shutdown(); w.execute(late)() })
		expect(errors.Is(late.err, executor.ErrShutdown), "Execute gave %v after Shutdown", late.err)
	}},
	{"hand-over-ShutdownNow", fixed, func(w *world) {
		w.pool(1, 1, 1)
		w.offerWorker()
		a := w.task(func(ctx context.Context) error { rt.Await(ctx.Done(), nil); return nil })
		sched.Race(w.submit(background, a), w.shutdownNow)
		expect(w.State() == executor.Terminated, "ShutdownNow did not reach the task's context")
	}},
	{"hand-over-keep-alive", []harness.Variant{v.Fixed, v.Cached}, func(w *world) {
		w.pool(1, 1, 1, expiring)
		w.offerWorker()
		a := w.quick()
		sched.Race(w.execute(a), func() { sched.Advance(keepAlive) })
		ran(a)
	}},
	// The first Get sleeps without its context, and relies on the reminder.
	{"hand-over-Get-context", fixed, func(w *world) {
		w.pool(1, 1, 1)
		w.offerWorker()
		a := w.blocker()
		ctx, cancel := context.WithCancelCause(background)
		var seen error
		sched.Race(func() { w.submit(ctx, a)(); seen = errors.Join(a.err, waitFor(ctx, a)) }, func() { cancel(nil) })
		expect(errors.Is(seen, context.Canceled), "Get did not return, or gave %v", seen)
	}},
	// The reminder that was started for the first task may have to serve the second.
	{"hand-over-second-Get-context", fixed, func(w *world) {
		w.pool(1, 1, 1)
		w.offerWorker()
		a, b := w.quick(), w.blocker()
		ctx, cancel := context.WithCancelCause(background)
		var first, second error
		sched.Race(func() {
			w.submit(ctx, a)()
			first = waitFor(ctx, a)
			w.submit(ctx, b)()
			second = waitFor(ctx, b)
		})
		now(func() { cancel(nil) })
		expect(first == nil && errors.Is(second, context.Canceled), "the Gets gave %v and %v", first, second)
	}},
}

// offerWorker leaves a sleeping worker on offer. Any call that looks at the queue, such as Stats, would end the offer.
func (w *world) offerWorker() { now(w.execute(w.quick())) }

// waitFor returns the error of a task's Get, or nil if its submit has failed.
func waitFor(ctx context.Context, t *task) (err error) {
	if t.err == nil {
		_, err = t.future.Get(ctx)
	}
	return err
}
