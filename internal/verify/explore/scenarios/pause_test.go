//go:build explore

package scenarios

import (
	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/atomic"
)

var pauseScenarios = []scenario{
	{"Pause-submit", all, func(w *world) {
		w.pool(1, 1, 2)
		a, late := w.quick(), w.quick()
		sched.Race(w.execute(a), func() { w.Pause(); w.execute(late)() })
		expect(late.Runs() == 0, "a task started during a pause")
		now(w.Resume)
		expect(a.Runs()+late.Runs() == accepted(a, late), "Resume left a task waiting")
	}},
	{"Pause-take", queues, func(w *world) {
		w.pool(1, 1, 2)
		w.enterRing()
		a, b := w.start(w.blocker()), w.quick()
		sched.Race(func() { w.Pause(); a.gate.open() }, w.execute(b))
		expect(b.Runs() == 0, "a worker took a task during a pause")
		now(w.Resume)
		ran(b)
	}},
	{"Resume-submit-going-idle", queues, func(w *world) {
		w.pool(1, 1, 2)
		a, b := w.start(w.blocker()), w.quick()
		now(w.Pause)
		sched.Race(a.gate.open, w.Resume, w.execute(b))
		ran(b)
	}},
	{"Resume-Do", queues, func(w *world) {
		w.pool(1, 1, 1)
		var resumed atomic.Bool
		a := w.doing(func() { expect(resumed.Load(), "Do ran during a pause") })
		now(w.Pause)
		sched.Race(w.do(background, a), func() { resumed.Store(true); w.Resume() })
		ran(a)
	}},
	{"Resume-Join", fixed, func(w *world) {
		w.pool(1, 1, 1)
		w.limit = 2
		var resumed atomic.Bool
		w.start(w.blocker())
		b := w.start(w.doing(func() { expect(resumed.Load(), "Join ran a task during a pause") }))
		now(w.Pause)
		sched.Race(func() { _, _ = b.taskFuture().Join(background) }, func() { resumed.Store(true); w.Resume() })
		ran(b)
	}},
	{"Pause-Shutdown", queues, func(w *world) {
		w.pool(1, 1, 1)
		a, b := w.start(w.blocker()), w.start(w.quick())
		sched.Race(a.gate.open, w.Pause, w.Shutdown)
		ran(b)
	}},
}
