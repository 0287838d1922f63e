package harness

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/poolgen/poolgen/executor"
)

func attempts(n int) option { return backoff(n, 100*ms, 0) }

func backoff(attempts int, first, most time.Duration) option {
	return func(c *Config) { c.Retry = executor.Retry{Attempts: attempts, Backoff: first, MaxBackoff: most} }
}

// after returns errTask, with the pause that is to follow it.
func after(d time.Duration) error { return executor.RetryAfter(errTask, d) }

// retrying makes a pool that gives each task three attempts.
func (e *env) retrying(workers int, options ...option) {
	e.with(Retry)
	e.roomy(workers, append([]option{attempts(3)}, options...)...)
}

var retryRows = []row{
	// A task is one task, with one outcome, in every way to submit it.
	{"RETRY-1", func(e *env) {
		e.eachWay(func(run func(*Task) error) {
			e.retrying(1)
			e.NoError(run(e.named("a", ms, after(10*ms), fmt.Errorf("wrapped: %w", after(20*ms)))))
			e.Equal(33*ms, e.now())
			e.sequence("a@0 a@11 a@32")
			e.counts(executor.Stats{Accepted: 1, Completed: 1, Retried: 2})
		})
		e.Empty(e.reported())
	}},
	// The last error goes to the future, or else once to OnError.
	{"RETRY-2", func(e *env) {
		e.retrying(1)
		e.execute(e.named("a", 0, errSpawn, errSpawn, after(ms)))
		future := e.submit(e.named("b", 0, errSpawn, errSpawn, errTask))
		e.idles()
		e.fails(future, errTask)
		e.Len(e.reported(), 1)
		e.ErrorIs(e.reported()[0], errTask)
		e.counts(executor.Stats{Accepted: 2, Completed: 2, Failed: 2, Retried: 4})
		for _, way := range Ways {
			e.ErrorIs(way.Run(background, e.Pool, e.named("c", 0, errSpawn, errSpawn, errTask)), errTask, way.Name)
		}
		e.Len(e.reported(), 1)
	}},
	// The pause doubles up to its cap, and jitter shortens it by up to half.
	{"RETRY-3", func(e *env) {
		e.retrying(1, backoff(6, 100*ms, 500*ms))
		firstPauses := map[time.Duration]bool{}
		for range 30 {
			var starts []time.Time
			e.execute(e.task(func(context.Context) error { starts = append(starts, time.Now()); return errTask }))
			e.idles()
			e.Len(starts, 6)
			for i, most := range []time.Duration{100 * ms, 200 * ms, 400 * ms, 500 * ms, 500 * ms} {
				e.WithinRange(starts[i+1], starts[i].Add(most/2), starts[i].Add(most))
			}
			firstPauses[starts[1].Sub(starts[0])] = true
		}
		e.Greater(len(firstPauses), 1, "there is jitter")
	}},
	// Many attempts do not overflow the pause, and RetryAfter is exact beyond the cap and below zero.
	{"RETRY-4", func(e *env) {
		e.retrying(1, backoff(100, time.Second, time.Second))
		e.execute(e.failing())
		e.idles()
		e.WithinRange(time.Now(), e.madeAt.Add(99*time.Second/2), e.madeAt.Add(99*time.Second))
		e.retrying(1, backoff(4, ms, ms))
		e.execute(e.named("a", 0, after(time.Minute), after(0), after(-time.Hour)))
		e.sequence("a@0 a@60000 a@60000 a@60000")
	}},
	// Neither a permanent error, a panic nor runtime.Goexit is retried.
	{"RETRY-5", func(e *env) {
		e.retrying(1)
		e.fails(e.submit(e.named("a", 0, fmt.Errorf("wrapped: %w", executor.Permanent(errTask)))), errTask)
		for _, exit := range exits {
			future := e.submit(e.doing(exit))
			e.True(isDone(future))
			e.isPanic(errorOf(future))
		}
		e.counts(executor.Stats{Accepted: 3, Completed: 3, Failed: 3})
	}},
	// The hooks run for each attempt, and the context has its number.
	{"RETRY-6", func(e *env) {
		e.retrying(1, e.noteHooks)
		e.execute(e.task(func(ctx context.Context) error { e.note("%d", executor.Attempt(ctx)); return errTask }))
		e.sequence("before 1 1 after 1 before 1 2 after 1 before 1 3 after 1")
		e.retrying(1)
		e.execute(e.task(func(ctx context.Context) error { e.note("%d", executor.Attempt(ctx)); return errTask }))
		e.idles()
		e.execute(e.task(func(ctx context.Context) error { e.note("%d", executor.Attempt(ctx)); return nil }))
		e.sequence("1 2 3 1")
	}},
	// The pause holds no worker. A retry that is due starts before tasks that have not run, or takes its key's turn.
	{"RETRY-7", func(e *env) {
		e.needsQueue()
		e.retrying(1)
		e.execute(e.named("a", 0, after(5*ms)))
		e.census(1, 0, 1)
		e.execute(e.several("b c", 10*ms)...)
		if e.v.Has(Key) && !e.v.Has(Batch) {
			e.sequence("a@0 b@0 c@10 a@20")
		} else {
			e.sequence("a@0 b@0 a@10 c@10")
		}
	}},
	// A retry holds back the later tasks of its key, and no others.
	{"RETRY-8", func(e *env) {
		e.with(Key)
		e.retrying(2)
		e.execute(e.named("a1", ms, after(10*ms), after(10*ms), errTask), e.named("a2", 0))
		pass(5 * ms)
		e.execute(e.several("a3 b1", 0)...)
		e.sequence("a1@0 b1@5 a1@11 a1@22 a2@23 a3@23")
	}},
	// Between attempts a task is queued, so it can be taken back, which frees its key.
	{"RETRY-9", func(e *env) {
		e.eachWithdrawal(func(submit func(*Task) func()) {
			e.retrying(1)
			withdraw := submit(e.named("a1", 0, after(time.Hour)))
			e.execute(e.named("a2", 0))
			withdraw()
			e.sequence("a1@0 a2@0")
			e.Zero(e.now())
			s := e.Stats()
			e.Equal([]uint64{2, 1, 1, 1}, []uint64{s.Accepted, s.Completed, s.Retried, s.Canceled + s.Returned})
		})
	}},
	// So can one that has no future.
	{"RETRY-10", func(e *env) {
		e.retrying(1)
		tasks := []*Task{e.named("a", 0, after(time.Hour)), e.named("b", 0, after(ms)), e.named("c", 0, after(time.Minute))}
		e.execute(tasks...)
		e.ElementsMatch(ids(tasks[0], tasks[2]), ids(e.Remove(func(t *Task) bool { return t != tasks[1] })...))
		e.sequence("a@0 b@0 c@0 b@1")
	}},
	// Close waits for the retries. Drain and ShutdownNow hand them back.
	{"RETRY-11", func(e *env) {
		e.retrying(1)
		e.execute(e.named("a", ms, after(10*ms), after(10*ms)))
		e.NoError(e.Close())
		e.startsAt("a@0 a@11 a@22")
		for _, stop := range []func() []*Task{
			func() []*Task { return e.ShutdownNow() },
			func() []*Task { unrun, _ := e.Drain(e.within(ms)); return unrun },
		} {
			e.retrying(1)
			tasks := []*Task{e.named("a", 0, after(time.Minute)), e.named("b", 0, after(time.Hour))}
			e.execute(tasks[0])
			future := e.submitted(tasks[1])
			e.Equal(ids(tasks...), ids(stop()...))
			e.terminates()
			e.fails(future, executor.ErrShutdown)
			e.True(future.Started())
			e.counts(executor.Stats{Accepted: 2, Retried: 2, Returned: 2})
		}
	}},
	// A task that fails after ShutdownNow is not retried, and its error is not lost.
	{"RETRY-12", func(e *env) {
		e.retrying(2)
		e.execute(e.named("a", ms, errTask))
		future := e.submit(e.named("b", ms, errTask))
		e.Empty(e.ShutdownNow())
		pass(ms)
		e.terminates()
		e.fails(future, errTask)
		e.Equal([]error{errTask}, e.reported())
		e.counts(executor.Stats{Accepted: 2, Completed: 2, Failed: 2})
	}},
	// No retry follows the end of the submitter's context, or would come after its deadline.
	{"RETRY-13", func(e *env) {
		e.retrying(1)
		ctx, cancel := context.WithCancel(background)
		future := e.submitWith(ctx, e.named("a", ms, errTask))
		cancel()
		e.sequence("a@0")
		e.fails(future, errTask)

		for _, way := range Ways {
			e.retrying(1)
			e.ErrorIs(way.Run(e.within(15*ms), e.Pool, e.named("a", 0, after(10*ms), after(10*ms))), errTask, way.Name)
			e.Equal(10*ms, e.now(), way.Name)
			e.sequence("a@0 a@10")
		}
	}},
	// A task that is canceled while it runs is not retried.
	{"RETRY-14", func(e *env) {
		e.retrying(1)
		future := e.submit(e.named("a", ms, errTask))
		e.True(future.Cancel())
		e.sequence("a@0")
		e.fails(future, executor.ErrCanceled)
		e.counts(executor.Stats{Accepted: 1, Completed: 1, Failed: 1, Late: 1})
	}},
	// Every call that waits returns when its context ends between attempts.
	{"RETRY-15", func(e *env) {
		for _, way := range Ways {
			e.inCase(way.Name, func() {
				e.retrying(1)
				ctx, cancel := context.WithCancel(background)
				call := e.begin(ctx, way, e.named("a", 0, after(time.Hour)))
				cancel()
				e.ErrorIs(e.outcomeOf(call), context.Canceled)
				e.counts(executor.Stats{Accepted: 1, Retried: 1, Canceled: 1})
			})
		}
	}},
	// Each attempt has the submitter's values in a live context. That of ExecuteContext does not govern it.
	{"RETRY-16", func(e *env) {
		e.needsTaskContext()
		e.retrying(1)
		noting := func() *Task {
			return e.task(func(ctx context.Context) error {
				e.note("%v:%v", ctx.Value(key{}), ctx.Err() == nil && !isClosed(ctx.Done()))
				return after(time.Second)
			})
		}
		e.NoError(e.ExecuteContext(context.WithValue(e.within(ms), key{}, "v"), noting()))
		e.sequence("v:true v:true v:true")
		for _, way := range Ways {
			e.ErrorIs(way.Run(context.WithValue(e.t.Context(), key{}, "w"), e.Pool, noting()), errTask)
			e.inCase(way.Name, func() { e.sequence("w:true w:true w:true") })
		}
	}},
	// A retry is never refused, and a pool that retries fill takes no more than its workers and queue.
	{"RETRY-17", func(e *env) {
		e.with(Retry)
		e.pool(2, 2, 1, attempts(2))
		for _, name := range []string{"a", "b", "c"} {
			e.execute(e.named(name, ms, after(100*ms)))
		}
		pass(10 * ms)
		e.counts(executor.Stats{Accepted: 3, Queued: 3, Retried: 3})
		e.ErrorIs(e.Execute(e.quick()), executor.ErrFull)
		e.timeline("a@0 b@0 c@1 a@101 b@101 c@102")
	}},
	// Each attempt has a timeout of its own, and the task is late only if the last one is.
	{"RETRY-18", func(e *env) {
		e.retrying(1, timeout(10*ms))
		e.execute(e.task(func(ctx context.Context) error {
			e.note("%d", e.now()/ms)
			if executor.Attempt(ctx) < 3 {
				<-ctx.Done()
			}
			return executor.RetryAfter(ctx.Err(), ms)
		}))
		e.sequence("0 11 22")
		e.counts(executor.Stats{Accepted: 1, Completed: 1, Retried: 2})
	}},
	// A change to the attempts holds at the next failure, a pause of the pool holds a retry, and MaxWait does not end one.
	{"RETRY-19", func(e *env) {
		e.retrying(1, func(c *Config) { c.MaxWait = ms })
		e.execute(e.named("a", 0, slices.Repeat([]error{after(10 * ms)}, 9)...))
		e.reconfigure(attempts(4))
		e.Pause()
		pass(50 * ms)
		e.Resume()
		e.sequence("a@0 a@50 a@60 a@70")
		e.refuses("Retry.Attempts", attempts(0))
		e.refuses("Retry.Backoff", backoff(2, time.Second, ms))
	}},
	// A retry gets a worker although all have timed out, and so does each of several that are due together.
	{"RETRY-20", func(e *env) {
		e.retrying(3, keepAlive(ms), func(c *Config) { c.CoreTimeout = true })
		for _, name := range []string{"a", "b", "c"} {
			e.execute(e.named(name, 10*ms, after(time.Second)))
		}
		e.timeline("a@0 b@0 c@0 a@1010 b@1010 c@1010")
	}},
	// An attempt that will be retried does not end its group, and a group that has failed retries no more.
	{"RETRY-21", func(e *env) {
		e.retrying(2)
		g := e.Group(background)
		e.NoError(g.Go(e.named("a", 0, after(time.Hour))))
		e.NoError(g.Go(e.named("b", 0, after(ms), executor.Permanent(errSpawn))))
		err := g.Wait()
		e.ErrorIs(err, errSpawn)
		e.False(errors.Is(err, errTask))
		e.Equal(ms, e.now())
		e.timeline("a@0 b@0 b@1")
	}},
	// A hook that does not return costs a task none of its attempts.
	{"RETRY-22", func(e *env) {
		for _, exit := range exits {
			e.retrying(1, func(c *Config) { c.AfterExecute = func(context.Context, *Task, error) { exit() } })
			task := e.named("a", 0, after(ms), after(ms))
			future := e.submit(task)
			e.sequence("a@0 a@1 a@2")
			e.yields(future, task)
		}
	}},
	// The policy discard_oldest makes room in a queue that holds only a retry, and every task has one fate.
	{"RETRY-23", func(e *env) {
		e.with(Retry)
		e.pool(1, 1, 1, attempts(2), e.when(executor.DiscardOldest))
		futures := []Future{e.submit(e.named("a", 0, after(time.Minute))), e.submit(e.named("b", ms)), e.submit(e.named("c", 0))}
		e.idles()
		discarded := slices.DeleteFunc(convert(futures, errorOf), func(err error) bool { return !errors.Is(err, executor.ErrDiscarded) })
		e.NotEmpty(discarded)
		e.EqualValues(len(discarded), e.Stats().Discarded)
		e.EqualValues(3-len(discarded), e.Stats().Completed)
	}},
}
