package harness

import (
	"context"
	"runtime"
	"testing/synctest"
	"time"
)

// loneRows give an idle pool one task at a time, which a pool may hand straight to a worker. Each
// repeats, because a worker does not treat every such task alike.
var loneRows = []row{
	// Get returns at the instant at which its context ends, and leaves the task alone.
	{"LONE-1", func(e *env) {
		e.roomy(1)
		for range 8 {
			task, start := e.sleeping(10*ms), time.Now()
			future, err := e.Submit(e.within(time.Hour), task)
			e.NoError(err)
			_, err = future.Get(e.within(ms))
			e.ErrorIs(err, context.DeadlineExceeded)
			e.Equal(ms, time.Since(start))
			pass(9 * ms)
			e.yields(future, task)
		}
	}},
	// Every way to end is counted, and costs no worker.
	{"LONE-2", func(e *env) {
		e.roomy(1)
		const rounds = 3
		for range rounds {
			for _, bad := range []*Task{e.failing(), e.panicking(), e.doing(runtime.Goexit)} {
				e.execute(e.quick())
				synctest.Wait()
				e.execute(e.quick())
				synctest.Wait()
				_, err := e.submit(bad).Get(background)
				e.Error(err)
				synctest.Wait()
			}
		}
		s := e.Stats()
		e.EqualValues(9*rounds, s.Completed)
		e.EqualValues(3*rounds, s.Failed)
		e.Zero(s.Active)
	}},
	// A pool below its core size starts a worker for each task, although one is idle.
	{"LONE-3", func(e *env) {
		e.only(Fixed)
		e.pool(3, 3, 1)
		for range 3 {
			e.execute(e.quick())
			synctest.Wait()
		}
		e.census(3, 0, 0)
	}},
}
