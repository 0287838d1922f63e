package harness

import (
	"context"
	"errors"
	"strings"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/executor"
)

// This file is for rows about when tasks start. Times are in milliseconds since the last pool was made.

// named returns a task whose key is the first letter of its name. Each attempt notes name@time,
// takes d, and returns the next of the errors, or nil once they are used up.
func (e *env) named(name string, d time.Duration, errs ...error) *Task {
	var task *Task
	task = e.task(func(context.Context) error {
		e.note("%s@%d", name, e.now()/ms)
		time.Sleep(d)
		if task.Runs() > len(errs) {
			return nil
		}
		return errs[task.Runs()-1]
	})
	task.Key = name[:1]
	return task
}

// several returns a named task for each word.
func (e *env) several(names string, d time.Duration) []*Task {
	return convert(strings.Fields(names), func(name string) *Task { return e.named(name, d) })
}

// now is rounded, since a rate is a float.
func (e *env) now() time.Duration { return time.Since(e.madeAt).Round(time.Microsecond) }

// timeline lets all work end, and checks what has been noted since the last check, in any order.
func (e *env) timeline(want string) {
	e.t.Helper()
	e.idles()
	e.ElementsMatch(strings.Fields(want), e.noted())
	e.mu.Lock()
	defer e.mu.Unlock()
	e.events = nil
}

// sequence is timeline for one worker, where the order is known too.
func (e *env) sequence(want string) {
	e.t.Helper()
	e.idles()
	e.startsAt(want)
}

func (e *env) idles() {
	e.t.Helper()
	e.NoError(e.WaitIdle(e.within(forever)))
	synctest.Wait()
}

// counts checks the counters, and ignores the rest of Stats.
func (e *env) counts(want executor.Stats) {
	e.t.Helper()
	synctest.Wait()
	s := withoutLimits(e.Stats())
	s.State, s.Workers, s.Largest = executor.Running, 0, 0
	e.Equal(want, s)
}

// refuses checks that a live change is refused for the field's sake, and changes nothing.
func (e *env) refuses(field string, edit option) {
	e.t.Helper()
	before := e.Config()
	var fault *executor.ConfigError
	e.ErrorAs(e.Reconfigure(edit), &fault)
	e.Equal(field, fault.Field)
	e.Equal(before, e.Config())
}

// submitWith submits a task that ctx governs.
func (e *env) submitWith(ctx context.Context, task *Task) TaskFuture {
	e.t.Helper()
	future, err := e.Submit(ctx, task)
	e.NoError(err)
	synctest.Wait()
	return future
}

// everyWay is Ways, and the calls that are not among them. Each returns once the task has ended.
func (e *env) everyWay() []Way {
	thenIdle := func(submit func(context.Context, Pool, *Task) error) func(context.Context, Pool, *Task) error {
		return func(ctx context.Context, p Pool, task *Task) error {
			return errors.Join(submit(ctx, p, task), p.WaitIdle(ctx))
		}
	}
	return append([]Way{
		{"Execute", thenIdle(func(_ context.Context, p Pool, task *Task) error { return p.Execute(task) })},
		{"TryExecute", thenIdle(func(_ context.Context, p Pool, task *Task) error { return p.TryExecute(task) })},
		{"ExecuteContext", thenIdle(func(ctx context.Context, p Pool, task *Task) error { return p.ExecuteContext(ctx, task) })},
		{"ExecuteAll", thenIdle(func(ctx context.Context, p Pool, task *Task) error {
			_, err := p.ExecuteAll(ctx, []*Task{task})
			return err
		})},
		{"Join", func(ctx context.Context, _ Pool, task *Task) error { return e.submitAndJoin(ctx, task) }},
		{"Fork", func(ctx context.Context, _ Pool, task *Task) error { return e.forkAndWait(ctx, task) }},
	}, Ways...)
}

// eachWay calls check for every way to submit, with a function that submits a task in that way and waits for it.
func (e *env) eachWay(check func(run func(*Task) error)) {
	for _, way := range e.everyWay() {
		e.inCase(way.Name, func() {
			check(func(task *Task) error { return way.Run(e.t.Context(), e.Pool, task) })
		})
	}
}

// eachWithdrawal calls check for each way to take back a queued task, with a function that submits
// the task and returns what takes it back.
func (e *env) eachWithdrawal(check func(submit func(*Task) (withdraw func()))) {
	for name, end := range map[string]func(*Task, Future, context.CancelFunc){
		"Stop":        func(_ *Task, f Future, _ context.CancelFunc) { e.True(f.Stop()) },
		"Cancel":      func(_ *Task, f Future, _ context.CancelFunc) { e.True(f.Cancel()) },
		"its context": func(_ *Task, _ Future, cancel context.CancelFunc) { cancel() },
		"Remove": func(task *Task, _ Future, _ context.CancelFunc) {
			e.Equal(ids(task), ids(e.Remove(func(t *Task) bool { return t == task })...))
		},
	} {
		e.inCase(name, func() {
			check(func(task *Task) func() {
				ctx, cancel := context.WithCancel(e.t.Context())
				future := e.submitWith(ctx, task)
				return func() {
					end(task, future, cancel)
					synctest.Wait()
					e.fails(future, executor.ErrCanceled)
				}
			})
		})
	}
}
