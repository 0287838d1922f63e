package harness

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/executor"
)

// do returns a call of Do on the pool made last.
func (e *env) do(ctx context.Context, task *Task) func() error {
	p := e.Pool
	return func() error { _, err := p.Do(ctx, task); return err }
}

// onWorkers gives a pool a Spawn, which keeps Do off the caller's goroutine.
var onWorkers = spawnWhile(func() bool { return true })

// eachPlace calls check with a new pool on which Do runs on its caller, and with one on which it uses a worker.
func (e *env) eachPlace(check func(), options ...option) {
	e.inCase("Do runs on its caller", func() { e.roomy(1, options...); check() })
	e.inCase("Do uses a worker", func() { e.roomy(1, append(options, onWorkers)...); check() })
}

// noteHooks notes each call of BeforeExecute and AfterExecute.
func (e *env) noteHooks(c *Config) {
	c.BeforeExecute = func(ctx context.Context, task *Task) context.Context {
		e.note("before %d", task.ID)
		return context.WithValue(ctx, key{}, "hooked")
	}
	c.AfterExecute = func(_ context.Context, task *Task, _ error) { e.note("after %d", task.ID) }
}

// overlapping returns a task that takes a millisecond, and the most runs of it that there have been at once.
func (e *env) overlapping() (*Task, *atomic.Int32) {
	var peak atomic.Int32
	var running int32
	count := func(change int32) {
		e.mu.Lock()
		defer e.mu.Unlock()
		running += change
		peak.Store(max(peak.Load(), running))
	}
	return e.doing(func() { count(1); time.Sleep(ms); count(-1) }), &peak
}

var doRows = []row{
	// On an idle pool Do runs on its caller, in the place of an idle worker or a new one, and counts like any task.
	{"DO-1", func(e *env) {
		e.without(Batch, State)
		for _, idleWorker := range []bool{false, true} {
			e.roomy(1)
			if idleWorker {
				e.execute(e.quick())
			}
			before := e.Stats().Completed
			var during executor.Stats
			task := e.doing(func() { during = e.Stats() })
			ranOn := located(task)
			result, err := e.Do(background, task)
			e.NoError(err)
			e.isResultOf(task, result)
			e.Equal(goroutine(), *ranOn)
			e.Equal(executor.Stats{Workers: 1, Largest: 1, Active: 1, Accepted: before + 1, Completed: before}, withoutLimits(during))
			e.close()
			e.Equal(executor.Stats{State: executor.Terminated, Largest: 1, Accepted: before + 1, Completed: before + 1}, withoutLimits(e.Stats()))
		}
	}},
	// It holds that place: another task waits for it, and starts when it ends.
	{"DO-2", func(e *env) {
		for _, idleWorkers := range []int{0, 1} {
			e.tight(e.when(executor.Block))
			e.Prestart(idleWorkers)
			a, next := e.blocker(), e.quick()
			call := async(e.do(background, a.Task))
			submit := async(func() error { return e.Execute(next) })
			e.Equal(1, a.Runs())
			e.Zero(next.Runs())
			release(a)
			e.NoError(e.outcomeOf(call))
			e.NoError(e.outcomeOf(submit))
			e.Equal(1, next.Runs())
		}
	}},
	// Callers and workers together never run more than max tasks.
	{"DO-3", func(e *env) {
		n := e.upTo(2)
		e.NoError(e.try(n, n, 1, e.when(executor.Block)))
		task, peak := e.overlapping()
		together(8, func(caller int) {
			for range 10 {
				if caller < 2 {
					assert.NoError(e.t, e.Execute(task))
				} else {
					assert.NoError(e.t, e.do(background, task)())
				}
			}
		})
		e.close()
		e.Equal(80, task.Runs())
		e.EqualValues(n, peak.Load())
		e.Equal(n, e.Stats().Largest)
	}},
	// On a busy pool it takes its turn, by arrival or by rank.
	{"DO-4", func(e *env) {
		e.pool(1, 1, 10)
		a, earlier, mine, later := e.block(1)[0], e.withRank(2), e.withRank(1), e.withRank(1)
		e.execute(earlier)
		call := async(e.do(background, mine))
		e.execute(later)
		e.census(1, 1, 3)
		release(a)
		e.NoError(e.outcomeOf(call))
		if e.v.Ordered {
			e.Equal(ids(a.Task, mine, later, earlier), e.started())
		} else {
			e.Equal(ids(a.Task, earlier, mine, later), e.started())
		}
	}},
	// It takes a place above core only where the admission order would start a worker.
	{"DO-5", func(e *env) {
		e.only(Elastic, Eager)
		e.pool(1, 2, 1)
		e.block(1)
		b := e.blocker()
		ranOn := located(b.Task)
		_, caller := asyncOn(e.do(background, b.Task))
		if e.is(Eager) {
			e.census(2, 2, 0)
			e.Equal(caller, *ranOn)
		} else {
			e.census(1, 1, 1)
		}
	}},
	// A pool with Spawn always uses a worker.
	{"DO-6", func(e *env) {
		e.roomy(1, onWorkers)
		for _, task := range times(2, e.quick) {
			ranOn := located(task)
			result, err := e.Do(background, task)
			e.NoError(err)
			e.isResultOf(task, result)
			e.NotEqual(goroutine(), *ranOn)
		}
	}},
	// An error goes to the caller alone. A panic goes to OnError too, and costs no capacity.
	{"DO-7", func(e *env) {
		e.eachPlace(func() {
			reports := len(e.reported())
			e.isPanic(e.do(background, e.panicking())())
			e.Len(e.reported(), reports+1)
			e.ErrorIs(e.do(background, e.failing())(), errTask)
			e.Equal(e.v.Error, len(e.reported()) == reports+1)
			e.EqualValues(2, e.Stats().Failed)
			e.NoError(e.do(background, e.quick())())
		})
	}},
	// A Goexit on the caller's goroutine gives the place back.
	{"DO-8", func(e *env) {
		e.tight()
		async(e.do(background, e.doing(runtime.Goexit)))
		e.Zero(e.Stats().Active)
		e.EqualValues(1, e.Stats().Failed)
		e.NoError(e.do(background, e.quick())())
		e.close()
	}},
	// On a full pool it meets the policy.
	{"DO-9", func(e *env) {
		for policy, want := range map[executor.Policy]error{
			executor.Abort:      executor.ErrFull,
			executor.Discard:    executor.ErrDiscarded,
			executor.Block:      context.DeadlineExceeded,
			executor.CallerRuns: nil,
		} {
			if e.allows(policy) {
				e.saturated(e.when(policy))
				task := e.quick()
				e.ErrorIs(e.do(e.within(ms), task)(), want, "under %v", policy)
				e.Equal(want == nil, task.Runs() == 1, "under %v", policy)
			}
		}
	}},
	// A queued Do that is discarded, removed or handed back says so.
	{"DO-10", func(e *env) {
		drops := map[error]func(){
			executor.ErrCanceled: func() { e.Len(e.Remove(func(*Task) bool { return true }), 1) },
			executor.ErrShutdown: func() { e.Len(e.ShutdownNow(), 1) },
		}
		if e.allows(executor.DiscardOldest) {
			drops[executor.ErrDiscarded] = func() { e.reconfigure(e.when(executor.DiscardOldest)); e.execute(e.quick()) }
		}
		for want, drop := range drops {
			e.pool(1, 1, 1)
			e.block(1)
			call := async(e.do(background, e.quick()))
			drop()
			e.ErrorIs(e.outcomeOf(call), want)
		}
	}},
	// The hooks and the timings see its task.
	{"DO-11", func(e *env) {
		e.needsTaskContext()
		e.roomy(1, e.noteHooks, func(c *Config) { c.Timings = true })
		e.NoError(e.do(background, e.task(func(ctx context.Context) error {
			e.note("%v", ctx.Value(key{}))
			time.Sleep(time.Second)
			return nil
		}))())
		e.Equal([]string{"before 1", "hooked", "after 1"}, e.noted())
		e.EqualValues(1, e.Timings().Queued.Count())
		e.InDelta(1, e.Timings().Running.Seconds, 1e-9)
	}},
	// Once the handler has started, Do waits for it and gives its result, although the context ends.
	{"DO-12", func(e *env) {
		e.eachPlace(func() {
			task, start := e.sleeping(time.Second), time.Now()
			result, err := e.Do(e.within(ms), task)
			e.NoError(err)
			e.isResultOf(task, result)
			e.Equal(time.Second, time.Since(start))
		})
	}},
	// The handler's context has the caller's values, and ends with the caller's and not on return.
	{"DO-13", func(e *env) {
		e.needsTaskContext()
		e.eachPlace(func() {
			ctx, cancel := context.WithCancelCause(context.WithValue(background, key{}, "v"))
			defer cancel(nil)
			a := e.blocker()
			call := async(e.do(ctx, a.Task))
			release(a)
			e.NoError(e.outcomeOf(call))
			pass(time.Second)
			e.NoError(a.context().Err())
			e.Equal("v", a.context().Value(key{}))
			cancel(errTask)
			e.Equal(bySubmitter, endingOf(e.contextOf(a)))
		})
	}},
	// Shutdown refuses a new Do and waits for one that runs, and ShutdownNow cancels that.
	{"DO-14", func(e *env) {
		e.eachPlace(func() {
			a := e.blocker()
			call := async(e.do(background, a.Task))
			idle, closed := async(func() error { return e.WaitIdle(background) }), async(e.Close)
			e.ErrorIs(e.do(background, e.quick())(), executor.ErrShutdown)
			e.Empty(idle)
			e.Empty(closed)
			e.Empty(e.ShutdownNow())
			e.Equal(byShutdownNow, endingOf(e.contextOf(a)))
			for _, waiter := range []<-chan error{call, idle, closed} {
				e.NoError(e.outcomeOf(waiter))
			}
		})
	}},
	// A smaller max counts the places that callers hold.
	{"DO-15", func(e *env) {
		e.pool(2, 2, 1)
		a, b, next := e.blocker(), e.blocker(), e.quick()
		async(e.do(background, a.Task))
		async(e.do(background, b.Task))
		e.execute(next)
		e.reconfigure(sizes(1, 1))
		release(a)
		e.Zero(next.Runs())
		release(b)
		e.Equal(1, next.Runs())
	}},
	// A nil context, a nil task and a context that has ended are refused, although a place is free.
	{"DO-16", func(e *env) {
		e.roomy(1)
		e.ErrorContains(e.do(nilContext, e.quick())(), "nil")
		e.ErrorIs(e.do(background, nil)(), executor.ErrNilTask)
		e.ErrorIs(e.do(e.within(0), e.quick())(), context.DeadlineExceeded)
		e.Empty(e.started())
	}},
}
