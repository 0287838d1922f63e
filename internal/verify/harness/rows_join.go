package harness

import (
	"context"
	"errors"
	"fmt"

	"github.com/poolgen/poolgen/executor"
)

// runsForOutsiders skips the kind that runs a task in place only for one of its own running tasks.
func (e *env) runsForOutsiders() {
	e.applies(!e.is(Single), "a single pool runs a task in place only for its own tasks")
}

func join(ctx context.Context, future TaskFuture) func() error {
	return func() error { _, err := future.Join(ctx); return err }
}

func (e *env) submitAndJoin(ctx context.Context, task *Task) error {
	future, err := e.Submit(ctx, task)
	if err != nil {
		return err
	}
	return join(ctx, future)()
}

func (e *env) forkAndWait(ctx context.Context, task *Task) error {
	fork := e.Fork(ctx)
	return errors.Join(fork.Go(task), fork.Wait())
}

// eachInPlace calls check for each call that runs a task in place, with a new pool whose one worker is held.
// The function run submits a task and waits for it through that call.
func (e *env) eachInPlace(check func(worker *blocker, run func(*Task) error), options ...option) {
	e.needsHelp()
	e.runsForOutsiders()
	byJoin := func(task *Task) error { return e.submitAndJoin(background, task) }
	byFork := func(task *Task) error { return e.forkAndWait(background, task) }
	e.inCase("a fork's Go", func() { check(e.saturated(options...), byFork) })
	if !e.is(Cached) {
		e.inCase("a fork's Wait", func() { e.tight(options...); check(e.block(1)[0], byFork) })
		e.inCase("Join", func() { e.tight(options...); check(e.block(1)[0], byJoin) })
	}
}

var joinRows = []row{
	// A task can join its subtasks at any depth on one worker, and each counts once.
	{"JOIN-1", func(e *env) {
		e.needsHelp()
		const depth = 50
		for name, submit := range e.policyWays() {
			e.inCase("the first task came in by "+name, func() {
				e.roomy(1)
				var nest func(below int) *Task
				nest = func(below int) *Task {
					return e.task(func(ctx context.Context) error {
						if below == 0 {
							return nil
						}
						return e.submitAndJoin(ctx, nest(below-1))
					})
				}
				e.NoError(submit(nest(depth - 1)))
				e.NoError(e.WaitIdle(e.within(ms)))
				s := e.Stats()
				e.Equal([]uint64{depth, depth, 0, 0}, []uint64{s.Accepted, s.Completed, s.Failed, s.Canceled})
			})
		}
	}},
	// Join runs its own task on its caller and no other, frees that task's room, and completes the future.
	{"JOIN-2", func(e *env) {
		e.needsHelp()
		e.runsForOutsiders()
		e.pool(1, 1, 3)
		a, before, mine, after := e.block(1)[0], e.quick(), e.quick(), e.quick()
		ranOn := located(mine)
		e.execute(before)
		future := e.submitted(mine)
		e.execute(after)
		blocked := e.waitingForRoom(e.quick())
		result, err := future.Join(e.within(ms))
		e.NoError(err)
		e.isResultOf(mine, result)
		e.Equal(goroutine(), *ranOn)
		e.yields(future, mine)
		e.True(future.Started())
		e.NoError(e.outcomeOf(blocked))
		e.Equal(ids(a.Task, mine), e.started())
		release(a)
		e.Equal([]int{1, 1, 1}, runs(before, mine, after))
	}},
	// For a task that has started or ended, Join is Get.
	{"JOIN-3", func(e *env) {
		e.roomy(1)
		a := e.blocker()
		future := e.submitted(a.Task)
		e.ErrorIs(join(e.within(ms), future)(), context.DeadlineExceeded)
		e.ErrorContains(join(nilContext, future)(), "nil")
		e.NoError(a.context().Err())
		waiter := async(join(background, future))
		release(a)
		e.NoError(e.outcomeOf(waiter))
		result, err := future.Join(background)
		e.NoError(err)
		e.isResultOf(a.Task, result)
		e.Equal(1, a.Runs())
	}},
	// Join does not run a task that was canceled, or whose context has ended.
	{"JOIN-4", func(e *env) {
		e.pool(1, 1, 2)
		e.block(1)
		task := e.quick()
		canceled := e.submitted(task)
		canceled.Cancel()
		e.ErrorIs(join(background, canceled)(), executor.ErrCanceled)
		ctx, cancel := context.WithCancel(background)
		defer cancel()
		ended, err := e.Submit(ctx, task)
		e.NoError(err)
		cancel()
		e.ErrorIs(join(background, ended)(), executor.ErrCanceled)
		e.Zero(task.Runs())
	}},
	// A task that two joiners and a worker race for runs once.
	{"JOIN-5", func(e *env) {
		e.roomy(1)
		for range 100 {
			task := e.quick()
			future, err := e.Submit(background, task)
			e.NoError(err)
			var errs [2]error
			together(2, func(i int) { errs[i] = join(background, future)() })
			e.Equal([2]error{}, errs)
			e.Equal(1, task.Runs())
		}
	}},
	// On a single pool Join is Get, unless its context comes from a running task of that pool.
	{"JOIN-6", func(e *env) {
		e.only(Single)
		e.roomy(1)
		foreign := e.block(1)[0]
		e.roomy(1)
		finished := e.blocker()
		e.submit(finished.Task)
		release(finished)
		a := e.block(1)[0]
		var waiters []<-chan error
		for _, ctx := range []context.Context{background, foreign.context(), context.WithoutCancel(finished.context())} {
			waiters = append(waiters, async(join(ctx, e.submitted(e.quick()))))
		}
		e.census(1, 1, 3)
		release(a)
		for _, waiter := range waiters {
			e.NoError(e.outcomeOf(waiter))
		}
	}},
	// A task that runs in place gets the hooks, is active while it runs, counts once, and holds off termination.
	{"JOIN-7", func(e *env) {
		e.eachInPlace(func(worker *blocker, run func(*Task) error) {
			want, b := e.Stats(), e.blocker()
			ranOn := located(b.Task)
			call, caller := asyncOn(func() error { return run(b.Task) })
			e.Equal(caller, *ranOn)
			e.Equal("hooked", e.contextOf(b).Value(key{}))
			want.Accepted++
			want.Active++
			e.Equal(want, e.Stats())

			release(worker)
			closed := async(e.Close)
			e.Empty(closed, "Close has returned early")
			release(b)
			e.NoError(e.outcomeOf(call))
			e.NoError(e.outcomeOf(closed))
			e.Contains(e.noted(), fmt.Sprint("after ", b.ID))
			e.Equal(executor.Stats{State: executor.Terminated, Largest: 1, Accepted: want.Accepted, Completed: want.Accepted}, withoutLimits(e.Stats()))
		}, e.noteHooks)
	}},
	// Its panic reaches its waiter as an error, and OnError.
	{"JOIN-8", func(e *env) {
		e.eachInPlace(func(_ *blocker, run func(*Task) error) {
			reports := len(e.reported())
			e.isPanic(e.outcomeOf(async(func() error { return run(e.panicking()) })))
			e.Len(e.reported(), reports+1)
			e.EqualValues(1, e.Stats().Failed)
			e.Equal(1, e.Stats().Active)
		})
	}},
	// ShutdownNow cancels its context, and does not hand it back.
	{"JOIN-9", func(e *env) {
		e.eachInPlace(func(_ *blocker, run func(*Task) error) {
			b := e.blocker()
			async(func() error { return run(b.Task) })
			e.NotContains(ids(e.ShutdownNow()...), b.ID)
			e.Equal(byShutdownNow, endingOf(e.contextOf(b)))
			e.terminates()
		})
	}},
	// What it submits outlives it.
	{"JOIN-10", func(e *env) {
		e.eachInPlace(func(_ *blocker, run func(*Task) error) {
			busy := e.Pool
			s := e.subtask(true)
			e.Pool = busy
			call := async(func() error { return run(e.parentOf(s, unchanged)) })
			pass(ms)
			e.NoError(e.outcomeOf(call))
			e.survives(s)
		})
	}},
}
