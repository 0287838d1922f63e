package core

import (
	"fmt"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/cell"
)

var errRemoved = fmt.Errorf("%w: removed from the queue", executor.ErrCanceled)

// Remove hands back the queued tasks that match. If match panics, none is removed.
func (x *Executor[T, R]) Remove(match func(T) bool) []T {
	if match == nil {
		return nil
	}
	x.survey()
	x.lock()
	defer x.unlock()
	return x.drop(x.extract(func(e Entry[T, R]) bool { return match(e.task()) }), &x.counts.Returned, errRemoved)
}

func everything[T, R any](Entry[T, R]) bool { return true }

// extract takes the live entries that match out of the queue, and the tombstones with them.
func (x *Executor[T, R]) extract(match func(Entry[T, R]) bool) []Entry[T, R] {
	x.freeze()
	entries := x.parts.Queue.Extract(func(e Entry[T, R]) bool { return e.dead() || match(e) })
	live := entries[:0]
	for _, e := range entries {
		if e.dead() {
			x.tombstones--
		} else {
			live = append(live, e)
		}
	}
	return live
}

// sweep clears out the tombstones, and fits a ring to what is left.
func (x *Executor[T, R]) sweep() { x.extract(func(Entry[T, R]) bool { return false }) }

// drop counts entries that have left the queue unrun, fails their futures with err, and returns their tasks.
func (x *Executor[T, R]) drop(entries []Entry[T, R], counter *uint64, err error) (tasks []T) {
	*counter += uint64(len(entries))
	var jobs []*Job[T, R]
	for _, e := range entries {
		tasks = append(tasks, e.task())
		if e.Job.Tracked() {
			e.Job.forgetTask()
			e.Job.State().Finish(cell.Queued, cell.Aborted, err)
			e.Job.State().Wake()
			jobs = append(jobs, e.Job)
		}
	}
	if jobs != nil {
		x.later(func() {
			for _, job := range jobs {
				job.notify()
			}
		})
	}
	return tasks
}

// abandon fails the queued tasks, because no worker is left to run them.
func (x *Executor[T, R]) abandon(cause error) {
	err := fmt.Errorf("%w: %w", executor.ErrDiscarded, cause)
	entries := x.extract(everything)
	tasks := x.drop(entries, &x.counts.Discarded, err)
	for i, e := range entries {
		if e.Job == nil {
			x.later(func() { x.report(x.ctx, tasks[i], err) })
		} else if e.Job.origin().loud {
			x.later(func() { x.report(e.Job.context(), tasks[i], err) })
		}
	}
}
