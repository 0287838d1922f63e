package core

import (
	"fmt"
	"slices"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/ctl"
	"github.com/poolgen/poolgen/internal/sizes"
)

var errWaitedTooLong = fmt.Errorf("%w after waiting for MaxWait: %w", executor.ErrDiscarded, executor.ErrOverloaded)

// tidyEvery is how often a pool with arrivals lets go of those that are over, however long its MaxWait.
const tidyEvery = time.Second

// arrivals is the tasks that have been queued while the pool had a MaxWait, oldest first, less some
// that have started. It is apart from the queue, whose own order may be any. The scheduler's lock guards it.
type arrivals struct {
	list    []arrival
	from    int // those before this one have been dropped
	pruneAt int // the length at which to look at them all
}

type arrival struct {
	job *cell.Job
	at  queue.Instant
}

func (a arrival) isOver() bool { return a.job == nil || a.job.Started() || a.job.Phase().Final() }

func (all *arrivals) add(job *cell.Job, at queue.Instant) {
	if len(all.list) >= all.pruneAt {
		all.prune()
	}
	job.KeepIdentity()
	all.list = append(all.list, arrival{job, at})
}

func (all *arrivals) prune() {
	all.list, all.from = slices.DeleteFunc(all.list, arrival.isOver), 0
	all.pruneAt = 2*len(all.list) + sizes.Notes/32
	if cap(all.list) > 2*all.pruneAt+sizes.Notes { // a slice does not shrink by itself
		all.list = append([]arrival(nil), all.list...)
	}
}

// oldest drops the arrivals at the front that are over, and returns the next, if any.
func (all *arrivals) oldest() *arrival {
	for ; all.from < len(all.list); all.from++ {
		if !all.list[all.from].isOver() {
			return &all.list[all.from]
		}
		all.list[all.from].job = nil
	}
	all.list, all.from, all.pruneAt = all.list[:0], 0, 0
	if cap(all.list) > sizes.Notes {
		all.list = nil
	}
	return nil
}

// trackForMaxWait reports whether the pool has a MaxWait, and if so gives an entry a job by which it can be found again.
func (x *Executor[T, R]) trackForMaxWait(e *queue.Entry[T]) bool {
	if x.config.Load().MaxWait == 0 {
		return false
	}
	x.ensureTracked(e)
	return true
}

// noteArrival is for a job that has just been queued.
func (x *Executor[T, R]) noteArrival(job *cell.Job) {
	now := x.Clock().Refresh()
	x.arrivals.add(job, now)
	x.Clock().AlarmBy(now.Add(min(x.config.Load().MaxWait, tidyEvery)))
}

// discardOverdue discards the tasks that have waited for MaxWait, and sets the alarm for the next. The lock is held.
func (x *Executor[T, R]) discardOverdue() {
	maxWait, clock := x.config.Load().MaxWait, x.Clock()
	if maxWait == 0 || x.sched.State() >= ctl.Stop {
		x.arrivals = arrivals{}
		return
	}
	if len(x.arrivals.list) > 2*x.sched.Backlog().Len {
		x.arrivals.prune()
	}
	for n, oldest := 0, x.arrivals.oldest(); oldest != nil; n, oldest = n+1, x.arrivals.oldest() {
		job, due := oldest.job, oldest.at.Add(maxWait)
		if n == sizes.BulkStep || !clock.Reached(due) {
			clock.AlarmBy(due)
			clock.AlarmBy(clock.Last().Add(tidyEvery))
			return
		}
		oldest.job = nil
		if job.Pin() && x.queue.Unlink(job, &x.scratch) {
			x.sched.Notify(x.failUnrun(errWaitedTooLong))
		}
	}
}
