package harness

import (
	"context"
	"errors"
	"iter"
	"runtime"
	"slices"
	"sync/atomic"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/executor"
)

var batchRows = []row{
	{"BULK-1", func(e *env) {
		e.roomy(e.upTo(3))
		tasks := []*Task{e.sleeping(2 * ms), e.failing(), e.sleeping(ms)}
		futures, err := e.InvokeAll(background, tasks)
		e.NoError(err)
		e.yields(futures[0], tasks[0])
		e.fails(futures[1], errTask)
		e.yields(futures[2], tasks[2])
	}},
	{"BULK-2", func(e *env) {
		e.roomy(1)
		futures, err := e.InvokeAll(background, nil)
		e.NoError(err)
		e.Empty(futures)
		_, err = e.InvokeAny(background, nil)
		e.Error(err)
	}},
	{"BULK-3", func(e *env) {
		e.roomy(2)
		tasks := []*Task{e.quick(), e.blocker().Task, e.quick()}
		futures, err := e.InvokeAll(e.within(50*ms), tasks)
		e.ErrorIs(err, context.DeadlineExceeded)
		e.yields(futures[0], tasks[0])
		e.fails(futures[1], executor.ErrCanceled)
		e.yields(futures[2], tasks[2])
	}},
	{"BULK-4", func(e *env) {
		e.needsTaskContext()
		e.tight()
		_, err := e.InvokeAll(background, times(100, e.quick))
		e.NoError(err)
		e.Len(e.started(), 100)

		futures, err := e.InvokeAll(e.within(ms), tasksOf(times(5, e.blocker)))
		e.ErrorIs(err, context.DeadlineExceeded)
		e.Len(futures, 5)
		for _, future := range futures {
			e.fails(future, executor.ErrCanceled)
		}
		e.census(1, 0, 0)
		_, err = e.InvokeAny(e.within(ms), tasksOf(times(5, e.blocker)))
		e.ErrorIs(err, context.DeadlineExceeded)
		e.census(1, 0, 0)
		e.Len(e.started(), 102)
	}},
	{"BULK-5", func(e *env) {
		e.needsTaskContext()
		e.roomy(e.upTo(3))
		winner := e.sleeping(ms)
		result, err := e.InvokeAny(background, []*Task{e.failing(), winner, e.blocker().Task})
		e.NoError(err)
		e.isResultOf(winner, result)
		e.NoError(e.WaitIdle(e.within(ms)))
	}},
	{"BULK-6", func(e *env) {
		e.needsTaskContext()
		e.roomy(e.upTo(2))
		_, err := e.InvokeAny(background, times(3, e.failing))
		e.ErrorIs(err, errTask)
		_, err = e.InvokeAny(e.within(50*ms), tasksOf(times(2, e.blocker)))
		e.ErrorIs(err, context.DeadlineExceeded)
		e.NoError(e.WaitIdle(e.within(ms)))
	}},
	{"BULK-7", func(e *env) {
		for want, drop := range map[error]func(){
			executor.ErrShutdown:  func() { e.ShutdownNow() },
			executor.ErrDiscarded: func() { e.execute(times(4, e.quick)...) },
		} {
			e.pool(1, 1, 4)
			if errors.Is(want, executor.ErrDiscarded) {
				if !e.allows(executor.DiscardOldest) {
					continue
				}
				e.reconfigure(e.when(executor.DiscardOldest))
			}
			e.block(1)
			tasks := times(4, e.quick)
			for _, task := range tasks {
				task.Rank = 1
			}
			var futures []Future
			all := async(func() (err error) { futures, err = e.InvokeAll(background, tasks[:2]); return err })
			first := async(func() error { _, err := e.InvokeAny(background, tasks[2:]); return err })
			drop()
			e.NoError(e.outcomeOf(all))
			e.fails(futures[0], want)
			e.ErrorIs(e.outcomeOf(first), want)
		}
	}},
	// ExecuteAll waits for room, and says how many it took before it was cut short.
	{"BULK-8", func(e *env) {
		e.tight()
		n, err := e.ExecuteAll(background, times(100, e.quick))
		e.NoError(err)
		e.Equal(100, n)
		e.Equal(ids(e.tasks...), e.started())
		n, err = e.ExecuteAll(e.within(ms), tasksOf(times(5, e.blocker)))
		e.ErrorIs(err, context.DeadlineExceeded)
		e.Equal(1+e.Config().Queue, n)
	}},
}

// endless is an input that never ends. It counts what has been read of it.
func endless(read *atomic.Int64, next func() *Task) iter.Seq[*Task] {
	return func(yield func(*Task) bool) {
		for read.Add(1); yield(next()); {
			read.Add(1)
		}
	}
}

func errorsOf(results iter.Seq2[int, error]) (errs []error) {
	for _, err := range results {
		errs = append(errs, err)
	}
	return errs
}

var mapRows = []row{
	// Results come in input order, and a failure does not end the stream.
	{"MAP-1", func(e *env) {
		e.NoError(e.try(3, 3, 2))
		tasks := []*Task{e.sleeping(3 * ms), e.failing(), e.sleeping(ms), nil, e.quick()}
		want, i := []error{nil, errTask, nil, executor.ErrNilTask, nil}, 0
		for result, err := range e.Map(background, slices.Values(tasks)) {
			if e.ErrorIs(err, want[i]); err == nil {
				e.isResultOf(tasks[i], result)
			}
			i++
		}
		e.Equal(5, i)
	}},
	// An endless input is read only a bounded way ahead.
	{"MAP-2", func(e *env) {
		e.NoError(e.try(2, 2, 100))
		var read atomic.Int64
		task, yielded := e.quick(), int64(0)
		for _, err := range e.Map(background, endless(&read, func() *Task { return task })) {
			e.NoError(err)
			if yielded++; yielded%700 == 0 {
				synctest.Wait()
				e.LessOrEqual(read.Load()-yielded, int64(128+1))
			}
			if yielded == 1400 {
				break
			}
		}
	}},
	// Leaving the loop cancels what was started, and waits for it.
	{"MAP-3", func(e *env) {
		e.needsTaskContext()
		e.NoError(e.try(2, 2, 10))
		var read, running atomic.Int64
		slow := e.task(func(ctx context.Context) error {
			running.Add(1)
			<-ctx.Done()
			time.Sleep(ms)
			running.Add(-1)
			return nil
		})
		first := e.quick()
		for _, err := range e.Map(background, endless(&read, func() *Task { return map[bool]*Task{true: first, false: slow}[read.Load() == 1] })) {
			e.NoError(err)
			synctest.Wait()
			e.Positive(running.Load())
			break
		}
		e.Zero(running.Load())
		e.Zero(e.Stats().Queued)
	}},
	// A stream that is cut short ends with an error.
	{"MAP-4", func(e *env) {
		e.needsTaskContext()
		e.tight()
		errs := errorsOf(e.Map(e.within(ms), slices.Values(tasksOf(times(5, e.blocker)))))
		e.Len(errs, 1)
		e.ErrorIs(errs[0], context.DeadlineExceeded)

		errs = errorsOf(e.Map(background, func(yield func(*Task) bool) { yield(e.quick()); panic(errTask) }))
		e.Len(errs, 2)
		e.ErrorIs(errs[1], errTask)

		e.ErrorContains(errors.Join(errorsOf(e.Map(background, nil))...), "nil")
		e.Shutdown()
		e.Equal([]error{executor.ErrShutdown}, errorsOf(e.Map(background, slices.Values(times(2, e.quick)))))
	}},
	// A result does not wait for the next input.
	{"MAP-5", func(e *env) {
		e.roomy(1)
		start := time.Now()
		for _, err := range e.Map(background, func(yield func(*Task) bool) {
			for i := 0; i < 2 && yield(e.sleeping(ms)); i++ {
				time.Sleep(time.Second)
			}
		}) {
			e.NoError(err)
			e.note("%v", time.Since(start))
		}
		e.Equal([]string{"1ms", "1.001s"}, e.noted())
	}},
}

var groupRows = []row{
	// Go waits for room, and Wait for every task. A later task is refused, and the next Wait says so.
	{"GROUP-1", func(e *env) {
		e.tight()
		g := e.Group(background)
		for range 50 {
			e.NoError(g.Go(e.sleeping(ms)))
		}
		e.NoError(g.Wait())
		e.EqualValues(50, e.Stats().Completed)
		e.NoError(g.Wait())
		refusal := g.Go(e.quick())
		e.ErrorIs(refusal, executor.ErrCanceled)
		e.ErrorIs(g.Wait(), refusal)
	}},
	// The first failure cancels the rest, and Wait outlasts their handlers.
	{"GROUP-2", func(e *env) {
		e.needsTaskContext()
		e.roomy(2)
		g, start := e.Group(background), time.Now()
		e.NoError(g.Go(e.task(func(ctx context.Context) error {
			<-ctx.Done()
			time.Sleep(ms)
			e.note("%v", errors.Is(context.Cause(ctx), errTask))
			return errSpawn
		})))
		e.NoError(g.Go(e.task(func(context.Context) error { time.Sleep(ms); return errTask })))
		e.ErrorIs(g.Wait(), errTask)
		e.Equal(2*ms, time.Since(start))
		e.Equal([]string{"true"}, e.noted())
	}},
	// Handlers may add to the group while Wait waits.
	{"GROUP-3", func(e *env) {
		e.roomy(e.upTo(2))
		g := e.Group(background)
		var tree func(depth int) *Task
		tree = func(depth int) *Task {
			return e.task(func(context.Context) error {
				if time.Sleep(ms); depth == 0 {
					return nil
				}
				return errors.Join(g.Go(tree(depth-1)), g.Go(tree(depth-1)))
			})
		}
		e.NoError(g.Go(tree(4)))
		e.NoError(g.Wait())
		e.EqualValues(31, e.Stats().Completed)
	}},
	// A full pool does not fail the group through TryGo; a refusal does.
	{"GROUP-4", func(e *env) {
		a := e.saturated()
		g := e.Group(background)
		e.ErrorIs(g.TryGo(e.quick()), executor.ErrFull)
		release(a)
		b := e.blocker()
		e.NoError(g.TryGo(b.Task))
		ctx := e.contextOf(b)
		e.Shutdown()
		e.ErrorIs(g.Go(e.quick()), executor.ErrShutdown)
		e.Equal(!e.v.Has(Batch), ctx.Err() != nil, "the failure ends a running task's context, but not a batch's")
		release(b)
		e.ErrorIs(g.Wait(), executor.ErrShutdown)
	}},
	// A canceled group's tasks leave the queue without waiting for a worker.
	{"GROUP-5", func(e *env) {
		e.pool(1, 1, 200)
		e.block(1)
		g := e.Group(e.within(ms))
		for range 200 {
			e.NoError(g.Go(e.quick()))
		}
		e.ErrorIs(g.Wait(), context.DeadlineExceeded)
		e.census(1, 1, 0)
	}},
	// A hook can wait for whoever waits for the pool's last group.
	{"GROUP-6", func(e *env) {
		var waiter <-chan error
		e.roomy(1, func(c *Config) { c.OnTerminated = func() { assert.NoError(e.t, <-waiter) } })
		g := e.Group(background)
		e.NoError(g.Go(e.sleeping(ms)))
		waiter = async(g.Wait)
		e.close()
	}},
	// However Spawn fails, Wait has the cause; another pool's ErrFull is not mistaken for this one's.
	{"GROUP-7", func(e *env) {
		e.roomy(1, func(c *Config) { c.Spawn = func(func()) error { return executor.ErrFull } })
		for _, add := range []func(Group, *Task) error{Group.Go, Group.TryGo} {
			g := e.Group(background)
			e.Error(add(g, e.quick()))
			e.ErrorContains(g.Wait(), "starting a worker")
		}
		e.roomy(1, func(c *Config) { c.Spawn = func(func()) error { runtime.Goexit(); return nil } })
		g := e.Group(background)
		async(func() error { return g.Go(e.quick()) })
		e.ErrorContains(g.Wait(), "Goexit")
	}},
	// TryGo is refused after Wait too, also by a group that never had a task.
	{"GROUP-8", func(e *env) {
		e.roomy(1)
		g := e.Group(background)
		e.NoError(g.Wait())
		refusal := g.TryGo(e.quick())
		e.Error(refusal)
		e.NotErrorIs(refusal, executor.ErrFull)
		e.ErrorIs(g.Wait(), refusal)
		e.Empty(e.started())
	}},
}
