//go:build explore

package scenarios

import (
	"errors"
	"runtime"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/atomic"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/context"
	"github.com/poolgen/poolgen/internal/verify/flow"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

var stateScenarios = []scenario{
	{"state-submit-Shutdown", stateful, func(w *world) {
		w.pool(1, 1, 1, statesAfter(0))
		sched.Race(w.submit(background, w.quick()), w.Shutdown)
	}},
	{"state-submit-ShutdownNow", stateful, func(w *world) {
		w.pool(1, 1, 1, statesAfter(0))
		sched.Race(w.submit(background, w.quick()), w.shutdownNow)
	}},
	{"two-states-Shutdown", []harness.Variant{flow.Stateful}, func(w *world) {
		w.pool(2, 2, 1, statesAfter(0))
		a := w.start(w.blocker(), w.quick())
		sched.Race(a.gate.open, w.Shutdown)
	}},
	{"state-keep-alive-submit", stateful, func(w *world) {
		w.pool(1, 1, 1, statesAfter(0), expiring)
		w.start(w.quick())
		b := w.quick()
		sched.Race(advancing(keepAlive), w.execute(b))
		ran(b)
	}},
	{"state-panic-submit", stateful, func(w *world) {
		w.pool(1, 1, 1, statesAfter(0), when(executor.Block))
		a, b := w.start(gated(w.doing(func() { panic(errTask) }))), w.quick()
		sched.Race(a.gate.open, w.execute(b))
		ran(b)
	}},
	{"state-panic-Shutdown", stateful, func(w *world) {
		w.pool(1, 1, 1, statesAfter(0))
		a := w.start(gated(w.doing(func() { panic(errTask) })))
		sched.Race(a.gate.open, w.submit(background, w.quick()), w.Shutdown)
	}},
	{"state-Goexit-Shutdown", stateful, func(w *world) {
		w.pool(1, 1, 1, statesAfter(0))
		a := w.start(gated(w.doing(runtime.Goexit)))
		sched.Race(a.gate.open, func() { w.submit(background, w.quick())(); w.Shutdown() })
	}},
	{"failing-state-Shutdown", stateful, func(w *world) {
		w.pool(1, 1, 1, statesAfter(1))
		a := w.quick()
		sched.Race(w.submit(background, a), w.Shutdown)
		expect(a.Runs() == 0, "a state was made again with no pause")
		advance(time.Second)
		expect(a.Runs() == accepted(a), "a task that was accepted has not run")
	}},
	{"failing-state-ShutdownNow", stateful, func(w *world) {
		w.pool(1, 1, 1, statesAfter(1))
		sched.Race(w.submit(background, w.quick()), w.shutdownNow)
		expect(w.State() == executor.Terminated, "a worker waits to make a state for nobody: %v", w.Stats())
	}},
	// The worker leaves when its only task does, and must not leave the next behind.
	{"failing-state-Stop-submit", stateful, func(w *world) {
		w.pool(1, 1, 2, statesAfter(1), when(executor.Block))
		a, b := w.start(w.quick()), w.quick()
		sched.Race(w.stop(a), w.execute(b))
		advance(time.Second)
		ran(b)
	}},
	{"last-failing-state-submit", []harness.Variant{flow.Stateful, flow.Everything}, func(w *world) {
		w.pool(1, 1, 2, statesAfter(3))
		a, b := w.start(w.quick()), w.quick()
		advance(time.Second)
		sched.Race(advancing(time.Second), w.submit(background, b))
		expect(errors.Is(outcome(a), executor.ErrDiscarded) && errors.Is(outcome(a), errState), "after three failures a task has %v", outcome(a))
		advance(time.Second)
		ranOr(errState, b)
	}},
}

var errState = errors.New("no state")

// statesAfter has the state function fail so many times, and checks what becomes of the states that it then makes.
func statesAfter(failures int32) option {
	var calls, open atomic.Int32
	return func(c *harness.Config) {
		c.OnTerminated = func() { expect(open.Load() == 0, "a pool terminates before its states are closed") }
		c.OpenState = func(context.Context) (harness.WorkerState, error) {
			if calls.Add(1) <= failures {
				return harness.WorkerState{}, errState
			}
			open.Add(1)
			closed := false
			return harness.WorkerState{
				Use: func(*harness.Task) { expect(!closed, "a task has a state that is closed") },
				Close: func(context.Context) error {
					expect(!closed, "a state is closed twice")
					closed = true
					open.Add(-1)
					return nil
				},
			}, nil
		}
	}
}
