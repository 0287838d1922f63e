package core

import (
	"context"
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
			e.Job.state.Finish(cell.Queued, cell.Aborted, err)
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
	err := fmt.Errorf("%w: starting a worker: %w", executor.ErrDiscarded, cause)
	entries := x.extract(everything)
	tasks := x.drop(entries, &x.counts.Discarded, err)
	x.later(func() { x.reportAll(entries, tasks, err) })
}

// reportAll goes on with the rest even if OnError calls runtime.Goexit.
func (x *Executor[T, R]) reportAll(entries []Entry[T, R], tasks []T, err error) {
	next := 0
	defer func() {
		if next < len(entries) {
			x.reportAll(entries[next+1:], tasks[next+1:], err)
		}
	}()
	for ; next < len(entries); next++ {
		var ctx context.Context
		switch job := entries[next].Job; {
		case job == nil:
			ctx = x.ctx
		case job.origin.loud:
			ctx = job.context()
		default:
			continue
		}
		x.report(ctx, tasks[next], err)
	}
}
