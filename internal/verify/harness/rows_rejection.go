package harness

import (
	"context"
	"errors"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/executor"
)

var rejectionRows = []row{
	{"REJ-1", func(e *env) {
		a := e.saturated()
		want, c := e.Stats(), e.quick()
		e.ErrorIs(e.Execute(c), executor.ErrFull)
		future, err := e.Submit(background, c)
		e.ErrorIs(err, executor.ErrFull)
		e.Nil(future)
		want.Rejected = 2
		e.Equal(want, e.Stats())
		release(a)
		e.Zero(c.Runs())
	}},
	{"REJ-2", func(e *env) {
		e.saturated(e.when(executor.CallerRuns), func(c *Config) {
			c.AfterExecute = func(context.Context, *Task, error) { e.note("after") }
		})
		want, c := e.Stats(), e.quick()
		future, err := e.Submit(background, c)
		e.NoError(err)
		e.yields(future, c)
		e.NoError(e.Execute(e.failing()))
		e.Len(e.reported(), 1)
		e.fails(e.submit(e.panicking()), errTask)
		e.Len(e.reported(), 2)
		e.Empty(e.noted())
		want.CallerRan = 3
		e.Equal(want, e.Stats())
	}},
	{"REJ-3", func(e *env) {
		a, c := e.saturated(e.when(executor.Discard)), e.quick()
		e.fails(e.submit(c), executor.ErrDiscarded)
		e.execute(c)
		release(a)
		e.Zero(c.Runs())
		e.EqualValues(2, e.Stats().Discarded)
	}},
	{"REJ-4", func(e *env) {
		a, b, future := e.full(e.when(executor.DiscardOldest))
		others := times(100, e.quick) // enough to wrap a ring
		e.execute(others...)
		e.fails(future, executor.ErrDiscarded)
		release(a)
		e.Equal(ids(a.Task, others[99]), e.started())
		e.Zero(b.Runs())
		e.EqualValues(100, e.Stats().Discarded)
	}},
	{"REJ-5", func(e *env) {
		oldest := func(c *Config) { c.WhenFull, c.Queue = executor.DiscardOldest, 0 }
		e.Error(e.try(1, 1, 0, oldest))
		e.tight()
		e.Error(e.Reconfigure(oldest))
	}},
	{"REJ-6", func(e *env) {
		for policy := range executor.DiscardOldest + 1 {
			if e.allows(policy) {
				a, c := e.saturated(e.when(policy)), e.quick()
				e.Shutdown()
				e.ErrorIs(e.Execute(c), executor.ErrShutdown)
				release(a)
				e.terminates()
				e.Zero(c.Runs())
				e.Zero(e.Stats().Discarded)
			}
		}
	}},
	{"REJ-7", func(e *env) {
		var reasons []error
		answer := errTask
		e.saturated(e.when(executor.Block), func(c *Config) {
			c.OnReject = func(_ context.Context, task *Task, reason error) error {
				reasons = append(reasons, reason, e.TryExecute(task))
				return answer
			}
		})
		e.ErrorIs(e.Execute(e.quick()), errTask)
		e.Shutdown()
		answer = nil
		e.fails(e.submit(e.quick()), executor.ErrDiscarded)
		e.Equal([]error{executor.ErrFull, executor.ErrFull, executor.ErrShutdown, executor.ErrShutdown}, reasons)
	}},
	{"REJ-8", func(e *env) {
		e.saturated()
		e.reconfigure(e.when(executor.Discard))
		e.fails(e.submit(e.quick()), executor.ErrDiscarded)
	}},
	// TryExecute ignores the policy.
	{"REJ-9", func(e *env) {
		for policy := range executor.DiscardOldest + 1 {
			if e.allows(policy) {
				e.saturated(e.when(policy))
				e.ErrorIs(e.TryExecute(e.quick()), executor.ErrFull)
			}
		}
	}},
}

func (e *env) blockedSubmit(task *Task) <-chan error {
	call := async(func() error { return e.Execute(task) })
	e.Empty(call, "the submitter is blocked")
	return call
}

var blockRows = []row{
	// One free slot admits one submitter, even if the workers then stall.
	{"BLOCK-1", func(e *env) {
		e.pool(1, 1, 10, e.when(executor.Block))
		blockers := e.block(11)
		first, second := e.blockedSubmit(e.quick()), e.blockedSubmit(e.quick())
		release(blockers[0])
		e.NoError(e.outcomeOf(first))
		e.Empty(second)
		release(blockers[1])
		e.NoError(e.outcomeOf(second))
	}},
	// A context bounds the wait, and the task never runs.
	{"BLOCK-2", func(e *env) {
		a, c, start := e.saturated(e.when(executor.Block)), e.quick(), time.Now()
		e.ErrorIs(e.ExecuteContext(e.within(50*ms), c), context.DeadlineExceeded)
		_, err := e.Submit(e.within(50*ms), c)
		e.ErrorIs(err, context.DeadlineExceeded)
		e.Equal(100*ms, time.Since(start))
		release(a)
		e.Zero(c.Runs())
		e.EqualValues(2, e.Stats().Rejected)
	}},
	// Shutdown wakes every blocked submitter.
	{"BLOCK-3", func(e *env) {
		e.saturated(e.when(executor.Block))
		calls := times(3, func() <-chan error { return e.blockedSubmit(e.quick()) })
		e.Shutdown()
		for _, call := range calls {
			e.ErrorIs(e.outcomeOf(call), executor.ErrShutdown)
		}
	}},
	// So does growth, as far as it goes.
	{"BLOCK-4", func(e *env) {
		e.saturated(e.when(executor.Block))
		calls := times(3, func() <-chan error { return e.blockedSubmit(e.blocker().Task) })
		e.reconfigure(func(c *Config) {
			c.Queue += 2
			if e.is(Cached) {
				c.Max += 2
			}
		})
		e.NoError(errors.Join(e.outcomeOf(calls[0]), e.outcomeOf(calls[1])))
		e.Empty(calls[2])
	}},
	// So does canceling a queued task.
	{"BLOCK-5", func(e *env) {
		_, _, future := e.full(e.when(executor.Block))
		call := e.blockedSubmit(e.quick())
		e.True(future.Cancel())
		e.NoError(e.outcomeOf(call))
	}},
	// Many submitters get every task through the smallest pool.
	{"BLOCK-6", func(e *env) {
		e.tight(e.when(executor.Block))
		task := e.quick()
		together(8, func(int) {
			for range 50 {
				assert.NoError(e.t, e.Execute(task))
			}
		})
		e.Equal(400, task.Runs())
	}},
}
