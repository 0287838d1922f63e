package harness

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/executor"
)

var errState = errors.New("no connection")

// states notes when each state is made and closed, and notes any use of one on another goroutine or after
// its Close. The function tries is given the number of each try, from 1, and may fail it. It may be nil.
func (e *env) states(tries func(n int) error) option {
	e.with(State)
	var count atomic.Int32
	return func(c *Config) {
		c.OpenState = func(context.Context) (WorkerState, error) {
			e.note("open@%d", e.now()/ms)
			if tries != nil {
				err := tries(int(count.Add(1)))
				if err != nil {
					return WorkerState{Close: func(context.Context) error { e.note("closed a failed state"); return nil }}, err
				}
			}
			owner, isClosed := goroutine(), false
			check := func(*Task) {
				if goroutine() != owner || isClosed {
					e.note("misused")
				}
			}
			return WorkerState{Use: check, Close: func(ctx context.Context) error {
				check(nil)
				isClosed = true
				e.note("close@%d", e.now()/ms)
				if ctx.Err() != nil {
					e.note("with an ended context")
				}
				return nil
			}}, nil
		}
	}
}

func failFirst(tries int) func(int) error {
	return func(n int) error {
		if n <= tries {
			return errState
		}
		return nil
	}
}

// solo makes a pool of any kind that has one worker, and a queue if it can.
func (e *env) solo(options ...option) {
	if e.is(Cached) {
		e.tight(options...)
	} else {
		e.roomy(1, options...)
	}
}

var stateRows = []row{
	// One state serves all of a worker's tasks, in every way to submit, and is closed before termination.
	{"STATE-1", func(e *env) {
		e.solo(e.states(nil), func(c *Config) { c.OnTerminated = func() { e.note("terminated") } })
		e.Empty(e.noted())
		e.eachWay(func(run func(*Task) error) { e.NoError(run(e.quick())); e.idles() })
		e.execute(e.failing())
		e.NoError(e.Close())
		e.startsAt("open@0 close@0 terminated")
	}},
	// Each worker has its own, which is closed after ShutdownNow too.
	{"STATE-2", func(e *env) {
		e.roomy(3, e.states(nil))
		e.block(3)
		pass(ms)
		e.ShutdownNow()
		e.terminates()
		e.timeline("open@0 open@0 open@0 close@1 close@1 close@1")
	}},
	// A worker that times out closes its state.
	{"STATE-3", func(e *env) {
		e.solo(e.states(nil), keepAlive(10*ms), func(c *Config) { c.CoreTimeout = true })
		e.execute(e.quick())
		pass(20 * ms)
		e.execute(e.named("a", 0))
		e.sequence("open@0 close@10 open@20 a@20")
	}},
	// After a panic or runtime.Goexit it is closed and made again.
	{"STATE-4", func(e *env) {
		for _, exit := range exits {
			e.solo(e.states(nil))
			future := e.submit(e.doing(exit))
			e.True(isDone(future))
			e.isPanic(errorOf(future))
			e.execute(e.named("a", 0))
			e.sequence("open@0 close@0 open@0 a@0")
		}
	}},
	// A failure is tried again after a pause, and the task waits for that.
	{"STATE-5", func(e *env) {
		e.solo(e.states(failFirst(2)))
		e.execute(e.named("a", 0))
		e.sequence("open@0 open@100 open@300 a@300")
		e.Empty(e.reported())
	}},
	// After three failures the queued tasks fail with the cause. An idle pool stops trying, and can recover.
	{"STATE-6", func(e *env) {
		e.solo(e.states(failFirst(3)))
		future := e.submit(e.quick())
		e.sequence("open@0 open@100 open@300")
		e.fails(future, errState)
		e.fails(future, executor.ErrDiscarded)
		e.counts(executor.Stats{Accepted: 1, Discarded: 1})
		pass(time.Minute)
		e.execute(e.named("a", 0))
		e.sequence("open@60300 a@60300")
	}},
	// The pause doubles up to a second, and OnError hears of each task that has no future.
	{"STATE-7", func(e *env) {
		e.solo(e.states(failFirst(6)))
		for range 5 {
			e.execute(e.named("a", 0))
			e.idles()
		}
		e.sequence("open@0 open@100 open@300 open@700 open@1500 open@2500 open@3500 a@3500")
		e.Len(e.reported(), 4)
		e.ErrorIs(e.reported()[3], errState)
	}},
	// A state function that panics or calls runtime.Goexit has failed.
	{"STATE-8", func(e *env) {
		for _, exit := range exits {
			e.solo(e.states(func(n int) error {
				if n == 1 {
					exit()
				}
				return nil
			}))
			e.execute(e.named("a", 0))
			e.sequence("open@0 open@100 a@100")
		}
	}},
	// While one worker has its state, the others' failures cost no task.
	{"STATE-9", func(e *env) {
		e.roomy(3, e.states(func(n int) error {
			if n == 1 {
				return nil
			}
			return errState
		}))
		e.execute(times(4, func() *Task { return e.sleeping(time.Minute) })...)
		e.idles()
		e.Equal(4*time.Minute, e.now())
		e.counts(executor.Stats{Accepted: 4, Completed: 4})
	}},
	// A worker that is slow to make its state holds no task that another could take.
	{"STATE-10", func(e *env) {
		e.roomy(2, e.states(func(n int) error {
			if n == 2 {
				time.Sleep(time.Minute)
			}
			return nil
		}))
		e.execute(e.several("a b", 10*ms)...)
		pass(time.Second)
		e.startsAt("open@0 a@0 open@0 b@10")
	}},
	// Termination waits for a slow Close, and comes however that ends.
	{"STATE-11", func(e *env) {
		e.with(State)
		for _, exit := range append([]func(){func() {}}, exits...) {
			e.solo(func(c *Config) {
				c.OpenState = func(context.Context) (WorkerState, error) {
					return WorkerState{Close: func(context.Context) error { time.Sleep(ms); exit(); return errState }}, nil
				}
			})
			e.execute(e.panicking())
			e.idles()
			task := e.quick()
			_, err := e.InvokeAll(background, []*Task{task})
			e.NoError(err)
			e.Equal(1, task.Runs())
			e.close()
			e.Equal(2*ms, e.now())
		}
	}},
	// ShutdownNow cancels the making of a state, and cuts the pause after a failure short.
	{"STATE-12", func(e *env) {
		e.with(State)
		for _, open := range []func(context.Context) (WorkerState, error){
			func(ctx context.Context) (WorkerState, error) { <-ctx.Done(); return WorkerState{}, ctx.Err() },
			func(context.Context) (WorkerState, error) { return WorkerState{}, errState },
		} {
			e.solo(func(c *Config) { c.OpenState = open })
			task := e.quick()
			e.execute(task)
			e.Equal(ids(task), ids(e.ShutdownNow()...))
			e.terminates()
		}
	}},
	// Close returns although no state can be made, and every task's end is heard of.
	{"STATE-13", func(e *env) {
		e.roomy(3, e.states(func(int) error { return errState }))
		e.execute(times(5, e.quick)...)
		e.close()
		e.Equal(300*ms, e.now())
		e.Len(e.reported(), 5)
	}},
	// Prestart makes the states ahead of the tasks, and a smaller pool closes those that it no longer needs.
	{"STATE-14", func(e *env) {
		e.pool(3, 3, 1, e.states(nil))
		e.Equal(3, e.Prestart(3))
		pass(ms)
		e.reconfigure(sizes(1, 1))
		e.timeline("open@0 open@0 open@0 close@1 close@1")
	}},
}
