package harness

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/executor"
)

// keyed makes a pool with keys and a long queue.
func (e *env) keyed(workers int, options ...option) {
	e.with(Key)
	e.roomy(workers, options...)
}

func (e *env) perKey(n int) option {
	e.applies(n == 1 || !e.v.Has(Batch), "with batches, a key is in one at a time")
	return func(c *Config) { c.PerKey = n }
}

func perKeyQueue(n int) option { return func(c *Config) { c.PerKeyQueue = n } }
func coalescing(c *Config)     { c.Coalesce = true }

func (e *env) withKey(key any) *Task {
	task := e.quick()
	task.Key = key
	return task
}

// hold starts a blocker that has the key.
func (e *env) hold(key any) *blocker {
	b := e.blocker()
	b.Key = key
	e.execute(b.Task)
	return b
}

var keyRows = []row{
	// A key's tasks run one at a time and in order, beside those of other keys.
	{"KEY-1", func(e *env) {
		e.keyed(4)
		e.execute(e.several("a1 a2 b1 a3 b2", 10*ms)...)
		s := e.Stats()
		e.Equal([]int{2, 3}, []int{s.Active, s.Queued})
		e.timeline("a1@0 a2@10 a3@20 b1@0 b2@10")
	}},
	// No key belongs to a worker, so a stuck one stalls no other.
	{"KEY-2", func(e *env) {
		e.keyed(2)
		e.hold("a")
		e.execute(e.several("a1 a2", 0)...)
		for key := range 200 {
			task := e.withKey(key)
			e.yields(e.submit(task), task)
		}
		e.Empty(e.noted())
	}},
	// Keys take turns, so a busy one cannot starve a quiet one.
	{"KEY-3", func(e *env) {
		e.keyed(1)
		e.execute(e.several("a1 a2 a3 a4 b1 b2 c1", ms)...)
		e.sequence("a1@0 b1@1 c1@2 a2@3 b2@4 a3@5 a4@6")
	}},
	// PerKey tasks of a key run at once, and a change holds for those that are waiting.
	{"KEY-4", func(e *env) {
		e.keyed(4, e.perKey(2))
		e.execute(e.several("a1 a2 a3 a4 a5 a6", 10*ms)...)
		pass(5 * ms)
		e.reconfigure(e.perKey(3))
		pass(ms)
		e.reconfigure(e.perKey(1))
		e.timeline("a1@0 a2@0 a3@5 a4@15 a5@25 a6@35")
	}},
	// No way to submit overtakes a task of its key.
	{"KEY-5", func(e *env) {
		e.eachWay(func(run func(*Task) error) {
			e.keyed(2)
			e.execute(e.several("a1 a2", 10*ms)...)
			e.NoError(run(e.named("a3", 0)))
			e.sequence("a1@0 a2@10 a3@20")
		})
	}},
	// A task that waits for its key can be taken back, which leaves the others their order.
	{"KEY-6", func(e *env) {
		e.eachWithdrawal(func(submit func(*Task) func()) {
			e.keyed(2)
			e.execute(e.named("a1", 10*ms))
			first := submit(e.named("a2", ms))
			e.execute(e.named("a3", ms))
			middle := submit(e.named("a4", ms))
			e.execute(e.named("a5", ms))
			middle()
			first()
			e.sequence("a1@0 a3@10 a5@11")
		})
	}},
	// A task frees its key when its handler ends in any way, and not when it is canceled.
	{"KEY-7", func(e *env) {
		for _, exit := range append([]func(){func() {}}, exits...) {
			e.keyed(2)
			a := e.doing(func() { time.Sleep(10 * ms); exit() })
			a.Key = "a"
			future := e.submit(a)
			e.execute(e.named("a2", 0))
			e.True(future.Cancel())
			e.sequence("a2@10")
		}
	}},
	// So does one whose hook does not return.
	{"KEY-8", func(e *env) {
		for _, exit := range exits {
			e.keyed(2, func(c *Config) {
				c.AfterExecute = func(context.Context, *Task, error) { exit() }
				c.OnError = c.AfterExecute
			})
			e.execute(e.several("a1 a2", ms)...)
			e.sequence("a1@0 a2@1")

			e.keyed(2, func(c *Config) {
				c.BeforeExecute = func(ctx context.Context, task *Task) context.Context {
					if task.Rank > 0 {
						time.Sleep(ms)
						exit()
					}
					return ctx
				}
			})
			tasks := e.several("a1 a2", 0)
			tasks[0].Rank = 1
			e.neverStarted++
			e.execute(tasks...)
			e.sequence("a2@1")
		}
	}},
	// A bad key refuses that submit in every way, and leaves the pool sound.
	{"KEY-9", func(e *env) {
		for want, key := range map[string]any{
			"not equal to itself": [1]float64{math.NaN()},
			"unhashable":          []int{1},
			errTask.Error():       func() any { panic(errTask) },
		} {
			e.eachWay(func(run func(*Task) error) {
				e.keyed(1)
				e.execute(e.named("a1", ms))
				bad := e.withKey(key)
				e.ErrorContains(run(bad), want)
				e.idles()
				e.NoError(run(e.quick()))
				e.sequence("a1@0")
				e.counts(executor.Stats{Accepted: 2, Completed: 2, Rejected: 1})
			})
		}
	}},
	// The key function runs on the submitter with no lock held, and may call runtime.Goexit.
	{"KEY-10", func(e *env) {
		e.keyed(1)
		e.hold("a")
		submitter := goroutine()
		e.execute(e.withKey(func() any {
			if e.Stats().Active != 1 || goroutine() != submitter {
				e.note("not on the submitter")
			}
			return "b"
		}))
		exiting := e.withKey(func() any { runtime.Goexit(); return nil })
		e.Empty(async(func() error { return e.Execute(exiting) }))
		e.Empty(async(e.do(background, exiting)))
		e.execute(e.quick())
		e.census(1, 1, 2)
		e.Empty(e.noted())
	}},
	// ExecuteAll stops at a bad key, and says how far it has come.
	{"KEY-11", func(e *env) {
		e.keyed(1)
		e.hold("a")
		n, err := e.ExecuteAll(background, []*Task{e.quick(), e.quick(), e.withKey(math.NaN()), e.quick()})
		e.Error(err)
		e.Equal(2, n)
		e.census(1, 1, 2)
	}},
	// Close runs every key's tasks in order. ShutdownNow and Drain hand them back in order.
	{"KEY-12", func(e *env) {
		e.keyed(3)
		e.execute(e.several("a1 a2 b1 a3 b2", ms)...)
		e.NoError(e.Close())
		e.timeline("a1@0 a2@1 a3@2 b1@0 b2@1")
		for _, stop := range []func() []*Task{
			func() []*Task { return e.ShutdownNow() },
			func() []*Task { unrun, _ := e.Drain(e.within(ms)); return unrun },
		} {
			e.keyed(3)
			e.hold("a")
			e.hold("b")
			tasks := e.several("a1 b1 b2 a2 a3 b3", 0)
			e.execute(tasks...)
			e.Equal(ids(tasks...), ids(stop()...))
			e.terminates()
		}
	}},
	// A task that waits for its key holds room in the queue, and no worker.
	{"KEY-13", func(e *env) {
		e.with(Key)
		e.without(Batch)
		e.pool(2, 2, 2)
		e.hold("a")
		e.execute(e.withKey("a"), e.withKey("a"))
		e.ErrorIs(e.Execute(e.withKey("a")), executor.ErrFull)
		b := e.hold("b")
		e.Equal(1, b.Runs())
		e.ErrorIs(e.Execute(e.withKey("c")), executor.ErrFull)
	}},
	// Do runs on its caller if its key is free, and holds the key meanwhile.
	{"KEY-14", func(e *env) {
		e.without(Batch, State)
		e.keyed(2)
		task := e.named("a1", 10*ms)
		ranOn := located(task)
		call, caller := asyncOn(e.do(background, task))
		e.execute(e.named("a2", 0))
		e.sequence("a1@0 a2@10")
		e.NoError(e.outcomeOf(call))
		e.Equal(caller, *ranOn)
	}},
	// BusiestKeys has the keys with the most tasks, and none that has no task.
	{"KEY-15", func(e *env) {
		e.keyed(2)
		e.execute(e.several("a1 b1 b2 b3 c1 c2", ms)...)
		want := []executor.KeyLoad[any]{{Key: "b", Queued: 2, Running: 1}, {Key: "c", Queued: 2}, {Key: "a", Running: 1}}
		e.Equal(want, e.BusiestKeys(10))
		e.Equal(want[:1], e.BusiestKeys(1))
		e.Empty(e.BusiestKeys(0))
		e.idles()
		e.Empty(e.BusiestKeys(10))
	}},
	// A handler can submit to its own key, and the new task follows it.
	{"KEY-16", func(e *env) {
		e.keyed(2)
		next := e.named("a2", 0)
		first := e.task(func(context.Context) error { defer time.Sleep(ms); return e.Execute(next) })
		first.Key = "a"
		e.execute(first)
		e.sequence("a2@1")
	}},
	// A ready task does not wait behind submitters that are blocked on a busy key.
	{"KEY-17", func(e *env) {
		e.with(Key)
		e.without(Batch)
		e.pool(2, 2, 1, e.when(executor.Block))
		e.hold("a")
		e.execute(e.withKey("a"))
		e.blockedSubmit(e.withKey("a"))
		quiet := e.withKey("b")
		e.NoError(e.outcomeOf(async(func() error { return e.Execute(quiet) })))
		e.Equal(1, quiet.Runs())
	}},
}

var keyLimitRows = []row{
	// A key that is over its limit meets the policy, and other keys do not notice.
	{"KEYQ-1", func(e *env) {
		for policy, want := range map[executor.Policy]string{
			executor.Abort:         "b1@0 b2@1 a1@10 a2@10",
			executor.Discard:       "b1@0 b2@1 a1@10 a2@10",
			executor.DiscardOldest: "b1@0 b2@1 a2@10 a3@10",
			executor.Block:         "b1@0 b2@1 a1@10 a2@10 a3@10",
		} {
			e.inCase(policy.String(), func() {
				e.keyed(2, perKeyQueue(2), e.when(policy))
				a := e.hold("a")
				e.execute(e.several("b1 b2", ms)...)
				e.execute(e.several("a1 a2", 0)...)
				e.ErrorIs(e.TryExecute(e.withKey("a")), executor.ErrFull)
				third := e.named("a3", 0)
				call := async(func() error { return e.Execute(third) })
				e.Equal(policy == executor.Block, e.Stats().Blocked == 1)
				pass(10 * ms)
				release(a)
				e.sequence(want)
				e.Equal(policy == executor.Abort, e.outcomeOf(call) != nil)
			})
		}
	}},
	// A key's blocked submitters get in as they came, and hold up no other key.
	{"KEYQ-2", func(e *env) {
		e.keyed(2, perKeyQueue(1), e.when(executor.Block))
		e.execute(e.several("a1 a2", 10*ms)...)
		for _, task := range e.several("a3 a4 a5", 10*ms) {
			e.blockedSubmit(task)
		}
		e.execute(e.named("b1", 0))
		pass(time.Second)
		e.sequence("a1@0 b1@0 a2@10 a3@20 a4@30 a5@40")
	}},
	// The wait for a key's room ends with the context, at shutdown, or with a higher limit.
	{"KEYQ-3", func(e *env) {
		for want, end := range map[error]func(){
			context.DeadlineExceeded: func() { pass(ms) },
			executor.ErrShutdown:     func() { e.Shutdown() },
			nil:                      func() { e.reconfigure(perKeyQueue(2)) },
		} {
			e.keyed(1, perKeyQueue(1), e.when(executor.Block))
			e.hold("a")
			e.execute(e.withKey("a"))
			call := e.blockedOn(func() error { return e.ExecuteContext(e.within(ms), e.withKey("a")) })
			end()
			e.ErrorIs(e.outcomeOf(call), want)
			e.Zero(e.Stats().Blocked)
		}
	}},
	// Taking a task back makes room for its key, and a submitter that gives up passes its turn on.
	{"KEYQ-4", func(e *env) {
		e.eachWithdrawal(func(submit func(*Task) func()) {
			e.keyed(1, perKeyQueue(1), e.when(executor.Block))
			e.hold("a")
			withdraw := submit(e.withKey("a"))
			e.blockedOn(func() error { return e.ExecuteContext(e.within(ms), e.withKey("a")) })
			call := e.blockedSubmit(e.withKey("a"))
			pass(ms)
			withdraw()
			e.NoError(e.outcomeOf(call))
		})
	}},
	// A lower limit drops nothing, and OnReject sees a task that is over it.
	{"KEYQ-5", func(e *env) {
		e.keyed(1, func(c *Config) {
			c.OnReject = func(_ context.Context, _ *Task, reason error) error { return fmt.Errorf("seen: %w", reason) }
		})
		e.execute(e.several("a1 a2 a3", ms)...)
		e.reconfigure(perKeyQueue(1))
		err := e.Execute(e.withKey("a"))
		e.ErrorIs(err, executor.ErrFull)
		e.ErrorContains(err, "seen")
		e.sequence("a1@0 a2@1 a3@2")
	}},
	// A task that a free worker is about to take does not count against its key's limit.
	{"KEYQ-6", func(e *env) {
		e.without(Batch)
		for range repeats {
			e.keyed(1, perKeyQueue(1))
			e.Prestart(1)
			synctest.Wait()
			for _, task := range e.several("a1 a2", ms) {
				e.NoError(e.Execute(task))
			}
			e.ErrorIs(e.Execute(e.withKey("a")), executor.ErrFull)
			e.sequence("a1@0 a2@1")
		}
	}},
	// A stream of one key is slowed by the limit, and loses nothing.
	{"KEYQ-7", func(e *env) {
		e.keyed(2, perKeyQueue(1))
		tasks := e.several("a1 a2 a3 a4 a5", ms)
		e.eachStream(func(start stream) {
			e.madeAt = time.Now()
			e.Equal(make([]error, len(tasks)), errorsOf(start(background, slices.Values(tasks))))
			e.sequence("a1@0 a2@1 a3@2 a4@3 a5@4")
		})
	}},
	// A task that waits for the pool's token counts against its key's limit, although a worker is free.
	{"KEYQ-8", func(e *env) {
		e.with(Rate)
		e.keyed(2, perKeyQueue(1), rate(1, 1))
		e.execute(e.withKeys("aa", 0)...)
		e.ErrorIs(e.Execute(e.withKey("a")), executor.ErrFull)
	}},
}

var coalesceRows = []row{
	// A newcomer takes the place of its key's waiting task, which is discarded.
	{"COAL-1", func(e *env) {
		e.keyed(1, coalescing)
		e.execute(e.named("x", ms))
		replaced := e.submitted(e.named("a1", ms))
		e.execute(e.several("b1 a2 c1 a3", ms)...)
		e.fails(replaced, executor.ErrDiscarded)
		e.False(replaced.Started())
		e.sequence("x@0 a3@1 b1@2 c1@3")
		e.counts(executor.Stats{Accepted: 6, Completed: 4, Discarded: 2})
		e.Empty(e.reported())
	}},
	// A key that is running runs once more.
	{"COAL-2", func(e *env) {
		e.keyed(2, coalescing)
		e.execute(e.several("a1 a2 a3 a4", 10*ms)...)
		e.sequence("a1@0 a4@10")
	}},
	// A replacement needs no room, under any policy.
	{"COAL-3", func(e *env) {
		e.with(Key)
		for _, policy := range []executor.Policy{executor.Abort, executor.Block, executor.Discard, executor.DiscardOldest} {
			e.pool(1, 1, 2, coalescing, perKeyQueue(1), e.when(policy))
			e.execute(e.several("x b1 a1 a2", ms)...)
			e.NoError(e.TryExecute(e.named("a3", ms)))
			e.sequence("x@0 b1@1 a3@2")
		}
	}},
	// A failed task is not retried if a newer one waits, and a newer one replaces a retry.
	{"COAL-4", func(e *env) {
		e.with(Retry)
		e.keyed(1, coalescing, attempts(3))
		failed := e.submit(e.named("a1", 10*ms, errTask))
		e.execute(e.named("a2", 0))
		e.sequence("a1@0 a2@10")
		e.fails(failed, errTask)
		e.counts(executor.Stats{Accepted: 2, Completed: 2, Failed: 1})

		e.keyed(1, coalescing, attempts(3))
		replaced := e.submit(e.named("a1", 0, after(time.Hour)))
		e.execute(e.named("a2", 0))
		e.sequence("a1@0 a2@0")
		e.fails(replaced, executor.ErrDiscarded)
	}},
	// Every call that waits for a replaced task returns.
	{"COAL-5", func(e *env) {
		for _, way := range Ways {
			e.inCase(way.Name, func() {
				e.keyed(1, coalescing)
				e.hold("a")
				call := e.begin(background, way, e.withKey("a"))
				e.execute(e.withKey("a"))
				e.ErrorIs(e.outcomeOf(call), executor.ErrDiscarded)
			})
		}
	}},
	// Turned on while tasks wait, it replaces a key's newest, so their order holds.
	{"COAL-6", func(e *env) {
		e.keyed(1)
		e.execute(e.several("a1 a2 a3", ms)...)
		e.reconfigure(coalescing)
		e.execute(e.named("a4", ms))
		e.reconfigure(func(c *Config) { c.Coalesce = false })
		e.execute(e.named("a5", ms))
		e.sequence("a1@0 a2@1 a4@2 a5@3")
	}},
}
