//go:build explore

package scenarios

import (
	"errors"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/context"
	"github.com/poolgen/poolgen/internal/verify/flow"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

// While no worker is idle, a keyed pool's submitters have a lease on its intake.
var keyScenarios = []scenario{
	{"key-submit-going-idle", flow.With(harness.Key), func(w *world) {
		w.pool(1, 1, 4)
		a, b := w.start(ofKey("a", w.blocker())), ofKey("a", w.quick())
		sched.Race(a.gate.open, w.execute(b))
		ran(b)
	}},
	{"busy-key-submit-going-idle", keyed, func(w *world) {
		w.pool(2, 2, 4)
		a, other := w.start(ofKey("a", w.blocker())), w.start(w.blocker())
		behind, free := ofKey("a", w.quick()), w.quick()
		sched.Race(other.gate.open, w.execute(behind, free))
		expect(behind.Runs() == 0, "two tasks of one key run at once")
		ran(free)
		now(a.gate.open)
		ran(behind)
	}},
	// The first submitter may have claimed a slot of the intake, and not filled it, when the second wants its own task back.
	{"key-submit-Stop", keyed, func(w *world) {
		w.pool(1, 1, 4)
		a, b, c := w.start(ofKey("a", w.blocker())), ofKey("a", w.quick()), ofKey("a", w.quick())
		sched.Race(w.execute(b), func() {
			w.submit(background, c)()
			w.stop(c)()
		})
		s := w.Stats()
		expect(s.Queued == 1 && s.Active == 1, "one task runs and one waits, but: %v", s)
		now(a.gate.open)
		ran(b)
	}},
	{"key-Cancel-take", keyed, func(w *world) {
		w.pool(1, 1, 4)
		a, b, c := w.start(ofKey("a", w.blocker())), w.start(ofKey("a", w.quick())), ofKey("a", w.quick())
		sched.Race(a.gate.open, func() { b.future.Cancel() }, w.execute(c))
		ran(c)
		w.keepsNoKey()
	}},
	{"key-submit-Shutdown", keyed, submitAgainst(shutdown)},
	{"key-submit-ShutdownNow", keyed, submitAgainst((*world).shutdownNow)},
	// A task that waits for its key has no use for the worker that is coming free, so the lease must not count on that.
	{"key-last-slot", keyed, func(w *world) {
		w.pool(2, 2, 1)
		w.start(ofKey("a", w.blocker()))
		other, a, b := w.start(w.blocker()), ofKey("a", w.quick()), ofKey("a", w.quick())
		sched.Race(other.gate.open, w.execute(a, b))
		expect(accepted(a, b) == 1, "%d were accepted into one slot", accepted(a, b))
	}},

	// These have two workers and one key, so the world's limit checks the key's.
	{"key-Do-Do", keyed, func(w *world) {
		w.pool(2, 2, 2)
		w.limit = 1
		a, b := ofKey("a", w.quick()), ofKey("a", w.quick())
		sched.Race(w.do(background, a), w.do(background, b))
		ran(a, b)
		w.keepsNoKey()
	}},
	{"key-Do-behind-Execute", keyed, func(w *world) {
		w.pool(2, 2, 4)
		w.limit = 1
		first := gated(ofKey("a", w.noting(0)))
		aside(w.do(background, first))
		second, third := ofKey("a", w.noting(1)), ofKey("a", w.noting(2))
		sched.Race(first.gate.open, func() { w.execute(second)(); w.do(background, third)() })
		w.ranInOrder(0, 1, 2)
	}},

	{"key-blocked-take", flow.With(harness.Key), func(w *world) {
		a, _ := w.fillKey()
		b := ofKey("a", w.blocker())
		sched.Race(w.execute(b), a.gate.open)
		expect(accepted(b) == 1, "a submitter waits although its key has room")
	}},
	{"key-blocked-not-passed", keyed, func(w *world) {
		a, _ := w.fillKey()
		first, late := ofKey("a", w.blocker()), ofKey("a", w.blocker())
		aside(w.execute(first))
		sched.Race(a.gate.open, func() { late.err = w.TryExecute(late.Task) })
		expect(accepted(first) == 1 && errors.Is(late.err, executor.ErrFull), "the key's room did not go to the first who waited for it")
	}},
	// A submitter that leaves must pass its place on.
	{"key-blocked-context", keyed, func(w *world) {
		a, _ := w.fillKey()
		b, c := ofKey("a", w.blocker()), ofKey("a", w.blocker())
		ctx, cancel := context.WithCancelCause(background)
		aside(func() { b.err = w.ExecuteContext(ctx, b.Task); b.answered = true })
		aside(w.execute(c))
		sched.Race(a.gate.open, func() { cancel(nil) })
		expect(b.answered && accepted(b, c) == 1, "%d were accepted into one place", accepted(b, c))
	}},
	{"key-blocked-Stop", keyed, func(w *world) {
		_, waiting := w.fillKey()
		b := ofKey("a", w.quick())
		sched.Race(w.execute(b), w.stop(waiting))
		expect(accepted(b) == 1, "a submitter waits although its key has room")
	}},
	{"key-blocked-Shutdown", keyed, func(w *world) {
		w.fillKey()
		a, b := ofKey("a", w.quick()), ofKey("a", w.quick())
		sched.Race(w.execute(a), w.execute(b), w.Shutdown)
		expect(errors.Is(a.err, executor.ErrShutdown) && errors.Is(b.err, executor.ErrShutdown), "shutdown left a submitter blocked")
	}},

	{"coalesce-take", flow.With(harness.Key), func(w *world) {
		w.pool(1, 1, 2, coalescing)
		a, old := w.start(ofKey("a", w.blocker())), w.start(ofKey("a", w.quick()))
		newest := ofKey("a", w.quick())
		sched.Race(a.gate.open, w.submit(background, newest))
		ran(newest)
		ranOr(executor.ErrDiscarded, old)
		w.keepsNoKey()
	}},
	{"coalesce-Stop", keyed, func(w *world) {
		w.pool(1, 1, 2, coalescing)
		a, old := w.start(ofKey("a", w.blocker())), w.start(ofKey("a", w.quick()))
		newest := ofKey("a", w.quick())
		sched.Race(func() { old.stopped = old.future.Stop() }, w.submit(background, newest))
		now(a.gate.open)
		ran(newest)
		s := w.Stats()
		expect(s.Canceled+s.Discarded == 1 && old.stopped == (s.Canceled == 1), "Stop said %v, but: %v", old.stopped, s)
	}},

	{"key-token-submit", keyed, func(w *world) {
		w.pool(1, 1, 4, func(c *harness.Config) { c.PerKeyRate = 1 })
		second, third := ofKey("a", w.quick()), ofKey("a", w.quick())
		w.start(ofKey("a", w.quick()), second)
		sched.Race(advancing(time.Second), w.execute(third))
		ran(second)
		expect(third.Runs() == 0, "two tasks have started on one token")
		advance(time.Second)
		ran(third)
	}},
	// A key that is forgotten too soon would come back with a full bucket.
	{"key-forgotten-submit", keyed, func(w *world) {
		w.pool(1, 1, 4, func(c *harness.Config) { c.PerKeyRate = 1 })
		w.start(ofKey("a", w.quick()))
		b, c := ofKey("a", w.quick()), ofKey("a", w.quick())
		sched.Race(advancing(time.Second), w.execute(b, c))
		expect(c.Runs() == 0, "two tasks have started on one token")
		advance(time.Second)
		advance(time.Second)
		ran(b, c)
	}},
}

func ofKey(key string, t *task) *task {
	t.Key = key
	return t
}

func coalescing(c *harness.Config) { c.Coalesce = true }

// fillKey makes a pool that has room for any key but "a", and returns that key's two tasks.
func (w *world) fillKey() (running, waiting *task) {
	w.pool(1, 1, 4, when(executor.Block), func(c *harness.Config) { c.PerKeyQueue = 1 })
	return w.start(ofKey("a", w.blocker())), w.start(ofKey("a", w.blocker()))
}

func (w *world) keepsNoKey() {
	loads := w.BusiestKeys(1)
	expect(len(loads) == 0, "every task has ended, but a key is busy: %v", loads)
}
