//go:build explore

package scenarios

import (
	"errors"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/context"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/rt"
	"github.com/poolgen/poolgen/internal/verify/harness"
	v "github.com/poolgen/poolgen/internal/verify/variants"
)

// In these a Do finds a place on offer, and so can take it and return it without the lock.
// Each task checks, as it starts, that no more than the pool's limit are running.
var loanScenarios = []scenario{
	{"offer-Do-Do", all, func(w *world) {
		w.pool(1, 1, 1, when(executor.Block))
		w.offerPlace()
		a, b := w.quick(), w.quick()
		sched.Race(w.do(background, a), w.do(background, b))
		ran(a, b)
	}},
	// The second Do takes the lock, which ends the offer of a place that may be on loan.
	{"offer-Do-Do-two-places", []harness.Variant{v.Fixed, v.Cached}, func(w *world) {
		w.pool(2, 2, 0)
		w.offerPlace()
		a, b, refused := w.blocker(), w.blocker(), w.quick()
		sched.Race(w.do(background, a), w.do(background, b))
		ran(a, b)
		aside(w.do(background, refused))
		expect(errors.Is(refused.err, executor.ErrFull), "a third Do on two places gave %v", refused.err)
		sched.Race(a.gate.open, b.gate.open)
	}},
	{"offer-Do-Execute", all, func(w *world) {
		w.pool(1, 1, 1, when(executor.Block))
		w.offerPlace()
		a, b := w.quick(), w.quick()
		sched.Race(w.do(background, a), w.execute(b))
		ran(a, b)
	}},
	{"offer-Do-queued-task", queues, func(w *world) {
		w.pool(1, 1, 2)
		w.offerPlace()
		sched.Race(w.do(background, w.quick()), func() { w.execute(w.noting(0))(); w.do(background, w.noting(1))() })
		w.ranInOrder(0, 1)
	}},
	{"offer-Do-Stats", queues, func(w *world) {
		w.pool(1, 1, 1)
		w.offerPlace()
		a, b := w.quick(), w.quick()
		sched.Race(func() { w.do(background, a)(); w.do(background, b)() }, func() {
			s := w.Stats()
			expect(s.Workers == 1 && s.Active <= 1 && s.Queued == 0, "the one place is miscounted: %v", s)
			expect(s.Completed >= 1 && s.Completed <= uint64(1+a.Runs()+b.Runs()), "%d tasks have started, but: %v", 1+a.Runs()+b.Runs(), s)
		})
		expect(w.Stats().Completed == 3, "three tasks have run, but: %v", w.Stats())
	}},
	{"offer-Do-Shutdown", all, func(w *world) {
		w.pool(1, 1, 1)
		w.offerPlace()
		a, late, closed := w.quick(), w.quick(), false
		sched.Race(w.do(background, a), func() {
			w.Shutdown()
			w.do(background, late)()
			closed = w.Close() == nil && w.running.Load() == 0
		})
		expect(closed, "Close did not return, or returned while Do ran")
		expect(a.err == nil || errors.Is(a.err, executor.ErrShutdown), "Do gave %v", a.err)
		expect(errors.Is(late.err, executor.ErrShutdown), "Do gave %v after Shutdown", late.err)
	}},
	{"offer-Do-ShutdownNow", queues, func(w *world) {
		w.pool(1, 1, 1)
		w.offerPlace()
		a := w.task(func(ctx context.Context) error { rt.Await(ctx.Done(), nil); return nil })
		sched.Race(w.do(background, a), w.shutdownNow)
		expect(a.answered, "ShutdownNow did not reach the context of Do")
	}},
	{"offer-Do-Pause", queues, func(w *world) {
		w.pool(1, 1, 2)
		w.offerPlace()
		a, late := w.quick(), w.quick()
		sched.Race(w.do(background, a), func() { w.Pause(); w.do(background, late)() })
		expect(late.Runs() == 0, "Do ran during a pause")
		now(w.Resume)
		ran(a, late)
	}},
	{"offer-Do-shrink", []harness.Variant{v.Fixed, v.Eager}, func(w *world) {
		w.pool(2, 2, 2)
		w.start(w.blocker())
		w.offerPlace()
		a, late := w.quick(), w.quick()
		sched.Race(w.do(background, a), func() {
			w.reconfigure(func(c *harness.Config) { c.Core, c.Max = 1, 1 })()
			w.do(background, late)()
		})
		expect(late.Runs() == 0, "Do ran beyond the new limit")
		expect(w.Stats().Workers == 1, "the surplus place is kept: %v", w.Stats())
	}},
	{"offer-Do-WaitIdle", queues, func(w *world) {
		w.pool(1, 1, 1)
		w.offerPlace()
		a, idle := w.quick(), false
		sched.Race(w.do(background, a), func() {
			wasRunning := w.running.Load() == 1
			idle = w.WaitIdle(background) == nil
			expect(!wasRunning || w.running.Load() == 0, "WaitIdle returned while Do ran")
		})
		expect(idle, "WaitIdle missed the end of Do")
	}},
	{"offer-Do-keep-alive", []harness.Variant{v.Fixed, v.Cached, v.Elastic, v.Scheduled}, func(w *world) {
		w.pool(1, 1, 1, expiring)
		w.offerPlace()
		a := w.quick()
		sched.Race(w.do(background, a), func() { sched.Advance(keepAlive) })
		ran(a)
		advance(keepAlive)
		advance(keepAlive) // an alarm that was being set during the first step is late by it
		expect(sched.Armed() == 0 && w.Stats().Workers == 0, "the place has not expired: %v", w.Stats())
	}},
	{"offer-failing-Do-Stats", queues, func(w *world) {
		w.pool(1, 1, 1)
		w.offerPlace()
		a := w.task(func(context.Context) error { return errTask })
		var err error
		sched.Race(func() { _, err = w.Do(background, a.Task) }, func() {
			s := w.Stats()
			expect(s.Completed-s.Failed == 1, "one task has succeeded, but: %v", s)
		})
		expect(errors.Is(err, errTask), "Do gave %v", err)
		next := w.quick()
		aside(w.do(background, next))
		ran(next)
	}},
	// A series is out of the queue while it runs, so the other place can be on offer when it comes back.
	{"offer-Do-series", scheduled, func(w *world) {
		w.pool(2, 2, executor.Unbounded)
		series, a := w.series(), w.quick()
		series.gate = new(gate)
		advance(time.Second)
		w.offerPlace()
		sched.Race(w.do(background, a), series.gate.open)
		ran(a, series)
		advance(time.Second)
		expect(series.Runs() == 2, "the series has run %d times in two periods", series.Runs())
	}},
}

// offerPlace leaves a place on offer. Any call that looks at the queue, such as Stats, would end the offer.
func (w *world) offerPlace() {
	first := w.quick()
	aside(w.do(background, first))
	ran(first)
}
