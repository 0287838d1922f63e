package harness

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/executor"
)

var limitRows = []row{
	// At a group's limit Go waits and TryGo gives ErrFull, while the pool takes other tasks.
	{"LIMIT-1", func(e *env) {
		e.roomy(e.upTo(4))
		g, blockers := e.Group(background), times(3, e.blocker)
		g.SetLimit(2)
		e.NoError(g.Go(blockers[0].Task))
		e.NoError(g.TryGo(blockers[1].Task))
		e.ErrorIs(g.TryGo(e.quick()), executor.ErrFull)
		third := e.blockedOn(func() error { return g.Go(blockers[2].Task) })
		e.execute(e.quick())
		release(blockers[0])
		e.NoError(e.outcomeOf(third))
		release(blockers[1:]...)
		e.NoError(g.Wait())
	}},
	// The limit holds for many callers, and on a pool that would run more.
	{"LIMIT-2", func(e *env) {
		e.roomy(e.upTo(4))
		g := e.Group(background)
		g.SetLimit(2)
		task, peak := e.overlapping()
		var errs [10]error
		together(len(errs), func(i int) { errs[i] = g.Go(task) })
		e.Equal([10]error{}, errs)
		e.NoError(g.Wait())
		e.Equal(len(errs), task.Runs())
		e.EqualValues(e.upTo(2), peak.Load())
	}},
	// A Go that waits at the limit ends when the group does.
	{"LIMIT-3", func(e *env) {
		e.roomy(1)
		g, late := e.Group(e.within(ms)), e.quick()
		g.SetLimit(1)
		e.NoError(g.Go(e.sleeping(time.Second)))
		waiting := e.blockedOn(func() error { return g.Go(late) })
		pass(ms)
		e.ErrorIs(e.outcomeOf(waiting), context.DeadlineExceeded)
		e.ErrorIs(g.Wait(), context.DeadlineExceeded)
		e.Zero(late.Runs())
	}},
	// A task that the pool has no room for does not use up the limit.
	{"LIMIT-4", func(e *env) {
		a := e.saturated()
		g := e.Group(background)
		g.SetLimit(1)
		e.ErrorIs(g.TryGo(e.quick()), executor.ErrFull)
		release(a)
		e.NoError(g.TryGo(e.quick()))
		e.NoError(g.Wait())
	}},
	// At a fork's limit Go keeps the task back and returns at once.
	{"LIMIT-5", func(e *env) {
		e.needsHelp()
		e.runsForOutsiders()
		e.roomy(4)
		fork, start := e.Fork(background), time.Now()
		fork.SetLimit(2)
		task, peak := e.overlapping()
		for range 10 {
			e.NoError(fork.Go(task))
		}
		e.Zero(time.Since(start))
		e.NoError(fork.Wait())
		e.Equal(10, task.Runs())
		e.EqualValues(2, peak.Load())
	}},
	// A task that a fork has kept back does not run after a failure.
	{"LIMIT-6", func(e *env) {
		e.needsHelp()
		e.runsForOutsiders()
		e.roomy(2)
		fork, late := e.Fork(background), e.quick()
		fork.SetLimit(1)
		e.NoError(fork.Go(e.task(func(context.Context) error { time.Sleep(ms); return errTask })))
		e.NoError(fork.Go(late))
		e.ErrorIs(fork.Wait(), errTask)
		e.Zero(late.Runs())
	}},
	// A limit below 1 leaves the old limit and the tasks alone, and Wait reports it.
	{"LIMIT-7", func(e *env) {
		for _, limit := range []int{0, -1} {
			e.roomy(e.upTo(2))
			g, a, b := e.Group(background), e.blocker(), e.quick()
			g.SetLimit(1)
			g.SetLimit(limit)
			e.NoError(g.TryGo(a.Task))
			e.ErrorIs(g.TryGo(b), executor.ErrFull)
			e.NoError(e.contextOf(a).Err())
			release(a)
			e.NoError(g.Go(b))
			e.Regexp("(?i)limit", g.Wait())
			e.Equal(1, b.Runs())
		}
	}},
}
