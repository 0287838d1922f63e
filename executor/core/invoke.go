package core

import (
	"context"
	"errors"
	"sync"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/rt"
)

// slab makes the jobs of a batch several to an allocation.
type slab[T, R any] []Job[T, R]

func (s *slab[T, R]) newJob(parent context.Context, from *origin[T, R], task T, expected int) *Job[T, R] {
	const most = 32 // a job that a program keeps pins its neighbours
	if from.x.timers != nil {
		return from.x.newJob(parent, from, task)
	}
	if len(*s) == 0 {
		*s = make(slab[T, R], min(expected, most))
	}
	job := &(*s)[0]
	*s = (*s)[1:]
	return job.init(parent, from, task)
}

// submitAll makes a job of each task. After a refusal, the rest end with it too.
func (x *Executor[T, R]) submitAll(ctx context.Context, from *origin[T, R], tasks []T) (jobs []*Job[T, R], refusal error) {
	jobs = make([]*Job[T, R], len(tasks))
	var slab slab[T, R]
	for i, task := range tasks {
		jobs[i] = slab.newJob(ctx, from, task, len(tasks)-i)
		if refusal == nil {
			refusal = x.submit(jobs[i], Waiting)
		}
		if refusal != nil {
			jobs[i].refuse(refusal)
		}
	}
	return jobs, refusal
}

// abortAll ends jobs with err, the last first, so that none starts because another has ended.
func abortAll[T, R any](jobs []*Job[T, R], err error) {
	for i := len(jobs) - 1; i >= 0; i-- {
		if job := jobs[i]; !job.withdraw(cell.Aborted, err) && !job.State().Phase().Final() {
			job.finish(cell.Aborted, err)
		}
	}
}

// InvokeAll runs the tasks and returns their futures, all complete.
func (x *Executor[T, R]) InvokeAll(ctx context.Context, tasks []T) ([]*executor.Future[R], error) {
	if err := x.checkAll(ctx, tasks); err != nil {
		return nil, err
	}
	jobs, err := x.submitAll(ctx, new(x.own(origin[T, R]{strict: true})), tasks)
	futures := make([]*executor.Future[R], len(jobs))
	abort := ctx.Done()
	for i := len(jobs) - 1; i >= 0; i-- { // the last is likely to end last, so one wait often does
		job := jobs[i]
		if !job.State().Wait(abort) {
			abortAll(jobs, canceledBy(ctx))
		}
		if err == nil && job.State().Phase() == cell.Aborted && ctx.Err() != nil {
			err = canceledBy(ctx)
		}
		futures[i] = job.future()
	}
	return futures, err
}

var errNoTasks = errors.New("executor: InvokeAny needs at least one task")

// InvokeAny returns the first result that is not an error, and cancels the other tasks.
func (x *Executor[T, R]) InvokeAny(parent context.Context, tasks []T) (none R, err error) {
	const keptFailures = 8
	if err := x.checkAll(parent, tasks); err != nil {
		return none, err
	}
	if len(tasks) == 0 {
		return none, errNoTasks
	}
	ctx, decide := context.WithCancelCause(parent)
	defer decide(nil)
	var (
		mu       sync.Mutex
		left     = len(tasks)
		winner   *Job[T, R]
		failures []error
	)
	from := new(x.own(origin[T, R]{strict: true, ended: func(job *Job[T, R]) {
		err := job.State().Err()
		mu.Lock()
		if left--; err != nil {
			failures = append(failures[max(len(failures)+1-keptFailures, 0):], err)
		} else if winner == nil {
			winner = job
		}
		decided := winner != nil || left == 0
		mu.Unlock()
		if decided {
			decide(executor.ErrCanceled)
		}
	}}))
	jobs, _ := x.submitAll(ctx, from, tasks) // a refusal is among the failures
	rt.Await(ctx.Done(), nil)
	abortAll(jobs, canceledBy(ctx))

	mu.Lock()
	won, failed := winner, errors.Join(failures...)
	mu.Unlock()
	switch {
	case won != nil:
		return won.cell.Result()
	case parent.Err() != nil:
		return none, ended(parent)
	default:
		return none, failed
	}
}
