package core

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/ctl"
	"github.com/poolgen/poolgen/internal/guard"
	"github.com/poolgen/poolgen/internal/rt"
	"github.com/poolgen/poolgen/internal/taskctx"
)

// This file is what differs from one attempt at a task to the next: its context, and whether another follows.

// beginAttempt gives the handler's context the attempt's number and its timeout.
func (w *Worker[T, R]) beginAttempt(timeout time.Duration) {
	if w.Retries > 0 {
		w.ctx = context.WithValue(w.ctx, taskctx.RetriesKey{}, int(w.Retries))
	}
	if timeout > 0 {
		w.timeout = cell.WithTimeout(w.ctx, timeout)
		w.ctx = w.timeout
	}
}

// endTimeout ends the attempt's timeout, unless its context must outlive it.
func (w *Worker[T, R]) endTimeout(outlives bool) {
	if !outlives {
		w.timeout.Release()
	}
	w.timeout = nil
}

// planRetry marks the worker's entry for another attempt, if its failure allows one. No lock is held.
func (w *Worker[T, R]) planRetry(err error) {
	policy, job := w.x.config.Load().Retry, w.Job
	governed := job.Tracked() && !job.Origin.Kind.Detached()
	if int(w.Retries)+1 >= min(policy.Attempts, math.MaxInt32) || governed && job.Parent.Err() != nil {
		return
	}
	pause, allowed := pauseAfter(err, policy, int(w.Retries))
	if !allowed && !w.hadCompany { // the error of a batch may be some other task's
		return
	}
	if governed {
		deadline, hasDeadline := job.Parent.Deadline()
		if hasDeadline && time.Until(deadline) <= pause { // it would only wait to be canceled, and lose its error
			return
		}
	}
	w.retryAt = w.x.Clock().Read().Add(pause)
}

// pauseAfter returns the pause after a failure, and reports false if the error rules out another attempt.
func pauseAfter(err error, policy executor.Retry, retries int) (pause time.Duration, allowed bool) {
	var advice *taskctx.Advice
	readable := true
	guard.Call(func() { advice, _ = errors.AsType[*taskctx.Advice](err) }, func(error) { readable = false }) // an error's methods are user code
	switch {
	case !readable || advice != nil && advice.Permanent:
		return 0, false
	case advice != nil:
		return max(advice.Pause, 0), true
	}
	most := policy.MaxBackoff
	if most == 0 {
		most = math.MaxInt64
	}
	pause = most
	if policy.Backoff <= most>>retries {
		pause = policy.Backoff << retries
	}
	return pause - rt.Jitter(pause/2), true
}

// retry gives the queue back a task that planRetry has marked, and reports whether it has taken it. If not,
// the attempt was the last after all. The lock is held.
func (w *Worker[T, R]) retry() bool {
	x, job := w.x, w.Job
	s := &x.sched
	ctx := w.retryCtx
	w.Delayed, w.At, w.Retries = s.State() < ctl.Stop, w.retryAt, w.Retries+1
	w.retryAt, w.retryCtx = 0, nil
	s.RevokeSubmits() // the lease has counted on the room that this task will take
	if !x.queue.Ended(&w.Entry, &w.outcome) {
		s.Counts.Failed++
		w.countIfLate()
		if job == nil || job.Origin.Kind.ReportsErrors() {
			task, err := w.Task, w.outcome.Err
			s.Report(func() { x.report(ctx, task, err) })
		}
		return false
	}
	s.Counts.Retried++
	w.isLate = false
	if job.Tracked() && !job.Origin.Kind.Detached() && job.Parent != context.Background() {
		job.KeepIdentity() // another worker may have finished it before it is watched
		s.Later(func() { s.WatchNow(job) })
	}
	return true
}
