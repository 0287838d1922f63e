//go:build explore

package scenarios

import (
	"slices"
	"time"

	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/context"
	"github.com/poolgen/poolgen/internal/verify/flow"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

// A batch's first task comes through the lock, and the others may come on the lease.
var batchScenarios = []scenario{
	{"batch-filled-beside-idle-worker", batched, func(w *world) {
		w.pool(1, 1, 4, batchesOf(3))
		a, b, c := w.start(w.quick()), w.quick(), w.quick()
		sched.Race(w.execute(b), w.execute(c))
		ran(a, b, c)
		expect(len(w.batches) == 1, "three tasks ran as %v", w.batches)
	}},
	{"batch-filled-going-idle", batched, func(w *world) {
		w.pool(1, 1, 4, batchesOf(2))
		running := w.start(w.blocker(), w.quick())
		a, b := w.start(w.quick()), w.quick()
		sched.Race(running.gate.open, w.execute(b))
		ran(a, b)
	}},
	{"batch-fills-the-queue", batched, func(w *world) {
		w.pool(1, 1, 3, batchesOf(8))
		a, b, c := w.start(w.quick()), w.quick(), w.quick()
		sched.Race(w.execute(b), w.execute(c))
		ran(a, b, c)
	}},
	{"batch-alarm-submit", batched, func(w *world) {
		w.pool(1, 1, 4, batchesOf(3))
		a, b := w.start(w.quick()), w.quick()
		sched.Race(advancing(batchWait), w.execute(b))
		ran(a)
		advance(batchWait)
		ran(b)
	}},
	{"batch-alarm-filled", batched, func(w *world) {
		w.pool(1, 1, 4, batchesOf(3))
		a, b, c := w.start(w.quick()), w.quick(), w.quick()
		sched.Race(advancing(batchWait), w.execute(b, c))
		ran(a)
		advance(batchWait)
		ran(b, c)
	}},
	{"batch-filled-Stop", batched, func(w *world) {
		w.pool(1, 1, 4, batchesOf(2))
		a, b := w.start(w.quick()), w.quick()
		sched.Race(w.execute(b), w.stop(a))
		advance(batchWait)
		ran(b)
	}},
	// The task that is left came on the lease, and so has no time of its own.
	{"batch-first-Stop-submit", batched, func(w *world) {
		w.pool(1, 1, 4, batchesOf(3))
		a, b := w.start(w.quick()), w.quick()
		sched.Race(w.execute(b), w.stop(a))
		expect(b.Runs() == 0, "a batch has started early")
		advance(batchWait)
		ran(b)
	}},
	{"batch-member-Cancel", batched, func(w *world) {
		w.pool(1, 1, 4, batchesOf(2))
		a, b := w.start(w.quick()), w.start(w.blocker())
		sched.Race(b.gate.open, func() { a.future.Cancel() })
		expect(outcome(b) == nil, "the other task of the batch gave %v", outcome(b))
	}},
	{"batch-submit-Shutdown", batched, func(w *world) {
		w.pool(1, 1, 4, batchesOf(3))
		a := w.start(w.quick())
		sched.Race(w.execute(w.quick()), w.Shutdown)
		ran(a)
	}},
	{"batch-filled-ShutdownNow", batched, func(w *world) {
		w.pool(1, 1, 4, batchesOf(2))
		w.start(w.quick())
		sched.Race(w.submit(background, w.quick()), w.shutdownNow)
	}},
	{"batch-split-submit", flow.With(harness.Batch, harness.Retry), func(w *world) {
		w.pool(1, 1, 4, batchesOf(2), retryAfter(0))
		a, b, late := gated(w.flaky()), w.quick(), w.quick()
		b.retried = true
		w.start(a, b)
		sched.Race(a.gate.open, w.execute(late))
		advance(batchWait)
		slices.SortFunc(w.batches, slices.Compare)
		expect(slices.EqualFunc(w.batches, [][]int{{0}, {0, 1}, {1}, {2}}, slices.Equal), "the batches were %v", w.batches)
	}},
}

const batchWait = time.Second

func batchesOf(size int) option {
	return func(c *harness.Config) { c.BatchSize, c.BatchWait = size, batchWait }
}

// runBatch is the handler of every pool that runs batches. One task's failure is that of them all.
func (w *world) runBatch(ctx context.Context, tasks []*harness.Task) ([]int, error) {
	var ids, failures []int
	for _, t := range tasks {
		ids, failures = append(ids, t.ID), append(failures, w.tasks[t.ID].failures+1)
	}
	w.batches = append(w.batches, ids)
	results, err := harness.RunAll(ctx, tasks)
	if err != nil {
		for i, id := range ids {
			w.tasks[id].failures = failures[i]
		}
	}
	return results, err
}
