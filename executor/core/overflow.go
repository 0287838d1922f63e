package core

import (
	"context"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/cell"
)

// overflow applies a policy that does not wait.
func (x *Executor[T, R]) overflow(e Entry[T, R], policy executor.Policy) error {
	switch policy {
	case executor.CallerRuns:
		return errRunOnCaller
	case executor.Discard:
		return errDropped
	case executor.DiscardOldest:
		return x.displace(e)
	default:
		return executor.ErrFull
	}
}

// displace puts e in the place of the oldest or least urgent task.
func (x *Executor[T, R]) displace(e Entry[T, R]) (err error) {
	var victim Entry[T, R]
	var found bool
	if queue, ordered := x.parts.Queue.(Ordered[T, R]); ordered {
		victim, found, err = queue.Displace(e)
	} else {
		for victim, found = x.lockFree.Evict(); found && victim.dead(); victim, found = x.lockFree.Evict() {
			x.tombstones--
		}
		if found {
			err = x.parts.Queue.Push(e)
		}
	}
	if err != nil {
		return err
	}
	if !found {
		return errDropped
	}
	x.drop([]Entry[T, R]{victim}, &x.counts.Discarded, executor.ErrDiscarded)
	return nil
}

// runOnCaller runs a task with no hook but OnError.
func (x *Executor[T, R]) runOnCaller(ctx context.Context, e Entry[T, R]) {
	job := e.Job
	if !job.Tracked() {
		job = x.newJob(ctx, &x.forExecute, e.Task)
	}
	job.State().Move(cell.Queued, cell.Running)
	job.forgetTask()
	var err error
	defer func() { job.finish(outcome(err), err) }()
	guard(func() {
		var result R
		result, err = x.parts.Handle(job.context(), e.Task)
		job.cell.Set(result)
		if err == nil && job.origin().noting {
			err = job.State().Noted()
		}
	}, func(failure error) {
		err = failure
		if !job.origin().loud {
			x.report(job.context(), e.Task, err)
		}
	})
	if err != nil && job.origin().loud {
		x.report(job.context(), e.Task, err)
	}
}
