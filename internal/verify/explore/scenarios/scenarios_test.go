//go:build explore

package scenarios

import (
	"errors"
	"runtime"
	"slices"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/atomic"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/context"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/rt"
	"github.com/poolgen/poolgen/internal/verify/harness"
	v "github.com/poolgen/poolgen/internal/verify/variants"
)

var (
	all       = []harness.Variant{v.Fixed, v.Single, v.Cached, v.Elastic, v.Eager, v.Scheduled, v.FixedByRank}
	queues    = []harness.Variant{v.Fixed, v.Single, v.Scheduled, v.FixedByRank}
	rings     = []harness.Variant{v.Fixed, v.Single}
	wide      = []harness.Variant{v.Fixed, v.Cached, v.Elastic, v.Eager, v.Scheduled, v.EagerByRank}
	growing   = []harness.Variant{v.Cached, v.Elastic, v.Eager, v.ElasticByRank}
	scheduled = []harness.Variant{v.Scheduled}
)

var scenarios = slices.Concat(shutdownScenarios, roomScenarios, blockedScenarios, queueScenarios, futureScenarios, timerScenarios,
	rallyScenarios, standbyScenarios, watchScenarios)

// submitAgainst races a submit on credit, whose worker is about to finish, with a shutdown.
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
	// One worker expires while another is on its way, so credits are out.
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
	{"WaitIdle-Stats", queues, func(w *world) {
		w.pool(1, 1, 2)
		a, b := w.start(w.blocker()), w.start(w.quick())
		idle := false
		sched.Race(a.gate.open, func() { b.future.Cancel() }, func() {
			before, after := w.Stats(), w.Stats()
			expect(before.Completed <= after.Completed && after.Completed <= 2 && after.Queued >= 0 && after.Active >= 0, "%v, then %v", before, after)
			idle = w.WaitIdle(background) == nil && rt.Closed(a.future.Done())
		})
		expect(idle, "WaitIdle did not return, or returned early")
	}},
}

var blockedScenarios = []scenario{
	{"blocked-take", all, func(w *world) {
		w.pool(1, 1, 1, when(executor.Block))
		a, b := w.fill(), w.blocker()
		sched.Race(w.execute(b), a.gate.open)
		expect(accepted(b) == 1, "a submitter waits beside free room")
	}},
	{"two-blocked-two-takes", rings, func(w *world) {
		w.pool(1, 1, 2, when(executor.Block))
		a, b, d := w.start(w.blocker(), w.quick(), w.blocker()), w.blocker(), w.blocker()
		sched.Go(w.execute(b))
		sched.Settle()
		sched.Race(w.execute(d), a.gate.open)
		expect(accepted(b, d) == 2, "a submitter waits beside free room")
	}},
	// A submitter that leaves must pass its wake-up on.
	{"blocked-context", all, func(w *world) {
		w.pool(1, 1, 1, when(executor.Block))
		a, b, d := w.fill(), w.blocker(), w.blocker()
		ctx, cancel := context.WithCancelCause(background)
		sched.Go(func() { b.err = w.ExecuteContext(ctx, b.Task); b.answered = true })
		sched.Go(w.execute(d))
		sched.Settle()
		sched.Race(a.gate.open, func() { cancel(nil) })
		expect(b.answered && accepted(b, d) == 1, "%d were accepted into one slot", accepted(b, d))
	}},
	{"blocked-resize", all, func(w *world) {
		w.pool(1, 1, 1, when(executor.Block))
		w.fill()
		b := w.blocker()
		w.limit = 2
		sched.Race(w.execute(b), w.reconfigure(func(c *harness.Config) {
			if c.Queue++; w.v.Name == v.Cached.Name {
				c.Max++
			}
		}))
		expect(accepted(b) == 1, "a submitter waits beside free room")
	}},
	{"blocked-Shutdown", all, func(w *world) {
		w.pool(1, 1, 1, when(executor.Block))
		w.fill()
		a, b := w.quick(), w.quick()
		sched.Race(w.execute(a), w.execute(b), w.Shutdown)
		expect(errors.Is(a.err, executor.ErrShutdown) && errors.Is(b.err, executor.ErrShutdown), "shutdown left a submitter blocked")
	}},
}

var queueScenarios = []scenario{
	{"wrap-and-grow", rings, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		var order []int
		noting := func(n int) *task { return w.doing(func() { order = append(order, n) }) }
		a := w.start(w.blocker())
		sched.Race(a.gate.open, w.execute(noting(0), noting(1), noting(2), noting(3), noting(4)))
		expect(slices.Equal(order, []int{0, 1, 2, 3, 4}), "ran in the order %v", order)
	}},
	{"grow-two-submitters", rings, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		w.start(w.blocker())
		sched.Race(w.execute(w.quick(), w.quick()), w.submit(background, w.quick()), w.execute(w.quick()))
	}},
	// One taker stalls in its slot while the other and a submitter lap it.
	{"lapped-taker", []harness.Variant{v.Fixed}, func(w *world) {
		w.pool(2, 2, executor.Unbounded)
		a, b := w.start(w.blocker()), w.start(w.blocker())
		now(w.execute(w.quick(), w.quick(), w.quick()))
		sched.Race(a.gate.open, func() {
			b.gate.open()
			sched.Yield()
			w.execute(w.quick(), w.quick(), w.quick())()
		})
	}},
	{"evict-take", []harness.Variant{v.Fixed, v.Single, v.FixedByRank}, func(w *world) {
		w.pool(1, 1, 1, when(executor.DiscardOldest))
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
		a, b := w.start(w.blocker(), w.quick()), w.quick()
		sched.Race(a.gate.open, w.execute(b), func() { w.handBack(w.Remove(func(t *harness.Task) bool { return t.ID == 1 })) })
		ran(b)
	}},
	{"trim-submit", rings, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		a := w.start(w.blocker(), w.quick(), w.quick(), w.quick(), w.quick(), w.quick(), w.quick(), w.quick())
		now(a.gate.open)
		w.start(w.blocker())
		sched.Race(func() { sched.Advance(time.Second) }, w.execute(w.quick(), w.quick()))
	}},
}

var futureScenarios = []scenario{
	{"failure-Stats", queues, func(w *world) {
		w.pool(1, 1, 2, func(c *harness.Config) { c.OnError = func(context.Context, *harness.Task, error) {} })
		w.start(w.quick())
		a := gated(w.task(func(context.Context) error { return errTask }))
		now(w.execute(a, w.blocker()))
		sched.Race(a.gate.open, func() {
			s := w.Stats()
			expect(s.Completed-s.Failed == 1, "one task has succeeded, but: %v", s)
		})
	}},
	{"Cancel-start-completion", queues, func(w *world) {
		w.pool(1, 1, 1)
		a, b := w.start(w.blocker()), w.start(w.quick())
		var canceled bool
		var seen error
		sched.Race(a.gate.open, func() { canceled = b.future.Cancel() }, func() { _, seen = b.future.Get(background) })
		expect(canceled == errors.Is(seen, executor.ErrCanceled), "Cancel said %v and Get %v", canceled, seen)
	}},
	{"Stop-start-sweep", queues, func(w *world) {
		w.pool(1, 1, 3)
		a, b, d := w.start(w.blocker()), w.start(w.quick()), w.start(w.quick())
		var stopped bool
		sched.Race(a.gate.open, func() { d.future.Stop(); stopped = b.future.Stop() })
		expect(stopped == (b.Runs() == 0), "Stop said %v of a task that ran %d times", stopped, b.Runs())
	}},
	{"Cancel-ShutdownNow", queues, func(w *world) {
		w.pool(1, 1, 1)
		w.start(w.blocker())
		b, canceled := w.start(w.quick()), false
		sched.Race(w.shutdownNow, func() { canceled = b.future.Cancel() })
		expect(canceled == (b.returned == 0), "Cancel said %v of a task that was returned %d times", canceled, b.returned)
	}},
	{"Cancel-reaches-context", []harness.Variant{v.Fixed}, func(w *world) {
		w.pool(1, 1, 1)
		a := w.start(gated(w.task(func(ctx context.Context) error { rt.Await(ctx.Done(), nil); return nil })))
		sched.Race(a.gate.open, func() { a.future.Cancel() })
	}},
	{"context-start", queues, func(w *world) {
		w.pool(1, 1, 1)
		a, b := w.start(w.blocker()), w.quick()
		ctx, cancel := context.WithCancelCause(background)
		now(w.submit(ctx, b))
		sched.Race(func() { cancel(nil); a.gate.open() })
		expect(b.Runs() == 0, "a task ran after its context had ended")
	}},
	{"context-submit", queues, func(w *world) {
		w.pool(1, 1, 1)
		w.start(w.blocker())
		ctx, cancel := context.WithCancelCause(background)
		sched.Race(w.submit(ctx, w.quick()), func() { cancel(nil) })
		expect(w.Stats().Queued == 0, "a canceled task holds room")
	}},
	{"Group-failure", []harness.Variant{v.Fixed}, func(w *world) {
		w.pool(1, 1, 2)
		g, a, b := w.Group(background), w.task(func(context.Context) error { return errTask }), w.quick()
		var err error
		sched.Race(func() {
			_, _ = g.Go(a.Task), g.Go(b.Task)
			err = g.Wait()
			expect(w.running.Load() == 0, "Wait returned while a handler ran")
		})
		expect(errors.Is(err, errTask), "Wait gave %v", err)
	}},
	{"Group-canceled", []harness.Variant{v.Fixed}, func(w *world) {
		w.pool(1, 1, 2)
		w.start(w.blocker())
		ctx, cancel := context.WithCancelCause(background)
		g, b := w.Group(ctx), w.quick()
		var err error
		sched.Race(func() { _ = g.Go(b.Task); err = g.Wait() }, func() { cancel(nil) })
		expect(errors.Is(err, executor.ErrCanceled), "Wait gave %v", err)
	}},
	{"Group-canceled-late-Go", []harness.Variant{v.Fixed}, func(w *world) {
		w.pool(1, 1, 2)
		w.start(w.blocker())
		ctx, cancel := context.WithCancelCause(background)
		g, b, returned := w.Group(ctx), w.quick(), false
		sched.Race(func() { _ = g.Go(b.Task) }, func() { cancel(nil); _ = g.Wait(); returned = true })
		expect(returned, "Wait waits for a canceled task")
	}},
	{"InvokeAny", []harness.Variant{v.Fixed}, func(w *world) {
		w.pool(1, 1, 1)
		a, b, result := w.task(func(context.Context) error { return errTask }), w.quick(), -1
		sched.Race(func() { result, _ = w.InvokeAny(background, []*harness.Task{a.Task, b.Task}) })
		expect(result == b.ID, "InvokeAny gave %d", result)
	}},
	{"Map", []harness.Variant{v.Fixed}, mapping(3)},
	{"Map-break", []harness.Variant{v.Fixed}, mapping(1)},
}

func mapping(wanted int) func(*world) {
	return func(w *world) {
		w.pool(1, 1, 2)
		tasks, got, returned := []*harness.Task{w.quick().Task, w.quick().Task, w.quick().Task}, 0, false
		sched.Race(func() {
			for result, err := range w.Map(background, slices.Values(tasks)) {
				expect(result == got && err == nil, "result %d is %d, %v", got, result, err)
				if got++; got == wanted && wanted < len(tasks) {
					break
				}
			}
			returned = w.running.Load() == 0 && w.Stats().Queued == 0
		})
		expect(returned && got == wanted, "Map yielded %d, and did not return or left work behind", got)
	}
}

func advance(d time.Duration) { now(func() { sched.Advance(d) }) }

var timerScenarios = []scenario{
	{"earlier-timer-going-idle", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		a, b := w.start(w.blocker()), w.quick()
		now(w.schedule(time.Hour, w.quick()))
		sched.Race(a.gate.open, w.schedule(time.Second, b))
		advance(time.Second - 1)
		expect(b.Runs() == 0, "a timer fired early")
		advance(1)
		ran(b)
	}},
	{"timer-alarm", scheduled, func(w *world) {
		w.pool(2, 2, executor.Unbounded)
		a, b, d := w.blocker(), w.blocker(), w.quick()
		now(w.schedule(time.Second, a))
		now(w.schedule(time.Hour, d))
		sched.Race(func() { sched.Advance(time.Second) }, w.schedule(time.Second, b))
		advance(time.Second)
		ran(a, b)
	}},
	{"Reschedule-firing", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		a, moved := w.quick(), false
		now(w.schedule(time.Second, a))
		sched.Race(func() { sched.Advance(time.Second) }, func() { moved = a.future.(harness.Timer).Reschedule(time.Minute) })
		expect(moved == (a.Runs() == 0), "Reschedule said %v of a timer that ran %d times", moved, a.Runs())
		advance(time.Minute)
		ran(a)
	}},
	{"series-Cancel", scheduled, endingSeries(harness.Timer.Cancel)},
	{"series-Stop", scheduled, endingSeries(harness.Timer.Stop)},
	{"series-Shutdown", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		w.series()
		sched.Race(func() { sched.Advance(time.Second) }, w.Shutdown)
		expect(w.State() == executor.Terminated, "a series outlived Shutdown")
	}},
	{"cascade-Cancel", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		var order []int
		noting := func(n int) *task { return w.doing(func() { order = append(order, n) }) }
		tasks := []*task{noting(0), w.quick(), noting(1)}
		for _, t := range tasks {
			now(w.schedule(time.Second, t))
		}
		last := noting(2)
		sched.Race(func() { sched.Advance(time.Second); tasks[1].future.Cancel(); w.schedule(0, last)() })
		expect(slices.Equal(order, []int{0, 1, 2}), "equal times ran in the order %v", order)
	}},
	{"cascade-newcomer", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		var order []int
		noting := func(n int) *task { return w.doing(func() { order = append(order, n) }) }
		for n := range 4 {
			now(w.schedule(time.Second, noting(n)))
		}
		last := noting(4)
		sched.Race(func() { sched.Advance(time.Second); w.schedule(0, last)() })
		expect(slices.Equal(order, []int{0, 1, 2, 3, 4}), "equal times ran in the order %v", order)
	}},
	{"intake-Stop-firing", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		w.openIntake(time.Second)
		a, stopped := w.quick(), false
		now(w.schedule(time.Second, a))
		sched.Race(func() { sched.Advance(time.Second) }, func() { stopped = a.future.Stop() })
		expect(stopped == (a.Runs() == 0), "Stop said %v of a timer that ran %d times", stopped, a.Runs())
	}},
	{"intake-ShutdownNow", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		w.openIntake(time.Second)
		a, b := w.quick(), w.quick()
		now(w.schedule(time.Second, a))
		done := a.future.Done()
		sched.Race(func() { a.future.Cancel() }, w.schedule(time.Second, b), func() {
			w.shutdownNow()
			expect(rt.Closed(done), "a timer is not done after ShutdownNow")
		})
	}},
	{"intake-earlier-timer", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		w.openIntake(time.Hour)
		a := w.quick()
		sched.Race(w.schedule(time.Second, a), w.schedule(time.Hour, w.quick()))
		advance(time.Second)
		ran(a)
	}},
	{"intake-order", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		var order []int
		noting := func(n int) *task { return w.doing(func() { order = append(order, n) }) }
		a := w.start(w.blocker())
		now(w.schedule(3*time.Second, noting(1)))
		now(w.schedule(2*time.Second, noting(0)))
		sched.Race(func() { sched.Advance(time.Minute) }, a.gate.open)
		advance(time.Minute) // an alarm that was being set during the step is late by it
		expect(slices.Equal(order, []int{0, 1}), "timers ran in the order %v", order)
	}},
	{"intake-WaitIdle", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		first, idle := w.quick(), false
		now(w.schedule(time.Second, first))
		sched.Race(func() { idle = w.WaitIdle(background) == nil }, func() {
			a, b := w.quick(), w.quick()
			w.schedule(time.Second, a)()
			first.future.Cancel()
			w.schedule(time.Second, b)()
			a.future.Cancel()
			b.future.Cancel()
		})
		expect(idle, "WaitIdle missed a cancel")
	}},
	{"intake-cap", scheduled, func(w *world) {
		w.pool(1, 1, 4)
		w.openIntake(time.Second)
		sched.Race(w.schedule(time.Second, w.quick()), func() {
			w.schedule(time.Second, w.quick())()
			w.schedule(time.Second, w.quick())()
		})
		expect(w.Stats().Queued == 4 && w.Stats().Rejected == 1, "a cap of 4 and 5 timers gave %+v", w.Stats())
	}},
	{"wall-clock-steps-back", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		a := w.quick()
		sched.Race(func() { a.future, a.err = w.ScheduleAt(rt.Origin.Add(time.Minute), a.Task) }, func() { sched.StepWall(-time.Hour) })
		advance(time.Hour)
		expect(a.Runs() == 0, "a timer fired before the wall clock showed its time")
		advance(time.Minute)
		ran(a)
	}},
	{"wall-clock-steps-forward", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		a := w.quick()
		sched.Race(w.scheduleAt(7*time.Hour, a), func() { sched.StepWall(8 * time.Hour) })
		advance(time.Minute)
		ran(a)
	}},
	{"wall-clock-steps-past-several", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		var order []int
		for _, hour := range []int{5, 3, 20, 4} {
			now(w.scheduleAt(time.Duration(hour)*time.Hour, w.doing(func() { order = append(order, hour) })))
		}
		monotonic := w.quick()
		now(w.schedule(2*time.Hour, monotonic))
		advance(time.Hour)
		sched.StepWall(8 * time.Hour)
		advance(time.Minute)
		expect(slices.Equal(order, []int{3, 4, 5}), "the timers of these hours ran: %v", order)
		expect(monotonic.Runs() == 0, "a step of the wall clock hastened a delay")
		advance(11 * time.Hour)
		expect(len(order) == 4, "a timer that the step brought nearer is late")
	}},
	{"wall-clock-steps-past-a-series", scheduled, func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		a := w.quick()
		a.periodic = true
		now(func() { a.future, a.err = w.ScheduleOn(daily{}, a.Task) })
		for day := 1; day <= 2; day++ {
			sched.StepWall(25 * time.Hour)
			advance(time.Minute)
			expect(a.Runs() == day, "%d runs after %d days", a.Runs(), day)
		}
	}},
}

type daily struct{}

func (daily) Next(after time.Time) time.Time { return after.Add(24 * time.Hour) }

// scheduleAt schedules a task for a time on the wall clock, counted from the start of the run.
func (w *world) scheduleAt(offset time.Duration, t *task) func() {
	return func() { t.future, t.err = w.ScheduleAt(rt.Origin.Add(offset), t.Task) }
}

// openIntake schedules one timer to start the worker and set the alarm, and one to open the intake.
func (w *world) openIntake(delay time.Duration) {
	now(w.schedule(delay, w.quick()))
	now(w.schedule(delay, w.quick()))
}

func (w *world) series() *task {
	t := w.quick()
	t.periodic = true
	now(func() { t.future, t.err = w.ScheduleAtFixedRate(time.Second, time.Second, t.Task) })
	return t
}

func endingSeries(end func(harness.Timer) bool) func(*world) {
	return func(w *world) {
		w.pool(1, 1, executor.Unbounded)
		a := w.series()
		sched.Race(func() { sched.Advance(time.Second) }, func() { expect(end(a.future.(harness.Timer)), "a series could not be ended") })
		expect(w.Stats().Queued == 0 && rt.Closed(a.future.Done()), "a series goes on after its end")
	}
}
