//go:build explore

package scenarios

import (
	"errors"
	"slices"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

// Remove lets go of the lock during its walk, and again before it takes out what it has found.
var removeScenarios = []scenario{
	{"two-Removes", queues, func(w *world) {
		w.pool(1, 1, 3)
		w.start(w.blocker())
		a := w.quick()
		now(w.execute(w.quick(), a, w.quick()))
		sched.Race(w.remove(a), w.remove(a))
		expect(a.returned == 1 && w.Stats().Queued == 2, "one task of three was returned %d times: %v", a.returned, w.Stats())
	}},
	// The stream's window is two, so its third task would get the job of the first.
	{"Remove-stream-reuses-job", fixed, func(w *world) {
		w.pool(1, 1, 2)
		a, first, second, third := w.start(w.blocker()), w.quick(), w.blocker(), w.quick()
		aside(func() {
			for _, err := range w.Map(background, slices.Values([]*harness.Task{first.Task, second.Task, third.Task})) {
				expect(err == nil || errors.Is(err, executor.ErrCanceled), "Map gave %v", err)
			}
		})
		sched.Race(a.gate.open, w.remove(first))
		now(second.gate.open)
		ran(second, third)
	}},
	{"Remove-OnTerminated-Remove", queues, func(w *world) {
		w.pool(1, 1, executor.Unbounded, func(c *harness.Config) {
			c.OnTerminated = func() { w.Remove(func(*harness.Task) bool { return true }) }
		})
		now(w.Pause)
		now(w.execute(w.quick(), w.quick(), w.quick(), w.quick(), w.quick()))
		sched.Race(func() { w.Remove(func(*harness.Task) bool { return false }) }, w.shutdownNow)
		expect(w.State() == executor.Terminated, "the pool is stuck in %v", w.State())
	}},
	// The walk begins with the latest timers, so the timer may move to where it has been.
	{"Remove-pause-Reschedule", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		for range 3 {
			now(w.schedule(time.Hour, w.quick()))
		}
		a := w.quick()
		now(w.schedule(time.Second, a))
		sched.Race(w.remove(a), func() { a.future.(harness.Timer).Reschedule(1000 * time.Hour) })
		expect(a.returned == 1, "Remove missed a timer that was queued throughout")
	}},
}
