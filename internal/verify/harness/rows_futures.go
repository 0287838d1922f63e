package harness

import (
	"context"
	"errors"
	"runtime/pprof"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/executor"
)

var futureRows = []row{
	{"FUT-1", func(e *env) {
		e.roomy(1)
		shared := 1 // the race detector checks the edges
		task := e.doing(func() { time.Sleep(ms); shared++ })
		future, err := e.Submit(background, task)
		e.NoError(err)
		together(3, func(int) {
			_, err := future.Get(background)
			assert.NoError(e.t, err)
			assert.Equal(e.t, 2, shared)
		})
		e.True(isDone(future))
		e.yields(future, task)
	}},
	{"FUT-2", func(e *env) {
		e.roomy(1)
		e.fails(e.submit(e.failing()), errTask)
		_, err := e.submit(e.doing(func() { panic("boom") })).Get(background)
		var failure *executor.PanicError
		e.ErrorAs(err, &failure)
		e.Equal("boom", failure.Value)
	}},
	{"FUT-3", func(e *env) {
		e.roomy(1)
		a, start := e.blocker(), time.Now()
		future := e.submit(a.Task)
		_, err := future.Get(e.within(50 * ms))
		e.ErrorIs(err, context.DeadlineExceeded)
		e.Equal(50*ms, time.Since(start))
		release(a)
		e.yields(future, a.Task)
	}},
	{"FUT-4", func(e *env) {
		e.roomy(1)
		a := e.blocker()
		future := e.submit(a.Task)
		ctx, cancel := context.WithCancel(background)
		wait := async(func() error { _, err := future.Get(ctx); return err })
		cancel()
		e.ErrorIs(e.outcomeOf(wait), context.Canceled)
		e.NoError(a.context().Err())
		e.False(isDone(future))
	}},
	{"FUT-5", func(e *env) {
		a, b, future := e.full()
		e.True(future.Cancel())
		e.fails(future, executor.ErrCanceled)
		e.fails(future, context.Canceled)
		release(a)
		e.Zero(b.Runs())
	}},
	{"FUT-6", func(e *env) {
		e.needsTaskContext()
		e.roomy(1)
		future := e.submit(e.task(func(ctx context.Context) error {
			<-ctx.Done()
			e.note("%v", errors.Is(context.Cause(ctx), executor.ErrCanceled))
			time.Sleep(ms)
			return errTask
		}))
		wait := async(func() error { _, err := future.Get(background); return err })
		e.True(future.Cancel())
		e.ErrorIs(e.outcomeOf(wait), executor.ErrCanceled)
		pass(ms)
		e.Equal([]string{"true"}, e.noted())
		e.fails(future, executor.ErrCanceled)
	}},
	{"FUT-7", func(e *env) {
		e.roomy(1)
		a := e.blocker()
		running := e.submit(a.Task)
		if !e.is(Cached) {
			queued := e.submit(e.quick())
			e.True(queued.Stop())
			e.fails(queued, executor.ErrCanceled)
		}
		e.False(running.Stop())
		e.NoError(a.context().Err())
		release(a)
		e.yields(running, a.Task)
		e.Equal(ids(a.Task), e.started())
	}},
	{"FUT-8", func(e *env) {
		e.roomy(1)
		for range 200 {
			task := e.quick()
			future, err := e.Submit(background, task)
			e.NoError(err)
			var canceled [2]bool
			together(2, func(i int) { canceled[i] = future.Cancel() })
			e.False(canceled[0] && canceled[1] || future.Cancel() || future.Stop())
			if canceled[0] || canceled[1] {
				e.fails(future, executor.ErrCanceled)
			} else {
				e.yields(future, task)
			}
		}
	}},
	{"FUT-9", func(e *env) {
		e.pool(1, 1, 1)
		for range 50 {
			a, b := e.blocker(), e.task(context.Context.Err)
			first, second := e.submit(a.Task), e.submit(b)
			close(a.gate)
			first.Cancel()
			synctest.Wait()
			e.yields(second, b)
		}
	}},
	// A worker is free before its future completes.
	{"FUT-10", func(e *env) {
		e.needsHandOff()
		e.NoError(e.try(1, 1, 0))
		for range 300 {
			future, err := e.Submit(background, e.quick())
			e.NoError(err)
			_, err = future.Get(background)
			e.NoError(err)
		}
	}},
}

var contextRows = []row{
	// Submit passes on values, the deadline and cancellation.
	{"CTX-1", func(e *env) {
		e.needsTaskContext()
		e.roomy(1)
		a, ctx := e.blocker(), context.WithValue(e.within(50*ms), key{}, "v")
		future, err := e.Submit(ctx, a.Task)
		e.NoError(err)
		deadline, _ := a.context().Deadline()
		e.Equal(50*ms, time.Until(deadline))
		e.Equal("v", a.context().Value(key{}))
		pass(50 * ms)
		e.ErrorIs(a.context().Err(), context.DeadlineExceeded)
		e.yields(future, a.Task)
	}},
	// ExecuteContext and ExecuteAll pass on values alone; ShutdownNow still cancels.
	{"CTX-2", func(e *env) {
		e.needsTaskContext()
		for _, execute := range []func(context.Context, *Task) error{
			func(ctx context.Context, task *Task) error { return e.ExecuteContext(ctx, task) },
			func(ctx context.Context, task *Task) error { _, err := e.ExecuteAll(ctx, []*Task{task}); return err },
		} {
			e.roomy(1)
			a := e.blocker()
			e.NoError(execute(pprof.WithLabels(context.WithValue(e.within(ms), key{}, "v"), pprof.Labels("request", "7")), a.Task))
			pass(time.Hour)
			_, limited := a.context().Deadline()
			e.False(limited)
			e.NoError(a.context().Err())
			e.Equal("v", a.context().Value(key{}))
			label, _ := pprof.Label(a.context(), "request")
			e.Equal("7", label)
			e.ShutdownNow()
			e.ErrorIs(context.Cause(a.context()), executor.ErrShutdown)
		}
	}},
	// A queued task whose context ends gives up its room and never runs.
	{"CTX-3", func(e *env) {
		e.pool(1, 1, 1)
		a, b := e.block(1)[0], e.quick()
		future, err := e.Submit(e.within(ms), b)
		e.NoError(err)
		pass(ms)
		e.fails(future, context.DeadlineExceeded)
		e.fails(future, executor.ErrCanceled)
		ctx, cancel := context.WithCancel(background)
		_, err = e.Submit(ctx, b)
		e.NoError(err)
		a.then = cancel // just before its turn
		release(a)
		_, err = e.Submit(ctx, b)
		e.ErrorIs(err, context.Canceled)
		e.Zero(b.Runs())
	}},
	// A context derived from the handler's ends with it, for each cause.
	{"CTX-4", func(e *env) {
		e.needsTaskContext()
		for want, end := range map[error]func(Future, context.CancelCauseFunc){
			executor.ErrCanceled: func(f Future, _ context.CancelCauseFunc) { f.Cancel() },
			executor.ErrShutdown: func(Future, context.CancelCauseFunc) { e.ShutdownNow() },
			errTask:              func(_ Future, cancel context.CancelCauseFunc) { cancel(errTask) },
		} {
			e.roomy(1)
			parent, cancel := context.WithCancelCause(background)
			causes := make(chan error, 1)
			future, err := e.Submit(parent, e.task(func(ctx context.Context) error {
				derived, stop := context.WithTimeout(ctx, time.Minute)
				defer stop()
				<-derived.Done()
				causes <- context.Cause(derived)
				return nil
			}))
			e.NoError(err)
			synctest.Wait()
			end(future, cancel)
			e.ErrorIs(e.outcomeOf(causes), want)
			cancel(nil)
		}
	}},
}
