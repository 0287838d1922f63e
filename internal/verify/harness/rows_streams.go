package harness

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync/atomic"
	"testing/synctest"
	"time"
)

// inputGrace is how long a loop that is left waits for its input to return.
const inputGrace = 100 * ms

// thenWait is an input that gives the tasks, and returns once the channel is closed.
func thenWait(closed <-chan struct{}, tasks ...*Task) iter.Seq[*Task] {
	return func(yield func(*Task) bool) {
		for _, task := range tasks {
			if !yield(task) {
				return
			}
		}
		<-closed
	}
}

// leaveLoop ranges over results on a new goroutine, and leaves the loop a millisecond after the first.
// It calls exit first, which may panic. The channel is closed when the loop has been left.
func leaveLoop(results iter.Seq2[int, error], exit func()) <-chan struct{} {
	left := make(chan struct{})
	go func() {
		defer close(left)
		defer func() { _ = recover() }()
		for range results { //nolint:errcheck // the loop is left whatever its first result is
			time.Sleep(ms)
			exit()
			break
		}
	}()
	pass(ms)
	return left
}

// flood starts an endless Map of tasks that run until it ends, and returns what ends it.
func (e *env) flood() (stop func()) { return e.floodBy(e.Map) }

// stream is a call like Map.
type stream = func(context.Context, iter.Seq[*Task]) iter.Seq2[int, error]

func (e *env) floodBy(start stream) (stop func()) {
	ctx, cancel := context.WithCancel(e.t.Context())
	task := e.task(func(ctx context.Context) error { <-ctx.Done(); return nil })
	results := start(ctx, endless(new(atomic.Int64), func() *Task { return task }))
	ended := async(func() error { return errors.Join(errorsOf(results)...) })
	return func() {
		cancel()
		e.Error(e.outcomeOf(ended))
	}
}

var streamRows = []row{
	// A stream whose input returned because the context had ended ends with an error, wherever the loop was then.
	{"MAP-6", func(e *env) {
		e.roomy(1)
		for given := range 3 {
			for _, body := range []time.Duration{0, 6 * ms, 20 * ms} {
				e.inCase(fmt.Sprintf("%d tasks; the loop's body takes %v", given, body), func() {
					ctx := e.within(10 * ms)
					var last error
					for _, last = range e.Map(ctx, thenWait(ctx.Done(), times(given, e.quick)...)) {
						time.Sleep(body)
					}
					e.ErrorIs(last, context.DeadlineExceeded)
				})
			}
		}
	}},
	// That holds when the loop's body cancels the context, and when the input does.
	{"MAP-7", func(e *env) {
		e.roomy(1)
		ctx, cancel := context.WithCancelCause(background)
		var last error
		for _, last = range e.Map(ctx, thenWait(ctx.Done(), e.quick())) {
			cancel(errTask)
			synctest.Wait()
		}
		e.ErrorIs(last, errTask)

		ctx, cancel = context.WithCancelCause(background)
		e.ErrorIs(errors.Join(errorsOf(e.Map(ctx, func(func(*Task) bool) { cancel(errTask) }))...), errTask)
	}},
	// A break, a panic or a Goexit leaves the loop although the input is blocked, and the input's next task is refused.
	{"MAP-8", func(e *env) {
		for _, exit := range append([]func(){func() {}}, exits...) {
			e.roomy(1)
			unblock, cancel := context.WithCancel(e.t.Context())
			first, late, taken := e.quick(), e.quick(), make(chan bool, 1)
			left := leaveLoop(e.Map(background, func(yield func(*Task) bool) {
				if yield(first) {
					<-unblock.Done()
					taken <- yield(late)
				}
			}), exit)
			pass(inputGrace)
			e.True(isClosed(left), "the loop has been left")
			cancel()
			e.False(<-taken)
			pass(time.Second)
			e.Zero(late.Runs())
		}
	}},
	// Leaving the loop waits for the handlers however long they take, also when the input is blocked.
	{"MAP-9", func(e *env) {
		e.roomy(1)
		left := leaveLoop(e.Map(background, thenWait(e.over, e.quick(), e.sleeping(time.Second))), func() {})
		pass(time.Second - 2*ms)
		e.False(isClosed(left), "the loop has been left")
		pass(ms + inputGrace)
		e.True(isClosed(left), "the loop has been left")
	}},
	// An input that is not blocked has returned when the loop ends, so the caller can read its error.
	{"MAP-10", func(e *env) {
		e.roomy(1)
		var inputErr error // The race detector checks the edge.
		start := time.Now()
		for _, err := range e.Map(background, func(yield func(*Task) bool) {
			for yield(e.quick()) {
				time.Sleep(inputGrace / 2)
			}
			inputErr = errTask
		}) {
			e.NoError(err)
			break
		}
		e.ErrorIs(inputErr, errTask)
		e.Less(time.Since(start), inputGrace)
	}},
	// The context ends a stream whose input is blocked on something else.
	{"MAP-11", func(e *env) {
		e.roomy(1)
		results := e.Map(e.within(ms), thenWait(e.over, e.quick()))
		loop := async(func() error { return errors.Join(errorsOf(results)...) })
		pass(ms + inputGrace)
		e.ErrorIs(e.outcomeOf(loop), context.DeadlineExceeded)
	}},
	// Streams together hold the workers and half the queue, and one task for each further stream. Others find room.
	{"MAP-12", func(e *env) {
		e.needsTaskContext()
		const queue = 16
		n := e.upTo(2)
		for _, streams := range []int{1, 4} {
			e.pool(n, n, queue)
			stops := times(streams, e.flood)
			s := e.Stats()
			e.Equal(n, s.Active)
			e.LessOrEqual(s.Queued, queue/2+streams-1)
			e.execute(times(queue/2-streams+1, e.quick)...)
			for _, stop := range stops {
				stop()
			}
		}
	}},
	// A stream makes progress beside one that holds the whole share, and a stream that has ended holds none of it.
	{"MAP-13", func(e *env) {
		e.needsTaskContext()
		n := e.upTo(2)
		e.pool(n, n, 8)
		stop := e.flood()
		held := e.Stats().Queued
		results := e.Map(background, slices.Values(times(20, e.quick)))
		other := async(func() error { return errors.Join(errorsOf(results)...) })
		e.census(n, n, held+1)
		stop()
		e.NoError(e.outcomeOf(other))
		defer e.flood()()
		e.census(n, n, held)
	}},
	// More streams than the pool has room for all finish.
	{"MAP-14", func(e *env) {
		e.tight()
		loops := times(6, func() <-chan error {
			results := e.Map(background, slices.Values(times(5, func() *Task { return e.sleeping(ms) })))
			return async(func() error { return errors.Join(errorsOf(results)...) })
		})
		pass(30 * ms)
		for _, loop := range loops {
			e.NoError(e.outcomeOf(loop))
		}
	}},
}
