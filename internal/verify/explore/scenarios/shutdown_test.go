//go:build explore

package scenarios

import (
	"errors"
	"runtime"
	"slices"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/atomic"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/rt"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

// submitAgainst races a submit on the lease, whose worker is about to finish, with a shutdown.
func submitAgainst(stop func(*world)) func(*world) {
	return func(w *world) {
		w.pool(1, 1, 4)
		a, b, late := w.start(w.blocker()), w.quick(), w.quick()
		sched.Race(a.gate.open, w.submit(background, b), func() {
			stop(w)
			w.execute(late)()
			expect(errors.Is(late.err, executor.ErrShutdown), "a submit after shutdown gave %v", late.err)
		})
	}
}

func shutdown(w *world) { w.Shutdown() }

var shutdownScenarios = []scenario{
	{"submit-Shutdown", all, submitAgainst(shutdown)},
	{"submit-ShutdownNow", all, submitAgainst((*world).shutdownNow)},
	{"first-submit-Shutdown", all, func(w *world) {
		var hooks []string
		w.pool(1, 1, 1, spawnWhile(func() bool { return true }), func(c *harness.Config) {
			c.OnShutdown = func() { sched.Step(); hooks = append(hooks, "shutdown") }
			c.OnTerminated = func() { hooks = append(hooks, "terminated") }
		})
		sched.Race(w.execute(w.quick()), w.Shutdown, w.Shutdown)
		expect(slices.Equal(hooks, []string{"shutdown", "terminated"}), "hooks ran as %v", hooks)
	}},
	{"Close-completes-futures", queues, func(w *world) {
		w.pool(1, 1, 1)
		a, b := w.start(w.blocker()), w.start(w.quick())
		aDone, bDone := a.future.Done(), b.future.Done()
		sched.Race(a.gate.open, w.shutdownNow, func() {
			expect(w.Close() == nil && rt.Closed(aDone) && rt.Closed(bDone), "Close returned before a future was done")
		})
	}},
	{"panic-Shutdown", queues, func(w *world) {
		w.pool(1, 1, 1)
		a, b := w.start(gated(w.doing(func() { panic(errTask) }))), w.start(w.quick())
		sched.Race(a.gate.open, w.Shutdown)
		ran(b)
	}},
	{"Goexit-submit-Shutdown", all, func(w *world) {
		w.pool(1, 1, 1)
		a := w.start(gated(w.doing(runtime.Goexit)))
		sched.Race(a.gate.open, w.execute(w.quick()), w.Shutdown)
	}},
	{"failing-Spawn-Shutdown", all, func(w *world) {
		var calls atomic.Int32
		w.pool(1, 1, 2, spawnWhile(func() bool { return calls.Add(1) > 1 }))
		sched.Race(w.submit(background, w.quick()), w.submit(background, w.quick()), w.Shutdown)
	}},
	{"failing-replacement-submit", queues, func(w *world) {
		var calls atomic.Int32
		w.pool(1, 1, 2, spawnWhile(func() bool { return calls.Add(1) != 2 }))
		a := w.start(gated(w.doing(runtime.Goexit)))
		sched.Race(a.gate.open, w.submit(background, w.quick()))
	}},
}
