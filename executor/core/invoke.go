package core

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/layout"
	"github.com/poolgen/poolgen/internal/rt"
)

// newJobs returns a job for each of n tasks.
func (x *Executor[T, R]) newJobs(parent context.Context, n int, origin *cell.Origin) []*cell.Job {
	jobs := make([]*cell.Job, n)
	for i := range jobs {
		jobs[i] = newJob[R](x, origin)
		jobs[i].Parent = parent
	}
	return jobs
}

// abandonAll ends admitted jobs without waiting for their handlers. It takes the last first,
// so that none starts because another has ended.
func abandonAll(jobs []*cell.Job, end func(*cell.Job) cell.Outcome, unqueue func(*cell.Job)) {
	for _, job := range slices.Backward(jobs) {
		for {
			unqueue(job)
			if job.Phase() == cell.Running {
				job.Abandon(end(job))
			}
			if hasEnded(job) || !job.Started() {
				break
			}
			rt.Yield() // it has just gone back to the queue for another attempt
		}
	}
}

// InvokeAll runs the tasks and returns their futures, all complete.
func (x *Executor[T, R]) InvokeAll(ctx context.Context, tasks []T) ([]*executor.Future[R], error) {
	err := x.checkAll(ctx, tasks)
	if err != nil {
		return nil, err
	}
	parent, held := cell.Inherit(ctx, &x.home)
	defer held.Release()
	jobs := x.newJobs(parent, len(tasks), &cell.Origin{Kind: cell.Invoked, Home: &x.home})
	futures := make([]*executor.Future[R], len(jobs))
	for i, job := range jobs {
		futures[i] = layout.Future[R](job)
		if err == nil {
			err = x.admitJob(parent, job, tasks[i], waiting)
		}
		if err != nil { // after a refusal, the rest end with it too
			job.End(cell.Queued, cell.Abort(err))
		}
	}
	abort := parent.Done()
	for _, job := range slices.Backward(jobs) { // the last is likely to end last, so one wait often does
		if !job.Wait(abort) {
			abandonAll(jobs, (*cell.Job).Expired, (*cell.Job).Expire)
			abort = nil
			job.Wait(nil) // a pool that has stopped hands it back instead
		}
		if err == nil && job.Phase() == cell.Aborted && parent.Err() != nil {
			err = canceledBy(parent)
		}
	}
	return futures, err
}

var errNoTasks = errors.New("executor: InvokeAny needs at least one task")

// contest is one call of InvokeAny.
type contest struct {
	// decided ends when there is a winner or can be none. It only bounds the caller's waits:
	// were it the tasks' parent, it would cancel what the winner has submitted.
	decided context.Context
	decide  context.CancelCauseFunc

	mu       sync.Mutex // guards the rest; never held across a call
	rivals   members
	left     int
	winner   *cell.Job
	failures []error // the last few
}

// Ended implements cell.Batch.
func (c *contest) Ended(job *cell.Job) {
	const keptFailures = 8 // enough to see a pattern in one line of a log
	err := job.Err()
	c.mu.Lock()
	c.left--
	if err != nil {
		c.failures = append(c.failures[max(len(c.failures)+1-keptFailures, 0):], err)
	} else if c.winner == nil {
		c.winner = job
	}
	over := c.winner != nil || c.left == 0
	c.mu.Unlock()
	if over {
		c.decide(executor.ErrCanceled)
		c.cancelRivals() // here, before the winner's worker can start one of them
	}
}

func (c *contest) cancelRivals() {
	c.mu.Lock()
	rivals := c.rivals.takeAll()
	c.mu.Unlock()
	abandonAll(rivals, func(*cell.Job) cell.Outcome { return cell.Outcome{Phase: cell.Canceled} }, func(job *cell.Job) { job.Stop() })
}

// InvokeAny returns the first result that is not an error, and cancels the other tasks.
func (x *Executor[T, R]) InvokeAny(ctx context.Context, tasks []T) (none R, err error) {
	err = x.checkAll(ctx, tasks)
	if err != nil {
		return none, err
	}
	if len(tasks) == 0 {
		return none, errNoTasks
	}
	parent, held := cell.Inherit(ctx, &x.home)
	defer held.Release()
	c := &contest{left: len(tasks)}
	c.decided, c.decide = context.WithCancelCause(parent)
	defer c.decide(nil)
	for i, job := range x.newJobs(parent, len(tasks), &cell.Origin{Kind: cell.Invoked, Home: &x.home, Batch: c}) {
		if err == nil {
			err = x.admitJob(c.decided, job, tasks[i], waiting)
		}
		if err != nil { // a refusal is among the failures
			job.End(cell.Queued, cell.Abort(err))
			continue
		}
		c.mu.Lock()
		c.rivals.add(job, hasEnded)
		c.mu.Unlock()
	}
	rt.Await(c.decided.Done(), nil)
	c.cancelRivals()

	c.mu.Lock()
	winner, failed := c.winner, errors.Join(c.failures...)
	c.mu.Unlock()
	switch {
	case winner != nil:
		return layout.Cell[R](winner).Result()
	case parent.Err() != nil:
		return none, canceledBy(parent)
	default:
		return none, failed
	}
}
