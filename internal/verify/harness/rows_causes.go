package harness

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync/atomic"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/executor"
)

// ending is an event that ends a handler's context.
type ending string

const (
	byCancel      ending = "Cancel"
	byShutdownNow ending = "ShutdownNow"
	bySubmitter   ending = "the submitter's cancel"
	byDeadline    ending = "the deadline"
	byReturn      ending = "the return"
)

var saysReturned = regexp.MustCompile(`handler.* returned`)

// endingOf tells from a context's error and cause what ended it. The rows' submitters cancel with errTask.
func endingOf(ctx context.Context) ending {
	cause := context.Cause(ctx)
	canceled := errors.Is(ctx.Err(), context.Canceled)
	switch {
	case canceled && saysReturned.MatchString(cause.Error()) && errors.Is(cause, context.Canceled):
		return byReturn
	case canceled && errors.Is(cause, executor.ErrShutdown):
		return byShutdownNow
	case canceled && errors.Is(cause, errTask):
		return bySubmitter
	case errors.Is(ctx.Err(), context.DeadlineExceeded) && errors.Is(cause, context.DeadlineExceeded):
		return byDeadline
	case canceled && errors.Is(cause, executor.ErrCanceled):
		return byCancel
	default:
		return ending(fmt.Sprintf("the error %v with the cause %v", ctx.Err(), cause))
	}
}

func permutations(events []ending) (all [][]ending) {
	if len(events) == 0 {
		return [][]ending{nil}
	}
	for i, first := range events {
		for _, rest := range permutations(slices.Concat(events[:i], events[i+1:])) {
			all = append(all, append([]ending{first}, rest...))
		}
	}
	return all
}

// firstEndingWins puts a running task through the events in every order, and only then looks at its context.
// The function start submits the task, and returns its future if the events include byCancel.
func (e *env) firstEndingWins(start func(context.Context, *Task) Future, events ...ending) {
	for _, order := range permutations(events) {
		for _, callsDone := range []bool{false, true} {
			e.inCase(fmt.Sprintf("the order is %q; the handler calls Done: %v", order, callsDone), func() {
				e.roomy(1)
				ctx, cancel := context.WithCancelCause(e.within(time.Second))
				defer cancel(nil)
				contexts, gate := make(chan context.Context, 1), make(chan struct{})
				future := start(ctx, e.task(func(ctx context.Context) error {
					if callsDone {
						ctx.Done()
					}
					contexts <- ctx
					<-gate
					return nil
				}))
				synctest.Wait()
				// The calls follow each other with no pause, so no callback has time to record the first.
				actions := map[ending]func(){
					byCancel:      func() { future.Cancel() },
					byShutdownNow: func() { e.ShutdownNow() },
					bySubmitter:   func() { cancel(errTask) },
					byDeadline:    func() { pass(time.Second) },
					byReturn:      func() { close(gate); synctest.Wait() },
				}
				for _, event := range order {
					actions[event]()
				}
				if !slices.Contains(order, byReturn) {
					actions[byReturn]()
				}
				e.Equal(order[0], endingOf(<-contexts))
			})
		}
	}
}

// isDeadline checks the error of a task whose deadline passed before it started.
func (e *env) isDeadline(err error) {
	e.t.Helper()
	e.ErrorIs(err, executor.ErrCanceled)
	e.ErrorIs(err, context.DeadlineExceeded)
	e.NotErrorIs(err, context.Canceled)
}

// countedError counts the calls of its Error method.
type countedError struct{ calls atomic.Int32 }

func (c *countedError) Error() string {
	c.calls.Add(1)
	return "a long message"
}

var causeRows = []row{
	// The first event sets the cause, however late the handler looks.
	{"CAUSE-1", func(e *env) {
		e.needsTaskContext()
		e.firstEndingWins(func(ctx context.Context, task *Task) Future {
			future, err := e.Submit(ctx, task)
			e.NoError(err)
			return future
		}, byCancel, byShutdownNow, bySubmitter, byDeadline, byReturn)
	}},
	// That holds for every way in.
	{"CAUSE-2", func(e *env) {
		e.needsTaskContext()
		for _, way := range Ways {
			e.inCase(fmt.Sprintf("the task came in by %s", way.Name), func() {
				e.firstEndingWins(func(ctx context.Context, task *Task) Future {
					e.begin(ctx, way, task)
					return nil
				}, byShutdownNow, bySubmitter, byDeadline)
			})
		}
	}},
	// It holds for a timer.
	{"CAUSE-3", func(e *env) {
		e.only(Scheduled)
		e.firstEndingWins(func(_ context.Context, task *Task) Future { return e.armed(e.Schedule(0, task)) },
			byCancel, byShutdownNow, byReturn)
	}},
	// A context that ends because its handler returned says so, and so does one derived from it.
	{"CAUSE-4", func(e *env) {
		e.needsTaskContext()
		for _, way := range Ways {
			if slices.Contains([]string{"Map", "MapUnordered", "Pipe", "Do"}, way.Name) {
				continue // A stream's context ends with the loop, and that of Do with its caller's.
			}
			for _, how := range derivations {
				var kept context.Context
				e.finishes(background, way, e.task(func(ctx context.Context) error { kept = how.derive(e, ctx); return nil }))
				synctest.Wait()
				e.Equal(byReturn, endingOf(kept), "%s with %s", way.Name, how.name)
			}
		}
	}},
	// A deadline that passes in the queue is never context.Canceled, by any way in.
	{"CAUSE-5", func(e *env) {
		e.pool(1, 1, 1)
		e.block(1)
		for _, way := range Ways {
			for _, timeout := range []time.Duration{ms, time.Minute} {
				e.inCase(fmt.Sprintf("%s with a timeout of %v", way.Name, timeout), func() {
					e.isDeadline(way.Run(e.within(timeout), e.Pool, e.quick()))
					pass(time.Second)
				})
			}
		}
	}},
	// It makes no difference who notices the deadline first, or that the submitter cancels afterwards.
	{"CAUSE-6", func(e *env) {
		for name, notice := range map[string]func(context.Context, *blocker, Future){
			"a worker":    func(_ context.Context, a *blocker, _ Future) { release(a) },
			"Cancel":      func(_ context.Context, _ *blocker, f Future) { f.Cancel() },
			"Stop":        func(_ context.Context, _ *blocker, f Future) { f.Stop() },
			"ShutdownNow": func(context.Context, *blocker, Future) { e.ShutdownNow() },
			"Get": func(ctx context.Context, _ *blocker, f Future) {
				_, err := f.Get(ctx)
				e.ErrorIs(err, context.DeadlineExceeded)
				e.NotErrorIs(err, context.Canceled)
			},
		} {
			e.inCase(fmt.Sprintf("%s notices", name), func() {
				e.pool(1, 1, 1)
				a := e.block(1)[0]
				ctx, cancel := context.WithTimeoutCause(background, ms, errTask)
				defer cancel()
				future, err := e.Submit(ctx, e.quick())
				e.NoError(err)
				<-ctx.Done()
				cancel()
				notice(ctx, a, future)
				e.isDeadline(errorOf(future))
				e.ErrorIs(errorOf(future), errTask)
			})
		}
	}},
	// Nor is a deadline that passes during the wait for room.
	{"CAUSE-7", func(e *env) {
		e.saturated(e.when(executor.Block))
		for _, way := range Ways {
			err := way.Run(e.within(ms), e.Pool, e.quick())
			e.ErrorIs(err, context.DeadlineExceeded, way.Name)
			e.NotErrorIs(err, context.Canceled, way.Name)
		}
	}},
	// A cause is not formatted until somebody asks for the message.
	{"CAUSE-8", func(e *env) {
		e.pool(1, 1, 1)
		e.block(1)
		for _, way := range Ways {
			cause := new(countedError)
			ctx, cancel := context.WithCancelCause(background)
			outcome := e.begin(ctx, way, e.quick())
			cancel(cause)
			err := e.outcomeOf(outcome)
			e.Zero(cause.calls.Load(), way.Name)
			e.ErrorContains(err, "a long message", way.Name)
			pass(time.Second)
		}
	}},
	// Nor is the failure that cancels a group's queued tasks.
	{"CAUSE-9", func(e *env) {
		e.pool(1, 1, 100)
		g, failure := e.Group(background), new(countedError)
		e.NoError(g.Go(e.task(func(context.Context) error { time.Sleep(ms); return failure })))
		for range 100 {
			e.NoError(g.Go(e.quick()))
		}
		e.ErrorIs(g.Wait(), failure)
		e.EqualValues(100, e.Stats().Canceled)
		e.Zero(failure.calls.Load())
	}},
}
