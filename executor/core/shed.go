package core

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/sched"
	"github.com/poolgen/poolgen/internal/shed"
)

// This file tells package shed what a pool is doing, and asks it about each submit that has a deadline.

// shedder decides which submits cannot meet their deadlines.
type shedder struct {
	// Stored by Init or under the lock. It publishes a new history, and is nil while the config does not shed.
	history atomic.Pointer[history]
}

// history is what a pool has seen since it began to shed.
type history struct {
	// Stored by each worker as a run begins. It orders nothing: an earlier instant only refuses less.
	lastStart atomic.Int64
	// The latest At of a task that has begun. It is stored in the same way, and orders nothing either.
	lastArrival atomic.Int64
	// Added to by each caller of Do or Submit that finds a worker's place free, and so is not judged. It orders nothing.
	inPlace atomic.Int64

	mu   sync.Mutex // may be taken under the pool's lock
	runs shed.Runs

	// Under the pool's lock.
	judge   shed.Judge
	offered uint64 // the count of submits, up to and with the last one judged; 0 before the first
	retries shed.Retries
}

// configure is called for each new config, by Init or under the lock.
func (s *shedder) configure(on bool) {
	if !on {
		s.history.Store(nil)
	} else if s.history.Load() == nil {
		s.history.Store(new(history))
	}
}

// noteBegun and noteRun enclose each call of the handler while the config sheds. No lock is held.
func (x *Executor[T, R]) noteBegun(w *Worker[T, R]) {
	h := x.shedder.history.Load()
	if h == nil {
		return
	}
	h.lastStart.Store(int64(w.startedAt))
	if int64(w.At) > h.lastArrival.Load() {
		h.lastArrival.Store(int64(w.At))
	}
	if w.begun && w.Job.Origin.Kind == cell.Called {
		h.inPlace.Add(1)
	}
}

// noteUnjudged is for a task with a deadline that has been handed straight to a worker.
func (x *Executor[T, R]) noteUnjudged() {
	h := x.shedder.history.Load()
	if h != nil {
		h.inPlace.Add(1)
	}
}

func (x *Executor[T, R]) noteRun(w *Worker[T, R], endedAt queue.Instant) {
	h, job := x.shedder.history.Load(), w.Job
	if h == nil {
		return
	}
	cutShort := w.failed && job.Tracked() && !job.Origin.Kind.Detached() && job.Parent.Err() != nil
	if h.mu.TryLock() { // runs that end so close together are plenty, so no worker waits to add its own
		h.runs.Add(time.Duration(w.startedAt), time.Duration(endedAt), cutShort)
		h.mu.Unlock()
	}
}

// deadlineOf returns the deadline by which to judge a Submit or a Do, or 0 if it is not to be judged. No lock is held.
func (x *Executor[T, R]) deadlineOf(ctx context.Context) queue.Instant {
	if x.shedder.history.Load() == nil {
		return 0
	}
	deadline, hasDeadline := ctx.Deadline()
	if !hasDeadline {
		return 0
	}
	left := time.Until(deadline)
	return x.Clock().Read().Add(left)
}

// isDoomed reports whether a task that has not been admitted would miss its
// deadline. The lock is held. It may be released meanwhile, to start workers.
func (x *Executor[T, R]) isDoomed(e *queue.Entry[T], deadline queue.Instant) bool {
	h := x.shedder.history.Load()
	if h == nil {
		return false
	}
	h.mu.Lock()
	pace := h.runs.Pace()
	h.mu.Unlock()

	var n shed.Newcomer
	load := x.describe(&n, h, e, deadline)
	h.judge.Note(&n, pace, load)
	if !h.judge.IsDoomed(&n, pace) {
		return false
	}
	// An elastic pool grows when its queue is full, which refusals would keep it from ever being.
	_, most, _ := x.config.Load().sizes(x.parts.Shape.Kind)
	if n.Pool.Places == most {
		return true
	}
	x.sched.GrowForBacklog()
	n.Pool.Places = max(x.sched.Snapshot().Workers, 1)
	return h.judge.IsDoomed(&n, pace)
}

// describe fills in what a newcomer would wait for, and returns the load since the last one.
func (x *Executor[T, R]) describe(n *shed.Newcomer, h *history, e *queue.Entry[T], deadline queue.Instant) shed.Load {
	shape, config, pool, now := x.parts.Shape, x.config.Load(), x.sched.Snapshot(), x.Clock().Read()
	n.Now, n.Deadline, n.LastStart = time.Duration(now), time.Duration(deadline), time.Duration(h.lastStart.Load())
	queued := x.parts.Queue.Backlog().Len
	ahead := queue.Ahead{Least: queued + pool.Blocked, Likely: queued + pool.Blocked}
	placer, isPlacer := x.parts.Queue.(queue.Placer[T])
	if isPlacer {
		e.At = cmp.Or(e.At, now) // for the Since of those that come after it
		ahead = x.askPlacer(placer, e)
	}
	perRun := 1
	if shape.HasBatch {
		perRun = config.BatchSize
	}

	// A retry is a run of its own, even among batches, and goes ahead of the tasks that have not run.
	retried := h.retries.Note(pool.Retried, pool.Completed)
	likelyRuns := func(tasks int) int { return tasks/perRun + h.retries.Among(tasks) }

	n.Pool = shed.Line{Least: ahead.Least / perRun, Likely: likelyRuns(ahead.Likely), Places: config.usableWorkers(shape.Kind, pool.Workers)}
	n.HasWorker = n.Pool.Least < max(x.sched.Vacancies(), n.Pool.Places-pool.Workers)
	if shape.HasRate {
		n.Pool.Rate, n.Pool.Burst = config.Rate, config.Burst
	}
	load := shed.Load{
		Runs:         h.offeredSinceLast(&pool, config.Coalesce)/float64(perRun) + retried,
		Unqueued:     float64(h.inPlace.Swap(0)),
		QueueIsEmpty: queued < perRun,
	}
	if load.QueueIsEmpty && n.HasWorker {
		load.Unqueued += 1 / float64(perRun)
	}
	switch {
	case shape.HasKey:
		n.Key = shed.Line{Least: ahead.OfKey / perRun, Likely: likelyRuns(ahead.OfKey), Places: config.PerKey, Rate: config.PerKeyRate, Burst: config.PerKeyBurst}
		load.KeyRuns = float64(ahead.OfKey) / float64(max(queued, 1)) / float64(perRun)
		n.KeyWaited = time.Duration(max(now-cmp.Or(ahead.Since, now), 0))
	case ahead.Since != 0:
		n.Overtaken = time.Duration(max(h.lastArrival.Load()-int64(ahead.Since), 0))
	}
	return load
}

func (x *Executor[T, R]) askPlacer(placer queue.Placer[T], e *queue.Entry[T]) queue.Ahead {
	returned := false
	defer x.endExitedSubmit(&returned)
	ahead := placer.Ahead(*e)
	returned = true
	return ahead
}

// usableWorkers is how many workers a pool that has so many would use before its queue is full.
func (c *UntypedConfig) usableWorkers(kind Kind, workers int) int {
	core, most, _ := c.sizes(kind)
	if kind.Definition().GrowsFirst {
		return most
	}
	return min(max(workers, core, 1), most)
}

// offeredSinceLast counts the tasks that have asked for a worker since the last newcomer, with the present
// one. It goes by the pool's counts, since tasks that have no deadline are load too, and are not judged.
func (h *history) offeredSinceLast(pool *sched.Snapshot, coalesces bool) float64 {
	offered := pool.Accepted + pool.Rejected + pool.CallerRan + uint64(pool.Blocked) + 1
	if coalesces { // a task that replaces another adds no work
		offered -= pool.Discarded
	}
	last := cmp.Or(h.offered, offered-1)
	h.offered = offered
	return float64(int64(offered - last))
}
