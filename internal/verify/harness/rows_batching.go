package harness

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/poolgen/poolgen/executor"
)

func batches(size int, wait time.Duration) option {
	return func(c *Config) { c.BatchSize, c.BatchWait = size, wait }
}

type batchHandler = func(context.Context, []*Task) ([]int, error)

// noting has each batch noted before the handler gets it, as in 1+2+3@10, where the pool's first task is 1.
func (e *env) noting(handle batchHandler) option {
	before := len(e.tasks)
	return func(c *Config) {
		c.HandleBatch = func(ctx context.Context, tasks []*Task) ([]int, error) {
			e.note("%s@%d", strings.Join(convert(tasks, func(t *Task) string { return strconv.Itoa(t.ID - before) }), "+"), e.now()/ms)
			return handle(ctx, tasks)
		}
	}
}

// batching makes a pool that notes its batches, and waits 10 ms for three tasks.
func (e *env) batching(workers int, options ...option) {
	e.with(Batch)
	e.roomy(workers, append([]option{batches(3, 10*ms), e.noting(RunAll)}, options...)...)
}

func (e *env) withKeys(letters string, d time.Duration) []*Task {
	return convert(strings.Split(letters, ""), func(key string) *Task {
		task := e.sleeping(d)
		task.Key = key
		return task
	})
}

var batchingRows = []row{
	// A batch starts when it is full, or when its oldest task has waited.
	{"BATCH-1", func(e *env) {
		e.batching(1)
		e.execute(times(4, e.quick)...)
		pass(6 * ms)
		e.execute(e.quick())
		e.census(1, 0, 2)
		pass(14 * ms)
		e.execute(e.quick())
		e.sequence("1+2+3@0 4+5@10 6@30")
	}},
	// It also starts when the queue is full, and at shutdown.
	{"BATCH-2", func(e *env) {
		e.with(Batch)
		e.pool(1, 1, 2, batches(100, time.Hour), e.noting(RunAll))
		e.execute(times(3, e.quick)...)
		pass(ms)
		e.NoError(e.Close())
		e.startsAt("1+2@0 3@1")
	}},
	// With no wait, a batch is whatever has come while the worker was busy. Each of its tasks counts as active.
	{"BATCH-3", func(e *env) {
		e.batching(1, batches(3, 0))
		e.execute(times(6, func() *Task { return e.sleeping(ms) })...)
		pass(ms)
		e.census(1, 3, 2)
		e.sequence("1@0 2+3+4@1 5+6@4")
		e.counts(executor.Stats{Accepted: 6, Completed: 6})
	}},
	// Every way to submit joins a batch, and each task has its own result.
	{"BATCH-4", func(e *env) {
		e.eachWay(func(run func(*Task) error) {
			e.batching(1)
			tasks := times(3, e.quick)
			futures := convert(tasks[:2], e.submit)
			e.NoError(run(tasks[2]))
			e.NoError(run(e.quick()))
			e.sequence("1+2+3@0 4@10")
			e.yields(futures[0], tasks[0])
			e.yields(futures[1], tasks[1])
		})
	}},
	// No caller's context governs the batch, and canceling one task leaves the others their results.
	{"BATCH-5", func(e *env) {
		e.batching(1)
		a, b, c := e.blocker(), e.quick(), e.quick()
		ctx, cancel := context.WithCancel(context.WithValue(e.within(time.Hour), key{}, "v"))
		e.submitWith(ctx, a.Task)
		canceled, kept := e.submit(b), e.submit(c)
		cancel()
		e.True(canceled.Cancel())
		pass(ms)
		_, limited := a.context().Deadline()
		e.False(limited)
		e.NoError(a.context().Err())
		e.Nil(a.context().Value(key{}))
		release(a)
		e.fails(canceled, executor.ErrCanceled)
		e.yields(kept, c)
	}},
	// An error, a panic or runtime.Goexit fails every task of the batch, and the pool goes on.
	{"BATCH-6", func(e *env) {
		for _, exit := range append([]func(){nil}, exits...) {
			e.batching(1)
			bad, before := e.failing(), len(e.reported())
			if exit != nil {
				bad.Do = func(context.Context) (int, error) { exit(); return 0, nil }
			}
			first := e.submit(e.quick())
			e.execute(e.quick())
			last := e.submit(bad)
			e.True(isDone(first) && isDone(last))
			e.Error(errorOf(first))
			e.Equal(errorOf(first), errorOf(last))
			e.Greater(len(e.reported()), before)
			e.execute(e.quick())
			e.idles()
			e.counts(executor.Stats{Accepted: 4, Completed: 4, Failed: 3})
		}
	}},
	// A wrong number of results fails the batch with a clear error. Neither that nor a panic is retried.
	{"BATCH-7", func(e *env) {
		for want, change := range map[string]func([]int) []int{
			"0 results for a batch of 3": func([]int) []int { return nil },
			"2 results for a batch of 3": func(r []int) []int { return r[1:] },
			"4 results for a batch of 3": func(r []int) []int { return append(r, 0) },
			errTask.Error():              func([]int) []int { panic(errTask) },
		} {
			e.batching(1, attempts(3), e.noting(func(ctx context.Context, tasks []*Task) ([]int, error) {
				results, err := RunAll(ctx, tasks)
				return change(results), err
			}))
			futures := convert(times(3, e.quick), e.submit)
			e.sequence("1+2+3@0")
			for _, future := range futures {
				e.ErrorContains(errorOf(future), want)
			}
		}
	}},
	// A task that is taken back leaves its batch.
	{"BATCH-8", func(e *env) {
		e.eachWithdrawal(func(submit func(*Task) func()) {
			e.batching(1)
			withdraw := submit(e.quick())
			e.execute(e.quick())
			withdraw()
			e.execute(times(2, e.quick)...)
			submit(e.quick())()
			e.sequence("2+3+4@0")
			pass(time.Second)
			e.execute(e.quick())
			e.sequence("6@1010")
		})
	}},
	// Each task has its own hooks, and a BeforeExecute that panics fails only its own.
	{"BATCH-9", func(e *env) {
		e.batching(1, e.noteHooks)
		e.execute(times(2, e.quick)...)
		e.sequence("before 1 before 2 1+2@10 after 1 after 2")

		e.batching(1, func(c *Config) {
			c.BeforeExecute = func(ctx context.Context, task *Task) context.Context {
				if task.Key == "b" {
					panic(errTask)
				}
				return ctx
			}
		})
		e.neverStarted++
		tasks := e.withKeys("abc", 0)
		futures := convert(tasks, e.submit)
		e.sequence("1+3@0")
		e.yields(futures[0], tasks[0])
		e.fails(futures[1], errTask)
		e.yields(futures[2], tasks[2])
	}},
	// A hook that does not return strands no future.
	{"BATCH-10", func(e *env) {
		for _, exit := range exits {
			e.batching(1, func(c *Config) {
				c.AfterExecute = func(context.Context, *Task, error) { exit() }
				c.OnError = c.AfterExecute
			})
			tasks := times(3, e.quick)
			for i, future := range convert(tasks, e.submit) {
				e.yields(future, tasks[i])
			}

			e.batching(1, func(c *Config) {
				c.BeforeExecute = func(ctx context.Context, task *Task) context.Context {
					if task.Key == "b" {
						exit()
					}
					return ctx
				}
			})
			tasks = e.withKeys("abc", 0)
			for i, future := range convert(tasks, e.submit) {
				e.True(isDone(future))
				e.Equal(tasks[i].Runs() == 1, errorOf(future) == nil)
				e.neverStarted += 1 - tasks[i].Runs()
			}
		}
	}},
	// The handler may do what it likes with its slice.
	{"BATCH-11", func(e *env) {
		e.batching(1, e.noteHooks, e.noting(func(ctx context.Context, tasks []*Task) ([]int, error) {
			defer clear(append(tasks, nil))
			defer clear(tasks)
			return RunAll(ctx, tasks)
		}))
		e.execute(times(3, e.quick)...)
		e.sequence("before 1 before 2 before 3 1+2+3@0 after 1 after 2 after 3")
	}},
	// The tasks of a failed batch are retried one by one, even after a permanent error, so a poison task fails alone.
	{"BATCH-12", func(e *env) {
		e.with(Retry)
		for _, err := range []error{errTask, executor.Permanent(errTask)} {
			e.batching(1, backoff(2, 0, 0))
			tasks := []*Task{e.quick(), e.task(func(context.Context) error { return err }), e.quick()}
			futures := convert(tasks, e.submit)
			e.timeline("1+2+3@0 1@0 2@0 3@0")
			e.yields(futures[0], tasks[0])
			e.fails(futures[1], errTask)
			e.yields(futures[2], tasks[2])
			e.counts(executor.Stats{Accepted: 3, Completed: 3, Failed: 1, Retried: 3})
		}
	}},
	// A key is in one running batch at a time, with its tasks in order.
	{"BATCH-13", func(e *env) {
		e.with(Key)
		e.batching(2)
		e.execute(e.withKeys("aaaaabbb", 5*ms)...)
		e.timeline("1+2+3@0 6+7+8@0 4+5@15")
	}},
	// A key's tasks keep their order when their batch is split.
	{"BATCH-14", func(e *env) {
		e.with(Key, Retry)
		for range repeats {
			e.batching(2, attempts(3))
			tasks := e.withKeys("aaaa", 0)
			tasks[1].Do = e.failing().Do
			before := len(e.started())
			e.execute(tasks...)
			e.idles()
			bad := len(e.tasks)
			e.Equal([]int{tasks[0].ID, bad, tasks[2].ID, tasks[0].ID, bad, bad, tasks[2].ID, tasks[3].ID}, e.started()[before:])
		}
	}},
	// A batch spends one token.
	{"BATCH-15", func(e *env) {
		e.with(Batch)
		e.eachRate(func(limit limiter) {
			e.batching(2, limit(10, 1))
			e.execute(e.withKeys("aaaaaaa", 0)...)
			e.sequence("1+2+3@0 4+5+6@100 7@200")
		})
	}},
	// A new size or wait holds for the tasks that are waiting.
	{"BATCH-16", func(e *env) {
		for want, change := range map[string]option{
			"1+2@5": batches(2, 10*ms), "1@5 2@5": batches(1, 10*ms), "1+2@7": batches(3, 7*ms), "1+2@50": batches(9, 50*ms),
		} {
			e.batching(1)
			e.execute(times(2, e.quick)...)
			pass(5 * ms)
			e.reconfigure(change)
			e.sequence(want)
		}
		e.refuses("BatchSize", batches(0, 0))
		e.refuses("BatchWait", batches(1, -1))
	}},
	// Full batches run side by side, however they arrive.
	{"BATCH-17", func(e *env) {
		e.batching(3)
		_, err := e.ExecuteAll(background, times(10, func() *Task { return e.sleeping(time.Second) }))
		e.NoError(err)
		e.timeline("1+2+3@0 4+5+6@0 7+8+9@0 10@3000")
	}},
	// ShutdownNow cancels the running batch, and hands back the one that is filling.
	{"BATCH-18", func(e *env) {
		e.batching(e.upTo(2))
		a := e.blocker()
		e.execute(a.Task, e.quick(), e.quick())
		waiting := times(2, e.quick)
		e.execute(waiting...)
		e.Equal(ids(waiting...), ids(e.ShutdownNow()...))
		e.terminates()
		e.ErrorIs(context.Cause(a.context()), executor.ErrShutdown)
	}},
	// The timeout is for the whole batch, and makes each of its tasks late.
	{"BATCH-19", func(e *env) {
		e.batching(1, timeout(5*ms))
		e.execute(times(2, e.untilDone)...)
		e.sequence("1+2@10 15:true 15:true")
		e.counts(executor.Stats{Accepted: 2, Completed: 2, Late: 2})
	}},
	// With an order, a batch is the most urgent tasks, and the wait is still that of the oldest.
	{"BATCH-20", func(e *env) {
		e.applies(e.v.Ordered, "it has no order")
		e.batching(1)
		e.Pause()
		e.execute(convert([]int{5, 3, 4, 1}, e.withRank)...)
		pass(4 * ms)
		e.execute(e.withRank(2))
		e.Resume()
		e.sequence("4+5+2@4 3+1@10")
	}},
	// A stream keeps its order, and fills its batches although the workers are fewer than a batch.
	{"BATCH-21", func(e *env) {
		e.batching(1, batches(50, time.Second))
		tasks := times(200, e.quick)
		var results []int
		for result, err := range e.Map(background, slices.Values(tasks)) {
			e.NoError(err)
			results = append(results, result)
		}
		e.Equal(ids(tasks...), results)
		e.Len(e.noted(), 4)
	}},
	// Workers that have timed out come back for a batch that has waited.
	{"BATCH-22", func(e *env) {
		e.batching(1, keepAlive(ms), func(c *Config) { c.CoreTimeout = true })
		e.execute(e.quick())
		e.sequence("1@10")
	}},
	// The retries of a batch get all the core workers, although the others have left while it ran.
	{"BATCH-23", func(e *env) {
		e.with(Retry)
		for _, leave := range []func(){func() { e.Shutdown() }, func() { e.reconfigure(func(c *Config) { c.CoreTimeout = true }) }} {
			e.batching(3, backoff(2, 0, 0), keepAlive(ms))
			e.execute(e.named("a", 10*ms, errTask), e.named("b", 10*ms), e.named("c", 10*ms))
			leave()
			e.timeline("1+2+3@0 a@0 b@10 c@20 1@30 2@30 3@30 a@30 b@30 c@30")
		}
	}},
}
