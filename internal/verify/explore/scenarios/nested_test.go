//go:build explore

package scenarios

import (
	"errors"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/context"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/rt"
)

// A task that runs in place is beside, or inside, the one that a worker runs, so these raise the world's limit.
var nestedScenarios = []scenario{
	{"Join-take", queues, func(w *world) {
		w.pool(1, 1, 1)
		w.enterRing()
		w.limit = 2
		a, b, joined := w.start(w.blocker()), w.start(w.quick()), false
		sched.Race(a.gate.open, func() {
			result, err := b.taskFuture().Join(background)
			joined = result == b.ID && err == nil
		})
		expect(joined, "Join did not return the task's result")
	}},
	{"Join-Cancel", queues, func(w *world) {
		w.pool(1, 1, 1)
		w.limit = 2
		w.start(w.blocker())
		b, canceled, seen := w.start(w.quick()), false, errTask
		sched.Race(func() { _, seen = b.taskFuture().Join(background) }, func() { canceled = b.future.Cancel() })
		expect(canceled && errors.Is(seen, executor.ErrCanceled) || !canceled && seen == nil, "Cancel said %v and Join %v", canceled, seen)
	}},
	{"Join-ShutdownNow", fixed, func(w *world) {
		w.pool(1, 1, 1)
		w.limit = 2
		w.start(w.blocker())
		b, joined := w.start(w.task(func(ctx context.Context) error { rt.Await(ctx.Done(), nil); return nil })), false
		sched.Race(func() { _, _ = b.taskFuture().Join(background); joined = true }, w.shutdownNow)
		expect(joined, "ShutdownNow neither handed back nor interrupted a task that was joined")
	}},
	{"Fork-nested-on-one-worker", queues, func(w *world) {
		w.pool(1, 1, 1)
		w.limit = 3
		a, b, d := w.quick(), w.quick(), w.quick()
		root := w.forking(w.forking(a), b)
		sched.Race(w.submit(background, root), func() { d.err = w.TryExecute(d.Task) })
		expect(root.err != nil || rt.Closed(root.future.Done()) && a.Runs()+b.Runs() == 2, "nested forks did not finish")
	}},
	// The member keeps the only worker until its sibling has run, so only Wait can run that.
	{"Fork-Wait-asleep-Go", fixed, func(w *world) {
		w.pool(1, 1, 1)
		w.limit = 2
		var siblingRan gate
		g, sibling, over := w.Fork(background), w.doing(siblingRan.open), false
		member := gated(w.doing(func() { w.add(g, sibling)(); siblingRan.wait() }))
		now(w.add(g, member))
		sched.Race(member.gate.open, func() { over = g.Wait() == nil })
		expect(over, "Wait slept beside a task that only it could run")
	}},
}

// forking returns a task that forks the given ones and waits for them.
func (w *world) forking(children ...*task) *task {
	return w.task(func(ctx context.Context) error {
		g := w.Fork(ctx)
		for _, child := range children {
			w.add(g, child)()
		}
		err := g.Wait()
		ran(children...)
		return err
	})
}
