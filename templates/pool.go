package templates

import (
	"context"
	"iter"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/core"
)

// Execute submits a task; if the pool is full, its policy applies. A task that
// is refused never runs. The handler's error goes to OnError.
func (p *Pool) Execute(task Task) error {
	if p.isNil(task) {
		return executor.ErrNilTask
	}
	if !p.x.Timed() && p.offer(task) {
		return nil
	}
	return p.x.Execute(task, core.ByPolicy)
}

// TryExecute is Execute that never waits for room and never applies the policy:
// a full pool returns [executor.ErrFull].
func (p *Pool) TryExecute(task Task) error {
	if p.isNil(task) {
		return executor.ErrNilTask
	}
	if !p.x.Timed() && p.offer(task) {
		return nil
	}
	return p.x.Execute(task, core.NoWait)
}

// ExecuteContext is Execute with a context that bounds any wait for room. Its
// values reach the handler; its cancellation does not.
func (p *Pool) ExecuteContext(ctx context.Context, task Task) error {
	return p.x.ExecuteContext(ctx, task)
}

// ExecuteAll is ExecuteContext for a slice, but waits for room whatever the
// policy. The first n tasks were taken.
func (p *Pool) ExecuteAll(ctx context.Context, tasks []Task) (n int, err error) {
	return p.x.ExecuteAll(ctx, tasks)
}

// Submit submits a task and returns its future. The context governs the whole
// task: if it ends before the task starts, the task does not run.
func (p *Pool) Submit(ctx context.Context, task Task) (*executor.Future[Result], error) {
	return p.x.Submit(ctx, task)
}

// Do runs a task and returns its result. If a worker's place is free and no task is ahead, the
// handler runs on the calling goroutine, in that place. Otherwise the task takes its turn, under
// the pool's policy. If ctx ends, Do returns early only if the task has not started. The
// handler's context ends with ctx or at ShutdownNow, and not when Do returns.
func (p *Pool) Do(ctx context.Context, task Task) (Result, error) { return p.x.Do(ctx, task) }

// InvokeAll runs the tasks, waiting for room, and returns their futures in
// order, all complete. If ctx ends it cancels the unfinished ones. The error is
// ctx's or a refusal, never a task's.
func (p *Pool) InvokeAll(ctx context.Context, tasks []Task) ([]*executor.Future[Result], error) {
	return p.x.InvokeAll(ctx, tasks)
}

// InvokeAny runs the tasks, waiting for room, returns the first success and
// cancels the rest. If all fail, the error wraps the last few failures.
func (p *Pool) InvokeAny(ctx context.Context, tasks []Task) (Result, error) {
	return p.x.InvokeAny(ctx, tasks)
}

// Map runs the tasks and yields their results in input order, in bounded memory.
// It goes on after a task's error, and ends with an error if it is cut short.
// It reads tasks on a goroutine of its own. Leaving the loop cancels what it
// started, waits for those tasks, and gives the input 0.1 s to return.
func (p *Pool) Map(ctx context.Context, tasks iter.Seq[Task]) iter.Seq2[Result, error] {
	return p.x.Map(ctx, tasks)
}

// MapUnordered is Map, but yields the results as the tasks finish.
func (p *Pool) MapUnordered(ctx context.Context, tasks iter.Seq[Task]) iter.Seq2[Result, error] {
	return p.x.MapUnordered(ctx, tasks)
}

// Pipe is Map for a stage of a pipeline. Its input can be the results of another stage, and
// it ends with the first error, whether the input's or a task's.
func (p *Pool) Pipe(ctx context.Context, tasks iter.Seq2[Task, error]) iter.Seq2[Result, error] {
	return p.x.Pipe(ctx, tasks)
}

// Group returns a set of tasks in which the first failure cancels the rest.
func (p *Pool) Group(ctx context.Context) *executor.Group[Task] { return p.x.Group(ctx, false) }

// Fork is Group for a task that waits on its own pool. The group's Go never blocks, since on
// a full pool it runs the task itself, and its Wait runs the group's unstarted tasks.
func (p *Pool) Fork(ctx context.Context) *executor.Group[Task] { return p.x.Group(ctx, true) }

// Pause keeps tasks from starting until Resume or a shutdown. The pool still accepts those
// that it has room for, and running tasks go on.
func (p *Pool) Pause() { p.x.SetPaused(true) }

// Resume ends a pause.
func (p *Pool) Resume() { p.x.SetPaused(false) }

// Shutdown refuses new tasks and lets the queued ones run. It does not wait.
func (p *Pool) Shutdown() { p.x.Shutdown() }

// ShutdownNow refuses new tasks, cancels the contexts of running ones with the
// cause [executor.ErrShutdown], and hands back the queued ones. It does not wait.
func (p *Pool) ShutdownNow() []Task { return p.x.ShutdownNow() }

// AwaitTermination waits until the pool has terminated, or returns ctx's error.
func (p *Pool) AwaitTermination(ctx context.Context) error { return p.x.AwaitTermination(ctx) }

// Close is Shutdown and a wait for termination. A task of this pool that calls it waits for itself.
func (p *Pool) Close() error { return p.x.Close() }

// Drain is Shutdown, a wait until ctx ends, and then ShutdownNow. It returns the
// unrun tasks and, if a task is still running or any of them is not a series, an error.
func (p *Pool) Drain(ctx context.Context) ([]Task, error) { return p.x.Drain(ctx) }

// WaitIdle waits until nothing is queued or running, or returns ctx's error. The pool stays open.
func (p *Pool) WaitIdle(ctx context.Context) error { return p.x.WaitIdle(ctx) }

// Reconfigure edits the config, validates it, and applies it whole or not at all.
// Shrinking interrupts and drops nothing. If calls overlap, edit may run again.
func (p *Pool) Reconfigure(edit func(*Config)) error {
	if edit == nil {
		return core.ErrNilFunc
	}
	return p.x.Reconfigure(func(current core.Config[Task]) core.Config[Task] {
		config := configFromCore(current)
		edit(&config)
		return config.toCore()
	})
}

// Config returns the current config.
func (p *Pool) Config() Config { return configFromCore(p.x.Config()) }

// Settings returns the config's numbers, durations, flags and policy, in a form that every pool shares.
func (p *Pool) Settings() executor.Settings { return p.x.Settings() }

// Apply is Reconfigure for the settings that are set. A key that this pool lacks is an error.
func (p *Pool) Apply(settings executor.Settings) error { return p.x.Apply(settings) }

// Prestart starts up to n core workers and returns how many it started.
func (p *Pool) Prestart(n int) int { return p.x.Prestart(n) }

// Remove hands back the queued tasks that match, and cancels their futures.
// Match runs under the pool's lock, so it must not call the pool or its futures.
// If it panics, nothing is removed.
func (p *Pool) Remove(match func(Task) bool) []Task { return p.x.Remove(match) }

// Name returns the name in the pool's config.
func (p *Pool) Name() string { return p.x.Name() }

// State returns how far the pool has come in its life.
func (p *Pool) State() executor.State { return p.x.State() }

// Stats returns a snapshot of the pool's sizes and counters.
func (p *Pool) Stats() executor.Stats { return p.x.Stats() }

// Timings returns how long tasks waited and ran while the config's Timings was on.
func (p *Pool) Timings() executor.Timings { return p.x.Timings() }

// Running returns the tasks whose handlers are running, the oldest first. It needs the config's Timings.
func (p *Pool) Running() []executor.RunningTask[Task] { return p.x.Running() }
