package harness

import (
	"context"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/executor"
)

func timeout(d time.Duration) option { return func(c *Config) { c.Timeout = d } }

func (e *env) maxWait(d time.Duration) option {
	e.applies(!e.is(Cached, Scheduled), "its kind has no MaxWait")
	return func(c *Config) { c.MaxWait = d }
}

// untilDone returns a task that notes when its context ends, and why.
func (e *env) untilDone() *Task {
	return e.task(func(ctx context.Context) error {
		<-ctx.Done()
		e.note("%d:%v", e.now()/ms, ctx.Err() == context.DeadlineExceeded) // Err must be this very value
		return nil
	})
}

func (e *env) isOverdue(err error) {
	e.t.Helper()
	for _, want := range []error{executor.ErrOverloaded, executor.ErrFull, executor.ErrDiscarded} {
		e.ErrorIs(err, want)
	}
}

var timeoutRows = []row{
	// The timeout holds for every way to submit, and a task that outlasts it is late but keeps its own outcome.
	{"TIMEOUT-1", func(e *env) {
		e.eachWay(func(run func(*Task) error) {
			e.roomy(1, timeout(10*ms))
			e.NoError(run(e.untilDone()))
			e.sequence("10:true")
			e.counts(executor.Stats{Accepted: 1, Completed: 1, Late: 1})
		})
	}},
	// It counts from the start, and not from the submit.
	{"TIMEOUT-2", func(e *env) {
		e.pool(1, 1, 10, timeout(10*ms))
		e.execute(times(3, e.untilDone)...)
		e.sequence("10:true 20:true 30:true")
	}},
	// The earlier of the timeout and the submitter's deadline holds.
	{"TIMEOUT-3", func(e *env) {
		e.needsTaskContext()
		for deadline, want := range map[time.Duration]time.Duration{4 * ms: 4 * ms, time.Hour: 10 * ms} {
			e.roomy(1, timeout(10*ms))
			a := e.blocker()
			e.submitWith(e.within(deadline), a.Task)
			got, _ := e.contextOf(a).Deadline()
			e.Equal(want, time.Until(got))
			e.idles()
			e.Equal(want, e.now())
		}
	}},
	// A live change holds for the tasks that start after it.
	{"TIMEOUT-4", func(e *env) {
		e.roomy(1)
		e.execute(times(3, e.quick)...)
		e.reconfigure(timeout(10 * ms))
		e.execute(e.untilDone())
		e.reconfigure(timeout(0))
		e.sequence("10:true")
		_, limited := e.contextOf(e.block(1)[0]).Deadline()
		e.False(limited)
		e.refuses("Timeout", timeout(-1))
	}},
	// The context ends when the handler does, in any way, and the task is not late.
	{"TIMEOUT-5", func(e *env) {
		for _, exit := range append([]func(){func() {}}, exits...) {
			e.roomy(1, timeout(time.Hour))
			a := e.blocker()
			a.then = exit
			e.execute(a.Task)
			release(a)
			e.ErrorIs(a.context().Err(), context.Canceled)
			e.Zero(e.Stats().Late)
		}
	}},
	// A subtask outlives the handler that submitted it, but not that handler's timeout.
	{"TIMEOUT-6", func(e *env) {
		e.needsTaskContext()
		for _, submit := range []func(*Task){func(t *Task) { e.execute(t) }, func(t *Task) { e.submit(t) }} {
			e.roomy(1, timeout(10*ms))
			child := e.untilDone()
			submit(e.task(func(ctx context.Context) error {
				_, err := e.Submit(ctx, child)
				time.Sleep(4 * ms)
				return err
			}))
			e.sequence("10:true")
		}
	}},
	// What a successful Do returns may go on using its context until the timeout.
	{"TIMEOUT-7", func(e *env) {
		e.needsTaskContext()
		e.eachPlace(func() {
			a := e.blocker()
			close(a.gate)
			e.NoError(e.do(e.t.Context(), a.Task)())
			pass(10*ms - 1)
			e.NoError(a.context().Err())
			pass(1)
			e.ErrorIs(a.context().Err(), context.DeadlineExceeded)
		}, timeout(10*ms))
	}},
	// ShutdownNow and Cancel reach through the timeout with their causes.
	{"TIMEOUT-8", func(e *env) {
		e.roomy(1, timeout(time.Hour))
		a := e.block(1)[0]
		e.ShutdownNow()
		e.terminates()
		e.ErrorIs(context.Cause(a.context()), executor.ErrShutdown)
		if !e.v.Has(Batch) {
			e.roomy(1, timeout(time.Hour))
			b := e.blocker()
			e.True(e.submit(b.Task).Cancel())
			e.ErrorIs(context.Cause(e.contextOf(b)), executor.ErrCanceled)
		}
	}},
	// Each run of a series has a timeout of its own.
	{"TIMEOUT-9", func(e *env) {
		e.scheduled(1, timeout(10*ms))
		e.armed(e.ScheduleAtFixedRate(0, 100*ms, e.untilDone()))
		pass(250 * ms)
		e.startsAt("10:true 110:true 210:true")
	}},
	// A task that runs on its submitter has the timeout too.
	{"TIMEOUT-10", func(e *env) {
		e.applies(e.v.Context, "its handler takes no context")
		e.pool(1, 1, 0, e.when(executor.CallerRuns), timeout(10*ms))
		e.execute(e.sleeping(time.Second), e.untilDone())
		e.sequence("10:true")
	}},
}

var maxWaitRows = []row{
	// Each task is discarded on time although the worker is stuck, and either its future or OnError hears.
	{"WAIT-1", func(e *env) {
		e.pool(1, 1, 10, e.maxWait(10*ms))
		e.block(1)
		future := e.submitted(e.quick())
		pass(4 * ms)
		e.execute(e.quick())
		pass(6*ms - 1)
		e.census(1, 1, 2)
		pass(1)
		e.True(isDone(future))
		e.isOverdue(errorOf(future))
		e.False(future.Started())
		e.Empty(e.reported())
		pass(4 * ms)
		e.Len(e.reported(), 1)
		e.isOverdue(e.reported()[0])
		e.counts(executor.Stats{Accepted: 3, Active: 1, Discarded: 2})
	}},
	// Every call that waits for the task returns the error.
	{"WAIT-2", func(e *env) {
		for _, way := range Ways {
			e.inCase(way.Name, func() {
				e.pool(1, 1, 10, e.maxWait(10*ms))
				e.block(1)
				e.isOverdue(way.Run(background, e.Pool, e.quick()))
				e.Equal(10*ms, e.now())
			})
		}
		e.Empty(e.reported())
	}},
	// A task that starts in time may run for longer, and one that was withdrawn is not discarded too.
	{"WAIT-3", func(e *env) {
		e.pool(1, 1, 10, e.maxWait(10*ms))
		e.execute(e.named("a", 9*ms), e.named("b", time.Second))
		e.True(e.submit(e.quick()).Stop())
		e.sequence("a@0 b@9")
		e.counts(executor.Stats{Accepted: 3, Completed: 2, Canceled: 1})
	}},
	// The room goes to a blocked submitter, whose task's wait begins then.
	{"WAIT-4", func(e *env) {
		e.full(e.maxWait(10*ms), e.when(executor.Block))
		call := e.blockedSubmit(e.quick())
		pass(10 * ms)
		e.NoError(e.outcomeOf(call))
		pass(10*ms - 1)
		e.census(1, 1, 1)
		pass(1)
		e.census(1, 1, 0)
	}},
	// A live change holds for the tasks that are waiting under the old value, and 0 spares them.
	{"WAIT-5", func(e *env) {
		for next, want := range map[time.Duration][]int{2 * ms: {0, 0, 0}, 7 * ms: {1, 0, 0}, 15 * ms: {1, 1, 0}, 0: {1, 1, 1}} {
			e.full(e.maxWait(10 * ms))
			pass(5 * ms)
			e.reconfigure(e.maxWait(next))
			var queued []int
			for _, d := range []time.Duration{0, 5 * ms, 5 * ms} {
				pass(d)
				queued = append(queued, e.Stats().Queued)
			}
			e.Equal(want, queued, "after a change to %v", next)
		}
		e.refuses("MaxWait", e.maxWait(-1))
	}},
	// Once it is turned on, it holds for the next task, which must not slip in by a faster way.
	{"WAIT-6", func(e *env) {
		limit := e.maxWait(10 * ms)
		e.pool(1, 1, 10)
		e.block(1)
		e.reconfigure(limit)
		_, err := e.ExecuteAll(background, times(3, e.quick))
		e.NoError(err)
		pass(10 * ms)
		e.census(1, 1, 0)
		e.Len(e.reported(), 3)
	}},
	// It goes on during a pause, and after Shutdown.
	{"WAIT-7", func(e *env) {
		e.paused(10, e.maxWait(10*ms))
		e.execute(e.quick())
		e.idles()
		e.Equal(10*ms, e.now())
		_, _, future := e.full(e.maxWait(10 * ms))
		e.Shutdown()
		pass(10 * ms)
		e.fails(future, executor.ErrOverloaded)
	}},
	// A long backlog goes in one instant, even if OnError does not return.
	{"WAIT-8", func(e *env) {
		for n, exit := range map[int]func(){3000: func() {}, 5: exits[0], 6: exits[1]} {
			e.pool(1, 1, n, e.maxWait(10*ms), func(c *Config) { c.OnError = func(context.Context, *Task, error) { exit() } })
			e.block(1)
			task := e.quick()
			_, err := e.ExecuteAll(background, times(n, func() *Task { return task }))
			e.NoError(err)
			pass(10 * ms)
			e.counts(executor.Stats{Accepted: uint64(n) + 1, Active: 1, Discarded: uint64(n)})
		}
	}},
	// The oldest task goes first, wherever the order has put it.
	{"WAIT-9", func(e *env) {
		e.applies(e.v.Ordered, "it has no order")
		e.pool(1, 1, 10, e.maxWait(10*ms))
		a := e.block(1)[0]
		old := e.submit(e.withRank(5))
		pass(ms)
		urgent := e.withRank(1)
		future := e.submit(urgent)
		pass(9 * ms)
		e.fails(old, executor.ErrOverloaded)
		release(a)
		e.yields(future, urgent)
	}},
}

var loadRows = []row{
	// Stats has the limits, and follows a change to them.
	{"LOAD-1", func(e *env) {
		limits := func() []int { s := e.Stats(); return []int{s.MaxWorkers, s.Capacity} }
		e.tight()
		e.Equal([]int{1, e.Config().Queue}, limits())
		e.reconfigure(func(c *Config) { c.Core, c.Max, c.Queue = 3, 3, unbounded })
		if e.is(Cached) {
			e.Equal([]int{3, 0}, limits())
		} else {
			e.Equal([]int{e.upTo(3), unbounded}, limits())
		}
	}},
	// Blocked counts the submitters that wait now, however their waits end.
	{"LOAD-2", func(e *env) {
		a := e.saturated(e.when(executor.Block))
		async(func() error { return e.ExecuteContext(e.within(ms), e.quick()) })
		for range 3 {
			e.blockedSubmit(e.blocker().Task)
		}
		e.Equal([]int{4, 1}, []int{e.Stats().Blocked, e.Stats().Busy})
		pass(ms)
		e.Equal(3, e.Stats().Blocked)
		release(a)
		e.Less(e.Stats().Blocked, 3)
		e.Shutdown()
		synctest.Wait()
		e.Zero(e.Stats().Blocked)
	}},
	// A task is late if it finishes after the context that governs it has ended, and only then.
	{"LOAD-3", func(e *env) {
		e.roomy(1)
		for i, step := range []struct {
			late   uint64
			submit func(*Task)
		}{
			{0, func(t *Task) { e.submitWith(e.within(time.Hour), t) }},
			{0, func(t *Task) { e.NoError(e.ExecuteContext(e.within(ms), t)) }},
			{1, func(t *Task) { e.submitWith(e.within(ms), t) }},
			{2, func(t *Task) { e.submit(t).Cancel() }},
			{3, func(t *Task) { _ = e.do(e.within(ms), t)() }},
		} {
			step.submit(e.sleeping(2 * ms))
			e.idles()
			e.Equal(step.late, e.Stats().Late, "step %d", i)
		}
	}},
	// Running lists the tasks whose handlers have not returned, the oldest first.
	{"LOAD-4", func(e *env) {
		e.roomy(e.upTo(2), func(c *Config) { c.Timings = true })
		var want []executor.RunningTask[*Task]
		var blockers []*blocker
		for range e.upTo(2) {
			blockers = append(blockers, e.block(1)...)
			want = append(want, executor.RunningTask[*Task]{Task: blockers[len(want)].Task, Since: time.Now()})
			pass(ms)
		}
		got := e.Running()
		e.Len(got, len(want))
		for i := range want {
			e.Same(want[i].Task, got[i].Task)
			e.WithinDuration(want[i].Since, got[i].Since, 0)
		}
		release(blockers...)
		e.Empty(e.Running())
	}},
}
