//go:build explore

package scenarios

import (
	"errors"
	"slices"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/context"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/rt"
	"github.com/poolgen/poolgen/internal/verify/harness"
	v "github.com/poolgen/poolgen/internal/verify/variants"
)

var rallying = []harness.Variant{v.Fixed, v.Single, v.Cached}

// awaited starts a task whose worker will open the mailbox when its gate opens.
func (w *world) awaited() *task {
	a := w.start(w.blocker())
	a.future.Done()
	return a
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

var rallyScenarios = []scenario{
	{"rally-goes-on", rallying, func(w *world) {
		w.pool(1, 1, 0)
		a, b, d := w.awaited(), w.quick(), w.quick()
		sched.Race(a.gate.open, after(a, w.submit(background, b), after(b, w.submit(background, d))))
		ran(b, d)
	}},
	{"rally-order", rings, func(w *world) {
		w.pool(1, 1, 2)
		var order []int
		noting := func(n int) *task { return w.doing(func() { order = append(order, n) }) }
		a := w.awaited()
		sched.Race(a.gate.open, after(a, w.submit(background, noting(0)), w.execute(noting(1))))
		expect(slices.Equal(order, []int{0, 1}), "ran in the order %v", order)
	}},
	{"rally-credits", rings, func(w *world) {
		w.pool(1, 1, 1)
		w.start(w.quick()) // so that the next task goes through the ring, which then has room for jobs
		var order []int
		noting := func(n int) *task { return w.doing(func() { order = append(order, n) }) }
		a := w.awaited()
		sched.Race(a.gate.open, after(a, w.submit(background, noting(0)), w.submit(background, noting(1))))
		expect(slices.Equal(order, []int{0, 1}), "ran in the order %v", order)
	}},
	{"rally-room", rallying, func(w *world) {
		w.pool(1, 1, 0)
		a, b, d := w.awaited(), w.blocker(), w.blocker()
		sched.Race(a.gate.open, after(a, w.submit(background, b), w.submit(background, d)))
		expect(b.err == nil && errors.Is(d.err, executor.ErrFull), "two submits to one worker gave %v and %v", b.err, d.err)
	}},
	{"rally-Shutdown", rallying, func(w *world) {
		w.pool(1, 1, 0)
		a, b := w.awaited(), w.quick()
		sched.Race(a.gate.open, after(a, w.Shutdown, w.submit(background, b)))
		expect(errors.Is(b.err, executor.ErrShutdown), "a submit after Shutdown gave %v", b.err)
	}},
	{"rally-after-Shutdown", rallying, func(w *world) {
		w.pool(1, 1, 0)
		a, b := w.awaited(), w.quick()
		now(w.Shutdown)
		sched.Race(a.gate.open, after(a, w.submit(background, b)))
		expect(errors.Is(b.err, executor.ErrShutdown), "a submit after Shutdown gave %v", b.err)
	}},
	{"rally-ShutdownNow", rallying, func(w *world) {
		w.pool(1, 1, 0)
		a := w.awaited()
		sched.Race(a.gate.open, after(a, w.submit(background, w.quick()), w.shutdownNow))
	}},
	{"rally-Stop", rallying, func(w *world) {
		w.pool(1, 1, 0)
		a, b, stopped := w.awaited(), w.quick(), false
		sched.Race(a.gate.open, after(a, w.submit(background, b), func() { stopped = b.future.Stop() }))
		expect(stopped == (b.Runs() == 0), "Stop said %v of a task that ran %d times", stopped, b.Runs())
	}},
	{"rally-WaitIdle", rallying, func(w *world) {
		w.pool(1, 1, 0)
		a, b, idle := w.awaited(), w.quick(), false
		sched.Race(a.gate.open, after(a, w.submit(background, b), func() { idle = w.WaitIdle(background) == nil && rt.Closed(b.future.Done()) }))
		expect(idle, "WaitIdle did not return, or returned early")
	}},
	{"rally-two-workers", []harness.Variant{v.Fixed}, func(w *world) {
		w.pool(2, 2, 0)
		a, b, d, e := w.awaited(), w.awaited(), w.blocker(), w.blocker()
		sched.Race(func() { a.gate.open(); b.gate.open() }, after(a, after(b, w.submit(background, d), w.submit(background, e))))
		ran(d, e)
	}},
	// The job loses its worker to a smaller pool, and must still end with its context.
	{"rally-shrink", []harness.Variant{v.Fixed}, func(w *world) {
		w.pool(2, 2, 1)
		w.start(w.blocker())
		a, b := w.awaited(), w.quick()
		ctx, cancel := context.WithCancelCause(background)
		sched.Race(a.gate.open, after(a, w.submit(ctx, b), w.reconfigure(func(c *harness.Config) { c.Core, c.Max = 1, 1 })))
		now(func() { cancel(nil) })
		expect(w.Stats().Queued == 0, "a canceled task holds room")
	}},
}

// standingBy races with a worker that has run futures in a row, and is about to run out.
func standingBy(rival func(w *world, b *task)) func(*world) {
	return func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		a, b := w.start(w.blocker(), w.quick()), w.quick()
		a.future.Done()
		sched.Race(a.gate.open, func() { rival(w, b) })
	}
}

var standbyScenarios = []scenario{
	{"standby-submit", rings, standingBy(func(w *world, b *task) { w.submit(background, b)(); w.execute(w.quick())() })},
	{"standby-Shutdown", rings, standingBy(func(w *world, b *task) { w.execute(b)(); w.Shutdown() })},
}

var watchScenarios = []scenario{
	{"watch-cancel", queues, func(w *world) {
		w.pool(1, 1, 3)
		w.start(w.blocker())
		ctx, cancel := context.WithCancelCause(background)
		sched.Race(func() { w.submit(ctx, w.quick())(); w.submit(ctx, w.quick())() }, func() { cancel(nil) })
		expect(w.Stats().Queued == 0, "a canceled task holds room")
	}},
	{"watch-joins", rings, func(w *world) {
		w.pool(1, 1, 4)
		a, b, d := w.start(w.blocker()), w.quick(), w.quick()
		ctx, cancel := context.WithCancelCause(background)
		now(w.submit(ctx, b))
		w.Stats()
		w.start(w.blocker())
		sched.Race(a.gate.open, func() { w.submit(ctx, d)(); w.Stats() })
		now(func() { cancel(nil) })
		expect(w.Stats().Queued == 0, "a canceled task holds room")
	}},
	{"watch-fires", rings, func(w *world) {
		w.pool(1, 1, 3)
		w.start(w.blocker())
		ctx, cancel := context.WithCancelCause(background)
		now(w.submit(ctx, w.quick()))
		w.Stats()
		sched.Race(func() { w.submit(ctx, w.quick())(); w.Stats() }, func() { cancel(nil) })
		expect(w.Stats().Queued == 0, "a canceled task holds room")
	}},
	{"survey-blocked", queues, func(w *world) {
		w.pool(1, 1, 1, when(executor.Block))
		w.start(w.blocker())
		b := w.quick()
		ctx, cancel := context.WithCancelCause(background)
		sched.Race(w.submit(ctx, w.quick()), w.execute(b))
		now(func() { cancel(nil) })
		expect(accepted(b) == 1, "a submitter waits for the room of a canceled task")
	}},
	{"survey-rivals", queues, func(w *world) {
		w.pool(1, 1, 1)
		w.start(w.blocker())
		b := w.quick()
		ctx, cancel := context.WithCancelCause(background)
		now(w.submit(ctx, w.quick()))
		now(func() { cancel(nil) })
		sched.Race(func() { w.Stats() }, w.execute(b))
		expect(accepted(b) == 1, "the room of a task that was canceled long ago gave %v", b.err)
	}},
	{"survey-Done", queues, func(w *world) {
		w.pool(1, 1, 2)
		w.start(w.quick())
		b := w.quick()
		ctx, cancel := context.WithCancelCause(background)
		var done <-chan struct{}
		sched.Race(func() { w.execute(w.blocker())(); w.submit(ctx, b)(); done = b.future.Done() })
		now(func() { cancel(nil) })
		expect(rt.Closed(done), "a future misses the end of its context")
	}},
	{"survey-Close", queues, func(w *world) {
		w.pool(1, 1, 1)
		a := w.start(w.blocker())
		ctx, _ := context.WithCancelCause(background)
		sched.Race(w.submit(ctx, w.quick()), func() { w.Shutdown(); a.gate.open() })
	}},
}
