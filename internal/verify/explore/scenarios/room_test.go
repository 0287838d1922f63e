//go:build explore

package scenarios

import (
	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/rt"
	"github.com/poolgen/poolgen/internal/verify/harness"
	v "github.com/poolgen/poolgen/internal/verify/variants"
)

var roomScenarios = []scenario{
	{"submit-going-idle", all, func(w *world) {
		w.pool(1, 1, 2)
		a, b, d := w.start(w.blocker()), w.quick(), w.quick()
		sched.Race(a.gate.open, w.execute(b), w.execute(d))
		expect(w.room() == 1 || accepted(b, d) == 2, "refused despite room")
	}},
	{"submit-expiry", all, func(w *world) {
		w.pool(0, 1, 2, expiring)
		w.start(w.quick())
		b := w.quick()
		sched.Race(func() { sched.Advance(keepAlive) }, w.execute(b))
		ran(b)
	}},
	// One worker expires while another is on its way, so the lease is out.
	{"submit-expiry-of-spare", []harness.Variant{v.Elastic}, func(w *world) {
		w.pool(1, 2, 0)
		a, b := w.start(w.blocker()), w.start(w.blocker())
		now(a.gate.open)
		now(b.gate.open)
		d, e := w.blocker(), w.blocker()
		sched.Race(func() { sched.Advance(keepAlive) }, w.execute(d, e))
		ran(d, e)
	}},
	{"last-slot", queues, func(w *world) {
		w.pool(1, 1, 2)
		w.start(w.blocker(), w.blocker())
		a, b := w.blocker(), w.blocker()
		sched.Race(w.execute(a), w.execute(b))
		expect(accepted(a, b) == 1, "%d were accepted into one slot", accepted(a, b))
	}},
	{"last-worker", growing, func(w *world) {
		w.pool(1, 2, 0)
		w.start(w.blocker())
		a, b := w.blocker(), w.blocker()
		sched.Race(w.execute(a), w.execute(b))
		expect(accepted(a, b) == 1 && a.Runs()+b.Runs() == 1, "%d were accepted for one worker", accepted(a, b))
	}},
	{"last-worker-Spawn", growing, func(w *world) {
		w.pool(1, 2, 0, spawnWhile(func() bool { return true }))
		w.start(w.blocker())
		a, b := w.blocker(), w.blocker()
		sched.Race(w.execute(a), w.execute(b))
		expect(accepted(a, b) == 1 && a.Runs()+b.Runs() == 1, "%d were accepted for one worker", accepted(a, b))
	}},
	{"run-together", wide, func(w *world) {
		w.pool(2, 2, 2)
		now(func() { w.Prestart(2) })
		a, b := w.blocker(), w.blocker()
		sched.Race(w.execute(a), w.execute(b))
		ran(a, b)
	}},
	{"run-together-batch", wide, func(w *world) {
		w.pool(2, 2, 2)
		first, second := w.start(w.blocker()), w.start(w.blocker())
		now(second.gate.open)
		a, b := w.blocker(), w.blocker()
		sched.Race(first.gate.open, func() {
			n, err := w.ExecuteAll(background, []*harness.Task{a.Task, b.Task})
			expect(n == 2 && err == nil, "ExecuteAll took %d: %v", n, err)
		})
		ran(a, b)
	}},
	{"submit-after-Get", []harness.Variant{v.Fixed, v.Single, v.Cached, v.FixedByRank}, func(w *world) {
		w.pool(1, 1, 0)
		a, b := w.start(w.blocker()), w.quick()
		sched.Race(a.gate.open, func() {
			_, _ = a.future.Get(background)
			w.execute(b)()
		})
		ran(b)
	}},
	{"Reconfigure-shrinks-submit", queues, func(w *world) {
		w.pool(1, 1, 3)
		w.start(w.blocker(), w.blocker())
		a, late := w.blocker(), w.blocker()
		sched.Race(w.execute(a), func() {
			w.reconfigure(func(c *harness.Config) { c.Queue = 1 })()
			w.execute(late)()
		})
		expect(accepted(late) == 0, "accepted beyond the new capacity")
	}},
	{"Reconfigure-grows-submit", wide, func(w *world) {
		w.pool(1, 1, 2)
		w.start(w.blocker())
		a := w.blocker()
		w.limit = 2
		sched.Race(w.execute(a), w.reconfigure(func(c *harness.Config) { c.Core, c.Max = 2, 2 }))
		expect(a.Runs() == accepted(a), "a task waits although core has grown")
	}},
	{"surplus-worker-take", []harness.Variant{v.Fixed, v.Eager, v.Scheduled, v.FixedByRank}, func(w *world) {
		w.pool(2, 2, 2)
		a, b := w.start(w.blocker()), w.start(w.blocker())
		w.start(w.blocker(), w.blocker())
		sched.Race(func() {
			w.reconfigure(func(c *harness.Config) { c.Core, c.Max = 1, 1 })()
			a.gate.open()
		}, b.gate.open)
		expect(w.Stats().Active == 1, "after max fell to 1: %v", w.Stats())
	}},
	// The worker may have taken the task that is canceled, and have yet to complete the future of the one before.
	{"WaitIdle-Stats", queues, func(w *world) {
		w.pool(1, 1, 2)
		w.enterRing()
		a, b := w.start(w.blocker()), w.start(w.quick())
		idle := false
		sched.Race(a.gate.open, func() { b.future.Cancel() }, func() {
			before, after := w.Stats(), w.Stats()
			expect(before.Completed <= after.Completed && after.Completed <= 3 && after.Queued >= 0 && after.Active >= 0, "%v, then %v", before, after)
			idle = w.WaitIdle(background) == nil && rt.Closed(a.future.Done())
		})
		expect(idle, "WaitIdle did not return, or returned early")
	}},
	// Whoever finds a future complete must find its worker free.
	{"Submit-after-Get-twice", []harness.Variant{v.Fixed, v.Cached}, func(w *world) {
		w.pool(1, 1, 0)
		a, b, d := w.start(w.blocker()), w.quick(), w.quick()
		sched.Race(a.gate.open, after(a, w.submit(background, b), after(b, w.submit(background, d))))
		ran(b, d)
	}},
	{"Submit-after-Get-WaitIdle", rings, func(w *world) {
		w.pool(1, 1, 0)
		a, b, idle := w.start(w.blocker()), w.quick(), false
		sched.Race(a.gate.open, after(a, w.submit(background, b), func() { idle = w.WaitIdle(background) == nil && rt.Closed(b.future.Done()) }))
		expect(idle, "WaitIdle did not return, or returned early")
	}},
	{"lingering-submit", rings, func(w *world) {
		a, b, d := w.aboutToLinger(), w.quick(), w.quick()
		sched.Race(a.gate.open, w.execute(b, d))
		ran(b, d)
	}},
	{"lingering-Shutdown", rings, func(w *world) {
		a, b := w.aboutToLinger(), w.quick()
		sched.Race(a.gate.open, func() { w.execute(b)(); w.Shutdown() })
		expect(w.State() == executor.Terminated, "a worker that lingered has missed the shutdown")
	}},
}

// after is a caller who goes on as soon as a task has ended.
func after(a *task, steps ...func()) func() {
	return func() {
		_, _ = a.future.Get(background)
		for _, step := range steps {
			step()
		}
	}
}

// aboutToLinger returns a running task. Once that ends, its worker completes a streak and finds the queue empty.
func (w *world) aboutToLinger() *task {
	w.pool(1, 1, executor.Unbounded)
	return w.start(w.blocker(), w.quick())
}
