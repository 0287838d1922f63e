//go:build explore

package scenarios

import (
	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/context"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/rt"
)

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
	{"expiry-wakes-submitter", queues, func(w *world) {
		w.pool(1, 1, 1, when(executor.Block))
		w.start(w.blocker())
		b := w.quick()
		ctx, cancel := context.WithCancelCause(background)
		sched.Race(w.submit(ctx, w.quick()), w.execute(b))
		now(func() { cancel(nil) })
		expect(accepted(b) == 1, "a submitter waits for the room of a canceled task")
	}},
	{"expiry-Stats-submit", queues, func(w *world) {
		w.pool(1, 1, 1)
		w.start(w.blocker())
		b := w.quick()
		ctx, cancel := context.WithCancelCause(background)
		now(w.submit(ctx, w.quick()))
		now(func() { cancel(nil) })
		sched.Race(func() { w.Stats() }, w.execute(b))
		expect(accepted(b) == 1, "the room of a task that was canceled long ago gave %v", b.err)
	}},
	{"expiry-closes-Done", queues, func(w *world) {
		w.pool(1, 1, 2)
		w.start(w.quick())
		b := w.quick()
		ctx, cancel := context.WithCancelCause(background)
		var done <-chan struct{}
		sched.Race(func() { w.execute(w.blocker())(); w.submit(ctx, b)(); done = b.future.Done() })
		now(func() { cancel(nil) })
		expect(rt.Closed(done), "a future misses the end of its context")
	}},
	{"watch-Shutdown", queues, func(w *world) {
		w.pool(1, 1, 1)
		a := w.start(w.blocker())
		ctx, _ := context.WithCancelCause(background)
		sched.Race(w.submit(ctx, w.quick()), func() { w.Shutdown(); a.gate.open() })
	}},
}
