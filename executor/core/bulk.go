package core

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/rt"
	"github.com/poolgen/poolgen/internal/sched"
	"github.com/poolgen/poolgen/internal/sizes"
)

// The calls in this file may deal with millions of tasks. Each works in steps, and lets
// others have the lock in between.

var errRemoved = fmt.Errorf("%w: removed from the queue", executor.ErrCanceled)

// Remove hands back the queued tasks that match. If match panics, none is removed.
func (x *Executor[T, R]) Remove(match func(T) bool) (tasks []T) {
	if match == nil {
		return nil
	}
	jobs := x.find(func(e *queue.Entry[T]) bool { return match(e.Task) })
	if len(jobs) > 0 {
		tasks = make([]T, 0, len(jobs))
	}
	x.takeOut(jobs, func() *cell.Job {
		tasks = append(tasks, x.scratch.Task)
		return x.endUnrun(&x.sched.Counts.Returned, errRemoved)
	})
	return tasks
}

// found is a queued job, and when it is due.
type found struct {
	job *cell.Job
	at  queue.Instant
}

// find returns the jobs of the queued entries that match, in running order. An entry that
// has no job of its own is given one, by which it can be found again.
func (x *Executor[T, R]) find(match func(*queue.Entry[T]) bool) (all []found) {
	// OnTerminated may call Remove, so it must not run inside this walk.
	defer (*futures[T, R])(x).DelayTermination()()
	x.walking.Lock()
	defer x.walking.Unlock()
	var step []found
	func() {
		s, visited := &x.sched, 0
		s.LockAfterExpiry()
		defer s.Unlock()
		s.RevokeSubmits()
		x.queue.Walk(func(e *queue.Entry[T]) {
			visited++
			if !match(e) {
				return
			}
			x.ensureTracked(e)
			e.Job.Pin() // a stream must not use the job for another task before it is taken out
			step = append(step, found{e.Job, e.At})
		}, func() {
			if visited >= sizes.BulkStep {
				s.Unlock()
				all, step, visited = append(all, step...), step[:0], 0
				rt.Yield()
				s.Lock()
			}
		})
	}()
	all = append(all, step...)
	if x.traits.Timed {
		slices.SortStableFunc(all, func(a, b found) int { return cmp.Compare(a.at, b.at) })
	}
	return all
}

// takeOut takes those jobs that are still queued out of the queue. With each in scratch and
// the lock held, it calls end, which returns the job if that must be notified.
func (x *Executor[T, R]) takeOut(jobs []found, end func() *cell.Job) {
	x.inSteps(func() (ended *cell.Job, more bool) {
		if len(jobs) == 0 {
			return nil, false
		}
		job := jobs[0].job
		jobs = jobs[1:]
		if job.Pin() && x.queue.Unlink(job, &x.scratch) {
			ended = end()
		}
		return ended, true
	})
}

// inSteps calls next under the lock until it has no more to do, and notifies the jobs that it ends.
func (x *Executor[T, R]) inSteps(next func() (ended *cell.Job, more bool)) {
	s := &x.sched
	var jobs []*cell.Job
	notify := func() {
		for _, job := range jobs {
			job.Notify()
		}
		jobs = jobs[:0]
	}
	for more := true; more; {
		s.Lock()
		for n := 0; more && n < sizes.BulkStep; n++ {
			var ended *cell.Job
			ended, more = next()
			if ended != nil {
				jobs = append(jobs, ended)
			}
		}
		if len(jobs) > 0 {
			s.Later(notify)
		}
		s.Unlock()
		if more {
			rt.Yield()
		}
	}
}

// emptyQueue hands back the tasks of a pool that has stopped, of which there are about n.
func (x *Executor[T, R]) emptyQueue(n int) (tasks []T, oneShots int) {
	if n > 0 {
		tasks = make([]T, 0, n)
	}
	x.inSteps(func() (ended *cell.Job, more bool) {
		if !x.queue.Pop(&x.scratch) {
			return nil, x.sched.Backlog().Len > 0
		}
		tasks = append(tasks, x.scratch.Task)
		if !isSeries(x.scratch.Job) {
			oneShots++
		}
		return x.endUnrun(&x.sched.Counts.Returned, executor.ErrShutdown), true
	})
	return tasks, oneShots
}

func isSeries(job *cell.Job) bool { return job != nil && job.Origin.Kind == cell.Series }

// failQueued fails the queued tasks, for as long as no worker is coming to run them. It asks that under the lock.
func (x *Executor[T, R]) failQueued(cause error, hopeless func() bool) {
	err := fmt.Errorf("%w: %w", executor.ErrDiscarded, cause)
	jobs := x.find(func(*queue.Entry[T]) bool { return hopeless() })
	sched.FinishAside(func() { // OnError may call runtime.Goexit
		for len(jobs) > 0 {
			step := jobs[:min(len(jobs), sizes.BulkStep)]
			jobs = jobs[len(step):]
			x.takeOut(step, func() *cell.Job { return x.failUnrun(err) })
		}
	})
}

// failUnrun is endUnrun for a tracked task that the pool has given up on, which somebody must hear of.
func (x *Executor[T, R]) failUnrun(err error) *cell.Job {
	e := x.scratch
	if e.Job.Origin.Kind.ReportsErrors() {
		x.sched.Report(func() { x.report(context.WithoutCancel(e.Job.Parent), e.Task, err) })
	}
	return x.endUnrun(&x.sched.Counts.Discarded, err)
}
