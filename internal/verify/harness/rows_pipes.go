package harness

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/executor"
)

// withoutErrors makes an input for Pipe, and leaves a nil one nil.
func withoutErrors(tasks iter.Seq[*Task]) iter.Seq2[*Task, error] {
	if tasks == nil {
		return nil
	}
	return func(yield func(*Task, error) bool) {
		tasks(func(task *Task) bool { return yield(task, nil) })
	}
}

func (e *env) pipe(ctx context.Context, tasks iter.Seq[*Task]) iter.Seq2[int, error] {
	return e.Pipe(ctx, withoutErrors(tasks))
}

func (e *env) mapUnordered(ctx context.Context, tasks iter.Seq[*Task]) iter.Seq2[int, error] {
	return e.MapUnordered(ctx, tasks)
}

// eachStream calls check for Pipe and for MapUnordered, which share Map's rules on ending and on room.
func (e *env) eachStream(check func(stream)) {
	e.inCase("Pipe", func() { check(e.pipe) })
	e.inCase("MapUnordered", func() { check(e.mapUnordered) })
}

// streams checks that a stream gives the results of these tasks, then the error unless it is nil, and then ends.
func (e *env) streams(results iter.Seq2[int, error], tasks []*Task, last error) {
	e.t.Helper()
	var errs []error
	for result, err := range results {
		if len(errs) < len(tasks) {
			e.NoError(err)
			e.isResultOf(tasks[len(errs)], result)
		}
		errs = append(errs, err)
	}
	if last == nil {
		e.Len(errs, len(tasks))
		return
	}
	e.Len(errs, len(tasks)+1)
	e.ErrorIs(errs[len(tasks)], last)
}

var pipeRows = []row{
	// Pipe gives its results in input order.
	{"PIPE-1", func(e *env) {
		e.roomy(e.upTo(3))
		tasks := []*Task{e.sleeping(3 * ms), e.quick(), e.sleeping(ms)}
		e.streams(e.pipe(background, slices.Values(tasks)), tasks, nil)
		e.streams(e.pipe(background, slices.Values(tasks[:0])), nil, nil)
	}},
	// The first error in input order ends it, after the results before it, even if a later task has failed sooner.
	{"PIPE-2", func(e *env) {
		e.needsTaskContext()
		e.roomy(e.upTo(4))
		slow := e.task(func(ctx context.Context) error { time.Sleep(3 * ms); return ctx.Err() })
		first := e.task(func(context.Context) error { time.Sleep(ms); return errTask })
		sooner := e.task(func(context.Context) error { return errSpawn })
		tasks := []*Task{slow, first, sooner, e.blocker().Task}
		e.streams(e.pipe(e.within(time.Hour), slices.Values(tasks)), tasks[:1], errTask)
		e.NoError(e.WaitIdle(e.within(ms)))
		e.streams(e.pipe(background, slices.Values([]*Task{slow, nil, e.quick()})), tasks[:1], executor.ErrNilTask)
	}},
	// So does the input's error. The task that comes with it does not run, and the input is read no further.
	{"PIPE-3", func(e *env) {
		e.roomy(1)
		slow, unwanted := e.task(func(ctx context.Context) error { time.Sleep(ms); return ctx.Err() }), e.quick()
		wantsMore := true
		e.streams(e.Pipe(background, func(yield func(*Task, error) bool) {
			if yield(slow, nil) {
				wantsMore = yield(unwanted, errTask)
			}
		}), []*Task{slow}, errTask)
		e.False(wantsMore)
		e.Zero(unwanted.Runs())
	}},
	// Stages chain on the smallest pool, and a failure in the last stops an endless first.
	{"PIPE-4", func(e *env) {
		e.tight()
		var read atomic.Int64
		produce, second := e.quick(), append(times(20, e.quick), e.failing())
		first := e.pipe(background, endless(&read, func() *Task { return produce }))
		e.streams(e.Pipe(background, func(yield func(*Task, error) bool) {
			i := 0
			for _, err := range first {
				if !yield(second[min(i, len(second)-1)], err) {
					return
				}
				i++
			}
		}), second[:20], errTask)
		e.NoError(e.WaitIdle(e.within(ms)))
		e.Less(read.Load(), int64(100))
	}},
	// MapUnordered gives each result as its task finishes.
	{"PIPE-5", func(e *env) {
		e.roomy(3)
		start, tasks := time.Now(), []*Task{e.sleeping(3 * ms), e.sleeping(ms), e.sleeping(2 * ms)}
		want := []*Task{tasks[1], tasks[2], tasks[0]}
		for result, err := range e.MapUnordered(background, slices.Values(tasks)) {
			e.NoError(err)
			e.isResultOf(want[len(e.noted())], result)
			e.note("%v", time.Since(start))
		}
		e.Equal([]string{"1ms", "2ms", "3ms"}, e.noted())
	}},
	// It goes on after an error, a panic and a nil task.
	{"PIPE-6", func(e *env) {
		e.tight()
		last := e.quick()
		errs := errorsOf(e.MapUnordered(background, slices.Values([]*Task{e.failing(), e.panicking(), nil, last})))
		e.Len(errs, 4)
		e.Len(slices.DeleteFunc(slices.Clone(errs), func(err error) bool { return err == nil }), 3)
		e.ErrorIs(errors.Join(errs...), errTask)
		e.ErrorIs(errors.Join(errs...), executor.ErrNilTask)
		e.Equal(1, last.Runs())
	}},
	// A task that is stuck does not hold up the results after it.
	{"PIPE-7", func(e *env) {
		e.applies(!e.is(Single), "a single pool has exactly one worker")
		e.NoError(e.try(2, 2, 2))
		stuck := e.blocker()
		results := e.MapUnordered(background, slices.Values(append([]*Task{stuck.Task}, times(100, e.quick)...)))
		loop := async(func() error { return errors.Join(errorsOf(results)...) })
		e.Len(e.started(), 101)
		release(stuck)
		e.NoError(e.outcomeOf(loop))
	}},
	// Either stream ends with an error if it is cut short, or if its arguments are wrong.
	{"PIPE-8", func(e *env) {
		e.eachStream(func(start stream) {
			e.roomy(1)
			ctx := e.within(ms)
			var last error
			for _, last = range start(ctx, thenWait(ctx.Done(), e.quick())) {
				time.Sleep(2 * ms)
			}
			e.ErrorIs(last, context.DeadlineExceeded)
			e.streams(start(background, func(func(*Task) bool) { panic(errTask) }), nil, errTask)
			one := slices.Values([]*Task{e.quick()})
			e.ErrorContains(errors.Join(errorsOf(start(background, nil))...), "nil")
			e.ErrorContains(errors.Join(errorsOf(start(nilContext, one))...), "nil")
			e.Shutdown()
			e.streams(start(background, one), nil, executor.ErrShutdown)
		})
	}},
	// Leaving the loop cancels the tasks and waits for them, but not for a blocked input.
	{"PIPE-9", func(e *env) {
		e.needsTaskContext()
		e.eachStream(func(start stream) {
			e.roomy(1)
			slow := e.task(func(ctx context.Context) error { <-ctx.Done(); time.Sleep(time.Second); return nil })
			left := leaveLoop(start(background, thenWait(e.over, e.quick(), slow)), func() {})
			pass(time.Second - ms)
			e.False(isClosed(left), "the loop has been left")
			pass(ms + inputGrace)
			e.True(isClosed(left), "the loop has been left")
		})
	}},
	// Either shares the streams' part of the pool with Map.
	{"PIPE-10", func(e *env) {
		e.needsTaskContext()
		e.eachStream(func(start stream) {
			e.pool(1, 1, 16)
			defer e.floodBy(start)()
			e.LessOrEqual(e.Stats().Queued, 8)
			defer e.flood()()
			e.LessOrEqual(e.Stats().Queued, 9)
		})
	}},
	// Either reads an endless input only a bounded way ahead of a loop that has stalled.
	{"PIPE-11", func(e *env) {
		e.eachStream(func(start stream) {
			e.NoError(e.try(2, 2, 100))
			var read atomic.Int64
			task := e.quick()
			for _, err := range start(background, endless(&read, func() *Task { return task })) {
				e.NoError(err)
				pass(time.Second)
				break
			}
			e.Positive(read.Load())
			e.Less(read.Load(), int64(256))
		})
	}},
}
