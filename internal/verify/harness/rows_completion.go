package harness

import (
	"context"
	"errors"

	"github.com/poolgen/poolgen/executor"
)

// queuedTaskEnds returns the ways in which the queued task of a pool(1,1,1) can end without starting, by its error.
func (e *env) queuedTaskEnds() map[error]func(Future, context.CancelCauseFunc) {
	ends := map[error]func(Future, context.CancelCauseFunc){
		executor.ErrCanceled: func(f Future, _ context.CancelCauseFunc) { f.Cancel() },
		executor.ErrShutdown: func(Future, context.CancelCauseFunc) { e.ShutdownNow() },
		errTask:              func(_ Future, cancel context.CancelCauseFunc) { cancel(errTask) },
	}
	if e.allows(executor.DiscardOldest) {
		ends[executor.ErrDiscarded] = func(Future, context.CancelCauseFunc) {
			e.reconfigure(e.when(executor.DiscardOldest))
			e.execute(e.quick())
		}
	}
	return ends
}

var completionRows = []row{
	// Started tells a task that was interrupted from one that was handed back, although their errors match.
	{"START-1", func(e *env) {
		e.pool(1, 1, 1)
		running := e.submitted(e.task(func(ctx context.Context) error { <-ctx.Done(); return context.Cause(ctx) }))
		queued := e.submitted(e.quick())
		e.Equal([]bool{true, false}, []bool{running.Started(), queued.Started()})
		e.ShutdownNow()
		e.terminates()
		e.fails(running, executor.ErrShutdown)
		e.fails(queued, executor.ErrShutdown)
		e.Equal([]bool{true, false}, []bool{running.Started(), queued.Started()})
	}},
	// It stays true however a task that has started ends.
	{"START-2", func(e *env) {
		e.roomy(1)
		for _, task := range []*Task{e.quick(), e.failing(), e.panicking(), e.blocker().Task} {
			future := e.submitted(task)
			future.Cancel()
			e.True(future.Started(), "task %d", task.ID)
		}
	}},
	// It stays false however a queued task ends.
	{"START-3", func(e *env) {
		for want, end := range e.queuedTaskEnds() {
			e.pool(1, 1, 1)
			a := e.block(1)[0]
			ctx, cancel := context.WithCancelCause(background)
			future, err := e.Submit(ctx, e.quick())
			e.NoError(err)
			end(future, cancel)
			release(a)
			e.fails(future, want)
			e.False(future.Started(), "after %v", want)
			cancel(nil)
		}
	}},
	// It is false for a newcomer that is discarded, and true for one that its submitter runs.
	{"START-4", func(e *env) {
		e.saturated(e.when(executor.Discard))
		e.False(e.submitted(e.quick()).Started())
		if e.allows(executor.CallerRuns) {
			e.reconfigure(e.when(executor.CallerRuns))
			e.True(e.submitted(e.quick()).Started())
		}
	}},
	// After a Cancel that races the worker, false means that the handler is never called.
	{"START-5", func(e *env) {
		e.roomy(1)
		for range 200 {
			task := e.quick()
			future, err := e.Submit(background, task)
			e.NoError(err)
			future.Cancel()
			started := future.Started()
			e.NoError(e.WaitIdle(background))
			e.Equal(started, task.Runs() == 1)
		}
	}},
	// On a complete future OnDone calls at once, on its caller.
	{"DONE-1", func(e *env) {
		e.roomy(1)
		task, calledOn := e.quick(), ""
		e.submitted(task).OnDone(func(result int, err error) {
			calledOn = goroutine()
			e.NoError(err)
			e.isResultOf(task, result)
		})
		e.Equal(goroutine(), calledOn)
		var failure error
		e.submitted(e.failing()).OnDone(func(_ int, err error) { failure = err })
		e.ErrorIs(failure, errTask)
	}},
	// Otherwise callbacks run once, in order of registration, and hold no worker. Close waits for them.
	{"DONE-2", func(e *env) {
		e.tight()
		a := e.blocker()
		future, result := e.submitted(a.Task), 0
		gate, open := context.WithCancel(e.t.Context())
		defer open()
		future.OnDone(func(n int, err error) { result = n; e.note("first %v", err); <-gate.Done() })
		future.OnDone(func(int, error) { e.note("second %v", isDone(future)) })
		e.Empty(e.noted())
		release(a)
		e.Equal([]string{"first <nil>"}, e.noted())
		e.isResultOf(a.Task, result)
		e.yields(future, a.Task)
		next := e.quick()
		e.yields(e.submit(next), next)
		closed := async(e.Close)
		e.Empty(closed, "Close has returned early")
		open()
		e.NoError(e.outcomeOf(closed))
		e.Equal([]string{"first <nil>", "second true"}, e.noted())
	}},
	// They hear of a task that never starts, with nobody else looking, and not on the goroutine that ended it.
	{"DONE-3", func(e *env) {
		for want, end := range e.queuedTaskEnds() {
			e.pool(1, 1, 1)
			e.block(1)
			ctx, cancel := context.WithCancelCause(background)
			future, err := e.Submit(ctx, e.quick())
			e.NoError(err)
			heard, calledOn := make(chan error, 2), ""
			future.OnDone(func(_ int, err error) { calledOn = goroutine(); heard <- err })
			end(future, cancel)
			e.ErrorIs(e.outcomeOf(heard), want)
			e.NotEqual(goroutine(), calledOn)
			cancel(nil)
		}
	}},
	// A nil callback is ignored, and one that panics or calls Goexit stops neither the next nor Close.
	{"DONE-4", func(e *env) {
		for i, exit := range exits {
			e.roomy(1)
			a := e.blocker()
			future := e.submitted(a.Task)
			future.OnDone(nil)
			future.OnDone(func(int, error) { exit() })
			future.OnDone(func(int, error) { e.note("called") })
			release(a)
			future.OnDone(nil)
			e.close()
			e.Len(e.noted(), i+1)
			e.yields(future, a.Task)
		}
	}},
	// A callback that is registered as the task ends is called once, and may use the pool.
	{"DONE-5", func(e *env) {
		e.roomy(1)
		for range 100 {
			future, err := e.Submit(background, e.quick())
			e.NoError(err)
			heard := make(chan error, 2)
			future.OnDone(func(_ int, err error) { heard <- errors.Join(err, e.Execute(e.quick())) })
			e.NoError(e.outcomeOf(heard))
		}
	}},
}
