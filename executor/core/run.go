package core

import (
	"context"

	"github.com/poolgen/poolgen/internal/cell"
)

// Context returns what the handler of a task with no Job gets.
func (p *pool) Context() context.Context { return p.ctx }

// Begin starts the worker's task and returns its context, or nil if it has been canceled.
func (w *Worker[T, R]) Begin() context.Context {
	if w.start() == nil || !w.x.Hooked() {
		return w.ctx
	}
	config := w.x.config.Load()
	if config.BeforeExecute != nil {
		if ctx := config.BeforeExecute(w.ctx, w.Task); ctx != nil {
			w.ctx = ctx
		}
	}
	w.hooks = config // only now, so that a failed BeforeExecute skips AfterExecute
	if config.Timings {
		w.startAt = w.x.clock.read()
		if w.Job.Tracked() && w.Job.at != 0 {
			w.x.timings.Load().queued.add(w.startAt - w.Job.at)
		}
	}
	return w.ctx
}

func (w *Worker[T, R]) start() context.Context {
	job := w.Job
	if job == nil {
		w.ctx = w.x.ctx
		return w.ctx
	}
	if from := job.origin(); !from.shared {
		if !from.detached && job.parent.Err() != nil {
			job.expire()
		}
		if !job.State().Move(cell.Queued, cell.Running) {
			w.tombstone = true
			return nil
		}
		w.Task = job.task
		job.forgetTask()
		if w.x.timers != nil {
			w.x.noteStart(job)
		}
	}
	w.ctx = job.context()
	job.State().Leave()
	return w.ctx
}

// End records how the worker's task came out, and runs the hooks that follow it.
func (w *Worker[T, R]) End(result R, err error) { w.end(result, err, false) }

func (w *Worker[T, R]) end(result R, err error, panicked bool) {
	x, job, ctx, hooks := w.x, w.Job, w.ctx, w.hooks
	w.ctx, w.hooks, w.ended = nil, nil, true
	if job.Tracked() {
		if err == nil && job.origin().noting {
			err = job.State().Noted()
		}
		job.cell.Set(result)
		w.finished, w.outcome, w.err = job, outcome(err), err
		if job.origin().strict && !panicked && job.parent.Err() != nil {
			w.outcome, w.err = cell.Aborted, canceledBy(job.parent)
		}
	}
	if err != nil || hooks != nil || x.timers != nil {
		if ctx == nil {
			ctx = x.ctx
		}
		w.followUp(ctx, hooks, err, panicked)
	}
	w.ended = false
}

// followUp defers its steps so that each runs even if the one before calls runtime.Goexit.
func (w *Worker[T, R]) followUp(ctx context.Context, hooks *Config[T], err error, panicked bool) {
	x, job := w.x, w.Job
	if x.timers != nil && job.series() != nil {
		defer w.planNextRun(ctx, err)
	}
	if err != nil {
		x.failed.Add(1)
		if panicked || job == nil || job.origin().loud {
			defer x.report(ctx, w.Task, err)
		}
	}
	if hooks == nil {
		return
	}
	if hooks.Timings {
		x.timings.Load().running.add(x.clock.read() - w.startAt)
	}
	if hooks.AfterExecute != nil {
		guard(func() { hooks.AfterExecute(ctx, w.Task, err) }, func(failure error) { x.report(ctx, w.Task, failure) })
	}
}

// Flush completes the last task's future, once the worker has taken its next task.
func (w *Worker[T, R]) Flush() {
	if w.finished != nil {
		w.flush()
	}
}

func (w *Worker[T, R]) flush() {
	job, err := w.finished, w.err
	w.finished, w.err = nil, nil
	if !job.origin().strict { // InvokeAll submits in one go, and runs slower if workers stand by
		w.streak = min(w.streak+1, longestStreak)
	}
	w.woke = job.finish(w.outcome, err) || w.woke
}
