//go:build explore

package scenarios

import (
	"slices"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/harness"
	v "github.com/poolgen/poolgen/internal/verify/variants"
)

// Under the explorer a ring's segment has four slots, and a bulk call pauses after two tasks.
var queueScenarios = []scenario{
	// The head and the tail each cross from the last slot of a segment to the next segment.
	{"segment-end", rings, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		w.start(w.quick(), w.quick(), w.quick())
		a := w.start(w.blocker())
		sched.Race(a.gate.open, w.execute(w.noting(0), w.noting(1), w.noting(2)))
		w.ranInOrder(0, 1, 2)
	}},
	{"segment-end-two-submitters", rings, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		w.start(w.blocker(), w.quick(), w.quick())
		sched.Race(w.execute(w.quick(), w.quick()), w.submit(background, w.quick()), w.execute(w.quick()))
	}},
	{"two-takers", fixed, func(w *world) {
		w.pool(2, 2, 2)
		a, b, d, e := w.start(w.blocker()), w.start(w.blocker()), w.blocker(), w.blocker()
		now(w.execute(d, e))
		sched.Race(a.gate.open, b.gate.open)
		ran(d, e)
	}},
	// One taker stalls in its slot. The other leaves that segment behind, and a submitter then needs a new one.
	{"segment-reused-stalled-taker", fixed, func(w *world) {
		w.pool(2, 2, executor.Unbounded)
		a, b := w.start(w.blocker()), w.start(w.blocker())
		var passed gate
		now(w.execute(w.blocker(), w.quick(), w.quick(), w.quick(), w.doing(passed.open), w.blocker(), w.quick(), w.quick()))
		sched.Race(a.gate.open, func() { b.gate.open(); passed.wait(); w.execute(w.quick())() })
	}},
	// A worker has taken the task but not started it, and the other moves the head to the next segment.
	{"Unlink-after-segment-left", fixed, func(w *world) {
		w.pool(2, 2, executor.Unbounded)
		a, b, first := w.start(w.blocker()), w.start(w.blocker()), w.quick()
		var passed gate
		w.start(first, w.quick(), w.quick(), w.quick(), w.doing(passed.open))
		sched.Race(a.gate.open, func() { b.gate.open(); passed.wait(); w.stop(first)() })
	}},
	{"Unlink-at-head-take", rings, func(w *world) {
		w.pool(1, 1, 2)
		w.enterRing()
		a, b, d := w.start(w.blocker()), w.start(w.quick()), w.start(w.quick())
		sched.Race(a.gate.open, w.stop(b))
		ran(d)
	}},
	{"hole-take", rings, func(w *world) {
		w.pool(1, 1, 3)
		w.enterRing()
		a, _, b, _ := w.start(w.blocker()), w.start(w.noting(0)), w.start(w.quick()), w.start(w.noting(1))
		sched.Race(a.gate.open, w.stop(b))
		w.ranInOrder(0, 1)
	}},
	// Two inner segments are merged, while the head may be entering the first of them.
	{"merge-take", fixed, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		a, tasks := w.start(w.blocker()), make([]*task, 13)
		for i := range tasks {
			tasks[i] = w.start(w.noting(i))
		}
		for _, i := range []int{0, 1, 2, 3, 4, 6, 7, 8, 9} {
			now(w.stop(tasks[i]))
		}
		sched.Race(a.gate.open, w.stop(tasks[10]))
		w.order = slices.DeleteFunc(w.order, func(n int) bool { return n == 10 })
		w.ranInOrder(5, 11, 12)
	}},
	// Remove pauses after the first segment or leaf, and the worker may take from either side of the pause.
	{"Remove-pause-take", []harness.Variant{v.Fixed, v.FixedByRank}, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		a, last := w.start(w.blocker()), w.quick()
		now(w.execute(w.quick(), w.quick(), w.quick(), w.quick(), w.blocker(), last))
		sched.Race(a.gate.open, w.remove(last))
		expect(last.returned == 1, "Remove missed a task that was queued throughout")
	}},
	{"evict-take", []harness.Variant{v.Fixed, v.Single, v.FixedByRank}, func(w *world) {
		w.pool(1, 1, 1, when(executor.DiscardOldest))
		w.enterRing()
		a := w.start(w.blocker())
		tasks := []*task{w.blocker(), w.quick(), w.quick(), w.quick(), w.quick(), w.quick(), w.quick()}
		for _, t := range tasks[:6] {
			t.dropped = true
		}
		now(w.execute(tasks[:2]...))
		sched.Race(a.gate.open, w.execute(tasks[2:]...))
	}},
	{"Remove-take", queues, func(w *world) {
		w.pool(1, 1, 4)
		w.enterRing()
		a, b := w.start(w.blocker(), w.quick()), w.quick()
		sched.Race(a.gate.open, w.execute(b), w.remove(w.tasks[2]))
		ran(b)
	}},
}
