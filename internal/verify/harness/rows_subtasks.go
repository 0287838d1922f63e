package harness

import (
	"context"
	"errors"
	"fmt"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/executor"
)

// derivation is a way for a handler to get the context for its subtask from its own.
type derivation struct {
	name   string
	derive func(*env, context.Context) context.Context
}

var (
	unchanged = derivation{"its own context", func(_ *env, ctx context.Context) context.Context { return ctx }}

	derivations = []derivation{
		unchanged,
		{"WithValue", func(_ *env, ctx context.Context) context.Context { return context.WithValue(ctx, derivedKey{}, "v") }},
		{"WithTimeout", func(e *env, ctx context.Context) context.Context {
			ctx, cancel := context.WithTimeout(ctx, forever)
			e.t.Cleanup(cancel)
			return ctx
		}},
	}
)

type derivedKey struct{}

// subtask is a blocker that a handler submits, to a pool of its own unless the row says otherwise.
type subtask struct {
	*blocker
	pool   Pool
	ahead  []*blocker   // what keeps it queued
	group  bool         // whether it is submitted through a group, and not by Submit
	result func() error // waits for its outcome; set once it is submitted
}

// subtask makes a pool for a subtask. A cached pool has no queue, so there the subtask always starts at once.
func (e *env) subtask(queued bool) *subtask {
	e.roomy(1)
	s := &subtask{blocker: e.blocker(), pool: e.Pool}
	if queued && !e.is(Cached) {
		s.ahead = e.block(1)
	}
	return s
}

func (s *subtask) submit(ctx context.Context) error {
	if s.group {
		g := s.pool.Group(ctx)
		s.result = g.Wait
		return g.Go(s.Task)
	}
	future, err := s.pool.Submit(ctx, s.Task)
	s.result = func() error { return errorOf(future) }
	return err
}

// parentOf returns a task that submits the subtask, gives it a millisecond to start, and returns.
func (e *env) parentOf(s *subtask, how derivation) *Task {
	return e.task(func(ctx context.Context) error {
		defer time.Sleep(ms)
		return s.submit(how.derive(e, ctx))
	})
}

// survives checks that a subtask is left alone until it returns by itself.
func (e *env) survives(s *subtask) {
	e.t.Helper()
	pass(time.Second)
	release(s.ahead...)
	e.NoError(e.contextOf(s.blocker).Err())
	release(s.blocker)
	e.NoError(e.outcomeOf(async(s.result)))
}

// endsOnlyOn checks that a subtask is still unfinished, and that end then cancels it with the cause.
func (e *env) endsOnlyOn(s *subtask, end func(), cause error) {
	e.t.Helper()
	outcome := async(s.result)
	pass(time.Second)
	e.Empty(outcome, "the subtask has ended early")
	end()
	if s.ahead == nil {
		synctest.Wait()
		e.ErrorIs(context.Cause(e.contextOf(s.blocker)), cause)
		return
	}
	e.ErrorIs(e.outcomeOf(outcome), cause)
	release(s.ahead...)
	e.Zero(s.Runs())
}

// eachSubtask calls check with a new subtask for each way that a handler can submit one.
func (e *env) eachSubtask(check func(*subtask, derivation)) {
	for _, how := range derivations {
		for _, group := range []bool{false, true} {
			for _, queued := range []bool{false, true} {
				e.inCase(fmt.Sprintf("a subtask with %s; in a group: %v; queued: %v", how.name, group, queued), func() {
					s := e.subtask(queued)
					s.group = group
					check(s, how)
				})
			}
		}
	}
}

// finishes runs a parent on a new pool, and checks that it returns no error.
func (e *env) finishes(ctx context.Context, way Way, parent *Task, options ...option) {
	e.t.Helper()
	e.roomy(1, options...)
	e.NoError(way.Run(ctx, e.Pool, parent), "the parent came in by %s", way.Name)
}

var subtaskRows = []row{
	// A subtask on another pool outlives its parent, and the call that ran the parent.
	{"SUB-1", func(e *env) {
		for _, way := range Ways {
			e.inCase(fmt.Sprintf("the parent came in by %s", way.Name), func() {
				e.eachSubtask(func(s *subtask, how derivation) {
					e.finishes(e.t.Context(), way, e.parentOf(s, how))
					e.survives(s)
				})
			})
		}
	}},
	// So does one on its parent's own pool, also when BeforeExecute has wrapped the parent's context.
	{"SUB-2", func(e *env) {
		for _, way := range Ways {
			for _, wrapper := range derivations {
				for _, group := range []bool{false, true} {
					e.inCase(fmt.Sprintf("%s; BeforeExecute gives %s; in a group: %v", way.Name, wrapper.name, group), func() {
						e.roomy(1, func(c *Config) {
							c.BeforeExecute = func(ctx context.Context, _ *Task) context.Context { return wrapper.derive(e, ctx) }
						})
						s := &subtask{blocker: e.blocker(), pool: e.Pool, group: group}
						e.NoError(way.Run(background, e.Pool, e.parentOf(s, unchanged)))
						e.survives(s)
					})
				}
			}
		}
	}},
	// The context of the parent's submitter cancels a subtask after the parent has finished.
	{"SUB-3", func(e *env) {
		e.needsTaskContext()
		for _, way := range Ways {
			e.inCase(fmt.Sprintf("the parent came in by %s", way.Name), func() {
				e.eachSubtask(func(s *subtask, how derivation) {
					ctx, cancel := context.WithCancelCause(background)
					e.finishes(ctx, way, e.parentOf(s, how))
					e.endsOnlyOn(s, func() { cancel(errTask) }, errTask)
				})
			})
		}
	}},
	// That context's values and deadline reach the subtask too.
	{"SUB-4", func(e *env) {
		e.needsTaskContext()
		e.eachSubtask(func(s *subtask, how derivation) {
			ctx := context.WithValue(e.within(time.Minute), key{}, "v")
			e.finishes(ctx, Ways[0], e.parentOf(s, how))
			if s.ahead == nil {
				want, _ := ctx.Deadline()
				got, _ := e.contextOf(s.blocker).Deadline()
				e.Equal(want, got)
				e.Equal("v", e.contextOf(s.blocker).Value(key{}))
			}
			e.endsOnlyOn(s, func() { pass(time.Minute) }, context.DeadlineExceeded)
		})
	}},
	// Cancel on a running ancestor cancels a subtask, through any number of finished tasks between them.
	{"SUB-5", func(e *env) {
		e.needsTaskContext()
		for between := range 3 {
			e.inCase(fmt.Sprintf("%d finished tasks are between", between), func() {
				e.eachSubtask(func(s *subtask, how derivation) {
					next := s
					for range between {
						link := e.subtask(false)
						link.Task = e.parentOf(next, how)
						next = link
					}
					e.roomy(1)
					ancestor := e.submit(e.task(func(ctx context.Context) error {
						err := next.submit(how.derive(e, ctx))
						<-e.over
						return err
					}))
					pass(ms)
					e.endsOnlyOn(s, func() { e.True(ancestor.Cancel()) }, executor.ErrCanceled)
				})
			})
		}
	}},
	// Cancel on a parent that has finished does nothing.
	{"SUB-6", func(e *env) {
		e.eachSubtask(func(s *subtask, how derivation) {
			e.roomy(1)
			parent := e.submit(e.parentOf(s, how))
			e.NoError(errorOf(parent))
			e.False(parent.Cancel())
			e.survives(s)
		})
	}},
	// A parent's context ends when it returns, unless a subtask has a context derived from it: then it ends with that subtask.
	{"SUB-7", func(e *env) {
		e.needsTaskContext()
		e.eachSubtask(func(s *subtask, how derivation) {
			var parent context.Context
			e.finishes(background, Ways[0], e.task(func(ctx context.Context) error {
				parent = ctx
				return s.submit(how.derive(e, ctx))
			}))
			pass(time.Second)
			e.Equal(how.name == unchanged.name, parent.Err() != nil, "whether the parent's context has ended")
			e.survives(s)
			e.Equal(byReturn, endingOf(parent))
		})
	}},
	// A derived context's own cancellation still reaches the subtask.
	{"SUB-8", func(e *env) {
		e.needsTaskContext()
		for _, queued := range []bool{false, true} {
			s := e.subtask(queued)
			var cancel context.CancelCauseFunc
			e.finishes(background, Ways[0], e.task(func(ctx context.Context) error {
				ctx, cancel = context.WithCancelCause(ctx)
				return s.submit(ctx)
			}))
			e.endsOnlyOn(s, func() { cancel(errTask) }, errTask)
		}
	}},
	// A submit with the context of a handler that has returned is an error, and not a task that is silently canceled.
	{"SUB-9", func(e *env) {
		e.needsTaskContext()
		e.roomy(1)
		a, late := e.blocker(), e.quick()
		e.submit(a.Task)
		release(a)
		for _, how := range derivations {
			ctx := how.derive(e, e.contextOf(a))
			_, err := e.Submit(ctx, late)
			e.ErrorIs(err, context.Canceled, how.name)
			for _, way := range Ways {
				e.ErrorIs(way.Run(ctx, e.Pool, late), context.Canceled, "%s with %s", way.Name, how.name)
			}
		}
		e.Zero(late.Runs())
	}},
	// A subtask outlives a timer that has fired, and a series that is stopped during its run or after it.
	{"SUB-10", func(e *env) {
		e.only(Scheduled)
		e.eachSubtask(func(s *subtask, how derivation) {
			e.scheduled(1)
			e.NoError(errorOf(e.armed(e.Schedule(ms, e.parentOf(s, how)))))
			e.survives(s)
		})
		for _, stopAfter := range []time.Duration{0, 2 * ms} {
			e.eachSubtask(func(s *subtask, how derivation) {
				e.scheduled(1)
				series := e.armed(e.ScheduleAtFixedRate(0, forever, e.parentOf(s, how)))
				pass(stopAfter)
				e.True(series.Stop())
				e.survives(s)
			})
		}
	}},
	// Cancel on a series cancels the subtasks of its earlier runs.
	{"SUB-11", func(e *env) {
		e.only(Scheduled)
		e.eachSubtask(func(s *subtask, how derivation) {
			e.scheduled(1)
			series := e.armed(e.ScheduleAtFixedRate(0, forever, e.parentOf(s, how)))
			pass(ms)
			e.endsOnlyOn(s, func() { e.True(series.Cancel()) }, executor.ErrCanceled)
		})
	}},
	// WaitIdle and then Close see a whole tree of subtasks through.
	{"SUB-12", func(e *env) {
		e.roomy(e.upTo(2))
		var tree func(depth int) *Task
		tree = func(depth int) *Task {
			return e.task(func(ctx context.Context) error {
				if depth == 0 {
					return nil
				}
				_, left := e.Submit(ctx, tree(depth-1))
				_, right := e.Submit(ctx, tree(depth-1))
				return errors.Join(left, right)
			})
		}
		e.submit(tree(7))
		e.NoError(e.WaitIdle(background))
		e.NoError(e.Close())
		e.Len(e.started(), 255)
		e.Zero(e.Stats().Failed)
	}},
}
