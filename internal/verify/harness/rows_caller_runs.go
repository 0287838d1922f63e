package harness

import (
	"context"
	"fmt"
	"time"

	"github.com/poolgen/poolgen/executor"
)

// runByCaller makes a pool whose only unfinished task is this one, which runs on its submitter.
func (e *env) runByCaller(submit func(*Task) error, task *Task, options ...option) <-chan error {
	a := e.saturated(append(options, e.when(executor.CallerRuns))...)
	call := async(func() error { return submit(task) })
	release(a)
	e.Equal(1, task.Runs())
	return call
}

// policyWays returns the calls that follow the pool's policy.
func (e *env) policyWays() map[string]func(*Task) error {
	return map[string]func(*Task) error{
		"Execute":        func(task *Task) error { return e.Execute(task) },
		"ExecuteContext": func(task *Task) error { return e.ExecuteContext(e.t.Context(), task) },
		"Submit":         func(task *Task) error { _, err := e.Submit(e.t.Context(), task); return err },
	}
}

var callerRunsRows = []row{
	// Every call that waits for the pool's tasks waits for one that runs on its submitter.
	{"CALLER-1", func(e *env) {
		for waitName, wait := range map[string]func() error{
			"Close":            func() error { return e.Close() },
			"Drain":            func() error { _, err := e.Drain(background); return err },
			"WaitIdle":         func() error { return e.WaitIdle(background) },
			"AwaitTermination": func() error { e.Shutdown(); return e.AwaitTermination(background) },
		} {
			for submitName, submit := range e.policyWays() {
				e.inCase(fmt.Sprintf("%s after %s", waitName, submitName), func() {
					b := e.blocker()
					call := e.runByCaller(submit, b.Task)
					waiter := async(wait)
					e.Empty(waiter, "the wait has ended early")
					release(b)
					e.NoError(e.outcomeOf(waiter))
					e.NoError(e.outcomeOf(call))
				})
			}
		}
	}},
	// ShutdownNow cancels its context.
	{"CALLER-2", func(e *env) {
		e.applies(e.v.Context, "its handler takes no context")
		for name, submit := range e.policyWays() {
			b := e.blocker()
			e.runByCaller(submit, b.Task)
			e.Empty(e.ShutdownNow())
			e.Equal(byShutdownNow, endingOf(e.contextOf(b)), name)
			e.terminates()
		}
	}},
	// Drain reports it as still running, and the pool terminates only after it.
	{"CALLER-3", func(e *env) {
		e.runByCaller(e.policyWays()["Execute"], e.sleeping(time.Second), func(c *Config) {
			c.OnTerminated = func() { e.note("terminated") }
		})
		defer pass(time.Second)
		_, err := e.Drain(e.within(ms))
		e.ErrorIs(err, context.DeadlineExceeded)
		e.ErrorContains(err, "1 still running")
		e.Empty(e.noted())
		pass(time.Second)
		e.Equal([]string{"terminated"}, e.noted())
	}},
	// One that panics or calls Goexit holds off termination no longer than one that returns.
	{"CALLER-4", func(e *env) {
		for _, exit := range exits {
			b := e.blocker()
			b.then = exit
			e.runByCaller(e.policyWays()["Execute"], b.Task)
			e.Shutdown()
			pass(ms)
			e.Equal(executor.Shutdown, e.State())
			release(b)
			e.terminates()
		}
	}},
}
