package harness

import (
	"context"
	"errors"
	"time"

	"github.com/poolgen/poolgen/executor"
)

// forkTree returns a task that forks two like it and waits for them, down to the given depth.
// A limit of 0 sets none.
func (e *env) forkTree(depth, limit int) *Task {
	return e.task(func(ctx context.Context) error {
		if depth == 0 {
			return nil
		}
		fork := e.Fork(ctx)
		if limit > 0 {
			fork.SetLimit(limit)
		}
		return errors.Join(fork.Go(e.forkTree(depth-1, limit)), fork.Go(e.forkTree(depth-1, limit)), fork.Wait())
	})
}

var forkRows = []row{
	// A recursion finishes on the smallest pool under any policy, and on a roomy one, and each task counts once.
	{"FORK-1", func(e *env) {
		e.needsHelp()
		recurse := func() {
			for limit := range 2 {
				root := e.forkTree(5, limit)
				e.yields(e.submit(root), root)
			}
			s := e.Stats()
			e.Equal([]uint64{2 * 63, 2 * 63, 0}, []uint64{s.Accepted, s.Completed, s.Rejected + s.Discarded + s.CallerRan})
		}
		for policy := range executor.DiscardOldest + 1 {
			if e.allows(policy) {
				e.inCase(policy.String(), func() { e.tight(e.when(policy)); recurse() })
			}
		}
		e.roomy(e.upTo(3))
		recurse()
	}},
	// Wait runs the fork's own tasks, oldest first whatever their ranks, and no other.
	{"FORK-2", func(e *env) {
		e.needsHelp()
		e.pool(1, 1, 10)
		stranger, own := e.withRank(0), convert([]int{3, 1, 2}, e.withRank)
		parent := e.task(func(ctx context.Context) error {
			fork := e.Fork(ctx)
			return errors.Join(fork.Go(own[0]), e.Execute(stranger), fork.Go(own[1]), fork.Go(own[2]), fork.Wait())
		})
		e.yields(e.submit(parent), parent)
		e.Equal(ids(parent, own[0], own[1], own[2], stranger), e.started())
	}},
	// On a full pool Go has run the task when it returns.
	{"FORK-3", func(e *env) {
		e.needsHelp()
		e.runsForOutsiders()
		e.saturated(e.when(executor.Block))
		fork, task := e.Fork(e.within(time.Hour)), e.quick()
		e.NoError(fork.Go(task))
		e.Equal(1, task.Runs())
		e.NoError(fork.Wait())
	}},
	// With room, free workers take a fork's tasks, and Wait waits for them.
	{"FORK-4", func(e *env) {
		n := e.upTo(2)
		e.roomy(n)
		fork, blockers := e.Fork(background), times(n, e.blocker)
		e.NoError(e.outcomeOf(async(func() error { return errors.Join(convert(tasksOf(blockers), fork.Go)...) })))
		e.census(n, n, 0)
		waiter := async(fork.Wait)
		e.Empty(waiter)
		release(blockers...)
		e.NoError(e.outcomeOf(waiter))
	}},
	// The first failure cancels the tasks that have not started.
	{"FORK-5", func(e *env) {
		e.needsHelp()
		e.pool(1, 1, 10)
		late := e.quick()
		e.fails(e.submit(e.task(func(ctx context.Context) error {
			fork := e.Fork(ctx)
			return errors.Join(fork.Go(e.failing()), fork.Go(late), fork.Wait())
		})), errTask)
		e.Zero(late.Runs())
		e.EqualValues(1, e.Stats().Canceled)
	}},
	// A fork refuses a task after Wait, after its context has ended, and after shutdown, although it could run it in place.
	{"FORK-6", func(e *env) {
		e.saturated()
		task := e.quick()
		refuses := func(fork Group, task *Task, want error) {
			e.ErrorIs(fork.Go(task), want)
			e.ErrorIs(fork.Wait(), want)
		}
		waited := e.Fork(background)
		e.NoError(waited.Wait())
		refuses(waited, task, executor.ErrCanceled)
		refuses(e.Fork(e.within(0)), task, context.DeadlineExceeded)
		refuses(e.Fork(background), nil, executor.ErrNilTask)
		e.ErrorContains(e.Fork(nilContext).Wait(), "nil")
		e.Shutdown()
		refuses(e.Fork(background), task, executor.ErrShutdown)
		e.Zero(task.Runs())
	}},
	// From outside a single pool, Fork is Group: its Go waits for room, and its Wait for the worker.
	{"FORK-7", func(e *env) {
		e.only(Single)
		e.tight()
		a, fork, tasks := e.block(1)[0], e.Fork(background), times(2, e.blocker)
		e.NoError(fork.Go(tasks[0].Task))
		second := e.blockedOn(func() error { return fork.Go(tasks[1].Task) })
		release(a)
		e.NoError(e.outcomeOf(second))
		waiter := async(fork.Wait)
		e.census(1, 1, 1)
		release(tasks...)
		e.NoError(e.outcomeOf(waiter))
	}},
}
