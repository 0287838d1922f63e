//go:build explore

package scenarios

import (
	"errors"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/context"
	"github.com/poolgen/poolgen/internal/verify/harness"
	v "github.com/poolgen/poolgen/internal/verify/variants"
)

var blockedScenarios = []scenario{
	{"blocked-take", all, func(w *world) {
		w.pool(1, 1, 1, when(executor.Block))
		w.enterRing()
		a, b := w.fill(), w.blocker()
		sched.Race(w.execute(b), a.gate.open)
		expect(accepted(b) == 1, "a submitter waits beside free room")
	}},
	{"two-blocked-two-takes", rings, func(w *world) {
		w.pool(1, 1, 2, when(executor.Block))
		a, b, d := w.start(w.blocker(), w.quick(), w.blocker()), w.blocker(), w.blocker()
		sched.Go(w.execute(b))
		sched.Settle()
		sched.Race(w.execute(d), a.gate.open)
		expect(accepted(b, d) == 2, "a submitter waits beside free room")
	}},
	// A submitter that leaves must pass its wake-up on.
	{"blocked-context", all, func(w *world) {
		w.pool(1, 1, 1, when(executor.Block))
		a, b, d := w.fill(), w.blocker(), w.blocker()
		ctx, cancel := context.WithCancelCause(background)
		sched.Go(func() { b.err = w.ExecuteContext(ctx, b.Task); b.answered = true })
		sched.Go(w.execute(d))
		sched.Settle()
		sched.Race(a.gate.open, func() { cancel(nil) })
		expect(b.answered && accepted(b, d) == 1, "%d were accepted into one slot", accepted(b, d))
	}},
	{"blocked-resize", all, func(w *world) {
		w.pool(1, 1, 1, when(executor.Block))
		w.fill()
		b := w.blocker()
		w.limit = 2
		sched.Race(w.execute(b), w.reconfigure(func(c *harness.Config) {
			c.Queue++
			if w.v.Name == v.Cached.Name {
				c.Max++
			}
		}))
		expect(accepted(b) == 1, "a submitter waits beside free room")
	}},
	{"blocked-Shutdown", all, func(w *world) {
		w.pool(1, 1, 1, when(executor.Block))
		w.fill()
		a, b := w.quick(), w.quick()
		sched.Race(w.execute(a), w.execute(b), w.Shutdown)
		expect(errors.Is(a.err, executor.ErrShutdown) && errors.Is(b.err, executor.ErrShutdown), "shutdown left a submitter blocked")
	}},
	// A priority queue is left out: it keeps the room for the first submitter, but that one must wake to use it.
	{"blocked-in-order-of-arrival", []harness.Variant{v.Fixed, v.Single, v.Scheduled}, func(w *world) {
		w.pool(1, 1, 1, when(executor.Block))
		a := w.start(w.blocker(), w.quick())
		aside(w.execute(w.noting(0)))
		sched.Race(a.gate.open, w.execute(w.noting(1)))
		w.ranInOrder(0, 1)
	}},
	{"blocked-not-passed-by-TryExecute", queues, func(w *world) {
		w.pool(1, 1, 1, when(executor.Block))
		a, first, second, late := w.fill(), w.blocker(), w.blocker(), w.blocker()
		aside(w.execute(first))
		aside(w.execute(second))
		sched.Race(a.gate.open, func() { late.err = w.TryExecute(late.Task) })
		expect(accepted(first) == 1 && !second.answered && errors.Is(late.err, executor.ErrFull), "the room did not go to the first who waited for it")
	}},
}
