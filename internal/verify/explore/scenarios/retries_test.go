//go:build explore

package scenarios

import (
	"errors"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/context"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/rt"
	"github.com/poolgen/poolgen/internal/verify/flow"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

var retryScenarios = []scenario{
	{"retry-Cancel", retried, func(w *world) {
		w.pool(1, 1, 1, retryAfter(time.Second))
		a, canceled := w.start(gated(w.flaky())), false
		sched.Race(a.gate.open, func() { canceled = a.future.Cancel() })
		expect(canceled && w.Stats().Queued == 0, "Cancel said %v, and: %v", canceled, w.Stats())
		advance(time.Second)
		ran(a)
	}},
	{"due-retry-Cancel", retried, func(w *world) {
		w.pool(1, 1, 1, retryAfter(0))
		a, canceled := w.start(gated(w.flaky())), false
		sched.Race(a.gate.open, func() { canceled = a.future.Cancel() })
		err := outcome(a)
		expect(canceled && errors.Is(err, executor.ErrCanceled) || !canceled && err == nil, "Cancel said %v, and the future has %v", canceled, err)
	}},
	{"retry-context", retried, func(w *world) {
		w.pool(1, 1, 1, retryAfter(time.Second))
		a := gated(w.flaky())
		ctx, cancel := context.WithCancelCause(background)
		now(w.submit(ctx, a))
		done := a.future.Done()
		sched.Race(a.gate.open, func() { cancel(nil) })
		expect(rt.Closed(done), "a task waits for a retry although its context has ended")
		advance(time.Second)
		ran(a)
	}},
	{"retry-Shutdown", retried, func(w *world) {
		w.pool(1, 1, 1, retryAfter(time.Second))
		a := w.start(gated(w.flaky()))
		sched.Race(a.gate.open, w.Shutdown)
		ran(a)
		advance(time.Second)
		expect(outcome(a) == nil && w.State() == executor.Terminated, "the retry gave %v, and: %v", outcome(a), w.Stats())
	}},
	{"retry-ShutdownNow", retried, func(w *world) {
		reports := 0
		w.pool(1, 1, 1, retryAfter(time.Second), countReports(&reports))
		a := gated(w.flaky())
		now(w.execute(a))
		sched.Race(a.gate.open, w.shutdownNow)
		expect(w.State() == executor.Terminated, "a retry outlives ShutdownNow: %v", w.Stats())
		expect(a.returned+reports == 1, "a failed task was handed back %d times and reported %d times", a.returned, reports)
	}},
	{"retry-alarm-submit", retried, func(w *world) {
		w.pool(1, 1, 2, retryAfter(time.Second))
		a, b := w.start(w.flaky()), w.quick()
		sched.Race(advancing(time.Second), w.execute(b))
		expect(outcome(a) == nil, "the retry gave %v", outcome(a))
		ran(b)
	}},
	// The retry takes room that the submitters' lease has counted on.
	{"retry-last-slot", retried, func(w *world) {
		w.pool(1, 1, 1, retryAfter(time.Second))
		a, b, c := w.start(gated(w.flaky())), w.blocker(), w.blocker()
		sched.Race(a.gate.open, w.execute(b, c))
		expect(accepted(b, c) <= 1, "a pool with room for two tasks holds three")
		advance(time.Second)
	}},
	{"retry-Do-Execute", retried, func(w *world) {
		w.pool(1, 1, 2, retryAfter(0))
		a, b := w.flaky(), w.quick()
		err := errTask
		sched.Race(func() { _, err = w.Do(background, a.Task) }, w.execute(b))
		expect(err == nil && a.Runs() == 2, "Do has not returned, or gave %v after %d runs", err, a.Runs())
		ran(b)
	}},
	// Remove looks for a task that has started among the retries, and this one may start while it looks.
	{"retry-Remove-take", retried, func(w *world) {
		w.pool(1, 1, 2, retryAfter(0))
		a, b := w.start(w.blocker()), w.start(w.quick())
		sched.Race(a.gate.open, w.remove(b))
	}},
	{"due-retry-Remove", retried, func(w *world) {
		w.pool(1, 1, 2, retryAfter(time.Second))
		a := w.flaky()
		now(w.execute(a))
		sched.Race(advancing(time.Second), w.remove(a))
		expect(a.Runs()+a.returned == 2, "a retry ran %d times and was handed back %d times", a.Runs()-1, a.returned)
	}},
	{"retry-keeps-its-key", flow.With(harness.Key, harness.Retry), func(w *world) {
		w.pool(2, 2, 2, retryAfter(time.Second))
		w.limit = 1
		a, b := w.start(gated(ofKey("a", w.flaky()))), ofKey("a", w.quick())
		sched.Race(a.gate.open, w.execute(b))
		expect(b.Runs() == 0, "a task has passed the retry of its key")
		advance(time.Second)
		ran(b)
	}},
	{"retry-coalesce", flow.With(harness.Key, harness.Retry), func(w *world) {
		w.pool(1, 1, 2, retryAfter(time.Second), coalescing)
		a, b := w.start(gated(ofKey("a", w.flaky()))), ofKey("a", w.quick())
		sched.Race(a.gate.open, w.execute(b))
		ran(b)
		advance(time.Second)
		ran(a)
	}},
}

func retryAfter(pause time.Duration) option {
	return func(c *harness.Config) { c.Retry = executor.Retry{Attempts: 2, Backoff: pause} }
}

// flaky returns a task whose first attempt fails.
func (w *world) flaky() (t *task) {
	t = w.task(func(context.Context) error {
		if t.Runs() == 1 {
			return errTask
		}
		return nil
	})
	t.retried = true
	return t
}
