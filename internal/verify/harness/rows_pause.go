package harness

import (
	"context"
	"errors"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/executor"
)

// paused makes a paused pool of one worker with a queue.
func (e *env) paused(queue int, options ...option) {
	e.pool(1, 1, queue, options...)
	e.Pause()
}

var pauseRows = []row{
	// A paused pool starts nothing, with or without an idle worker, and then runs its tasks in order.
	{"PAUSE-1", func(e *env) {
		for _, idleWorkers := range []int{0, 1} {
			e.pool(1, 1, 10)
			e.Prestart(idleWorkers)
			e.Pause()
			tasks, earlier := times(3, e.quick), len(e.started())
			e.execute(tasks[:2]...)
			e.submit(tasks[2])
			e.ErrorIs(e.WaitIdle(e.within(time.Hour)), context.DeadlineExceeded)
			e.Equal([]int{0, 0, 0}, runs(tasks...))
			e.Equal(3, e.Stats().Queued)
			e.Equal(executor.Running, e.State())
			e.True(e.Stats().Paused)
			e.Resume()
			e.False(e.Stats().Paused)
			e.Equal(ids(tasks...), e.started()[earlier:])
		}
	}},
	// It accepts only what it has room for, and Resume lets a blocked submitter in.
	{"PAUSE-2", func(e *env) {
		e.tight()
		e.Pause()
		queue := e.Config().Queue
		n := e.accepted(times(5, e.quick))
		e.GreaterOrEqual(n, queue)
		e.LessOrEqual(n, queue+1)
		blocked := e.waitingForRoom(e.quick())
		e.Empty(e.started())
		e.Resume()
		e.NoError(e.outcomeOf(blocked))
		e.Len(e.started(), n+1)
	}},
	// A running task goes on, and its worker takes no other.
	{"PAUSE-3", func(e *env) {
		a, b, future := e.full()
		e.Pause()
		e.NoError(a.context().Err())
		release(a)
		e.EqualValues(1, e.Stats().Completed)
		e.Zero(e.Stats().Active + b.Runs())
		e.Resume()
		synctest.Wait()
		e.yields(future, b)
	}},
	// Do waits, although a place is free.
	{"PAUSE-4", func(e *env) {
		e.tight(e.when(executor.Block))
		e.Pause()
		call := e.blockedOn(e.do(background, e.quick()))
		e.Empty(e.started())
		e.Resume()
		e.NoError(e.outcomeOf(call))
	}},
	// So do Join and a fork's Wait, from outside the pool.
	{"PAUSE-5", func(e *env) {
		e.paused(10)
		fork := e.Fork(background)
		e.NoError(fork.Go(e.quick()))
		joined, waited := async(join(background, e.submitted(e.quick()))), async(fork.Wait)
		e.Empty(e.started())
		e.Resume()
		e.NoError(errors.Join(e.outcomeOf(joined), e.outcomeOf(waited)))
	}},
	// A task that waits for its own subtask through a pause goes on afterwards, although it holds the only worker.
	{"PAUSE-6", func(e *env) {
		e.needsHelp()
		for name, wait := range map[string]func(context.Context, *Task) error{"Join": e.submitAndJoin, "Fork": e.forkAndWait} {
			e.inCase(name, func() {
				e.pool(1, 1, 1)
				child := e.quick()
				parent := e.task(func(ctx context.Context) error { e.Pause(); return wait(ctx, child) })
				future := e.submit(parent)
				e.Zero(child.Runs())
				e.Resume()
				synctest.Wait()
				e.yields(future, parent)
				e.Equal(1, child.Runs())
			})
		}
	}},
	// Shutdown resumes the pool for good, and ShutdownNow hands its tasks back.
	{"PAUSE-7", func(e *env) {
		e.paused(10)
		a, b := e.block(1)[0], e.quick()
		e.execute(b)
		e.Shutdown()
		e.Pause()
		release(a)
		e.terminates()
		e.Equal([]int{1, 1}, runs(a.Task, b))

		e.paused(10)
		tasks := times(2, e.quick)
		e.execute(tasks...)
		e.Equal(tasks, e.ShutdownNow())
		e.terminates()
	}},
	// The calls do not nest, and Resume puts every worker to work.
	{"PAUSE-8", func(e *env) {
		n := e.upTo(3)
		e.pool(n, n, 10)
		e.Resume()
		e.Pause()
		e.Pause()
		e.block(n + 1)
		e.Zero(e.Stats().Active)
		e.Resume()
		e.census(n, n, 1)
	}},
	// A queued task can still be canceled, and its deadline can pass.
	{"PAUSE-9", func(e *env) {
		e.paused(10)
		e.True(e.submit(e.quick()).Cancel())
		e.isDeadline(Ways[0].Run(e.within(ms), e.Pool, e.quick()))
		e.Zero(e.Stats().Queued)
	}},
	// Tasks outlast the keep-alive of every worker.
	{"PAUSE-10", func(e *env) {
		e.pool(1, 1, 10, keepAlive(ms), func(c *Config) { c.CoreTimeout = true })
		e.Prestart(1)
		e.Pause()
		task := e.quick()
		future := e.submit(task)
		pass(time.Hour)
		e.Zero(task.Runs())
		e.Resume()
		synctest.Wait()
		e.yields(future, task)
	}},
	// Timers that come due during a pause run after it, in order, and later ones on time.
	{"PAUSE-11", func(e *env) {
		e.scheduled(1)
		for _, delay := range []time.Duration{20 * ms, 10 * ms, 50 * ms} {
			e.armed(e.Schedule(delay, e.stamp(nil)))
		}
		e.Pause()
		pass(30 * ms)
		e.Resume()
		pass(time.Second)
		e.startsAt("30 30 50")
		e.Equal([]int{2, 1, 3}, e.started())
	}},
}
