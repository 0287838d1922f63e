package core

import (
	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/rt"
	"github.com/poolgen/poolgen/internal/sched"
)

// This file joins a pool to the queues that decide when tasks start.

// stackQueues wraps the base queue in its layers, and notes which of the optional interfaces they have.
func (x *Executor[T, R]) stackQueues() {
	base := x.parts.Queue
	x.queue = base
	x.leaser, _ = base.(queue.Leaser[T])
	x.ticketer, _ = base.(queue.Ticketer[T])
	for _, layer := range x.parts.Layers {
		layer.Wrap(x.queue, x.Clock())
		x.queue = layer
		batcher, isBatcher := layer.(queue.Batcher[T])
		if isBatcher {
			x.batcher = batcher
		}
	}
	x.gate, _ = x.queue.(queue.Gate)
	x.traits = x.queue.Traits()
	x.needsWorker = x.batcher != nil || x.parts.OpenState != nil
}

// schedulerLimits returns the scheduler's part of a config.
func (x *Executor[T, R]) schedulerLimits(config *Config[T]) sched.Limits {
	limits := config.limits(x.parts.Shape.Kind)
	limits.SlowStart, limits.SubmitsNeedLock, limits.LoansNeedLock = x.parts.OpenState != nil, config.MaxWait > 0, x.gate != nil || x.needsWorker
	limits.AlwaysReady, limits.Retries = x.gate == nil && !x.traits.Timed, x.parts.Shape.HasRetry
	limits.LongBacklog, limits.HandsOver = x.traits.LongBacklog, x.handsOver()
	return limits
}

// handsOver reports whether a task may go straight to a worker, without passing through the queue.
func (x *Executor[T, R]) handsOver() bool { return x.traits.FirstInFirstOut && !x.needsWorker }

// flow returns the queues' part of a config.
func (c *UntypedConfig) flow(shape Shape) queue.Flow {
	flow := queue.Flow{
		PerKey: c.PerKey, PerKeyQueue: c.PerKeyQueue, Coalesce: c.Coalesce, PerKeyRate: c.PerKeyRate, PerKeyBurst: c.PerKeyBurst,
		Rate: c.Rate, Burst: c.Burst, BatchWait: c.BatchWait,
	}
	_, _, flow.Capacity = c.sizes(shape.Kind)
	if shape.HasBatch {
		flow.BatchSize = c.BatchSize
	}
	return flow
}

// fit asks the gate what would become of an entry, under the lock.
func (x *Executor[T, R]) fit(e *queue.Entry[T]) queue.Fit {
	x.sched.RevokeSubmits()
	return x.gate.Fit(e.Ticket, x.sched.Vacancies())
}

// place is the scheduler's Admit for an entry that may have to pass a gate.
func (x *Executor[T, R]) place(request *sched.Request, e *queue.Entry[T]) sched.Placement {
	if x.gate == nil {
		return x.sched.Admit(request)
	}
	for {
		fit := x.fit(e)
		request.Delayed, request.Replaces, request.OverLimit = fit == queue.Delayed, fit == queue.Replaces, fit == queue.OverLimit
		request.Unlocked = false
		where := x.sched.Admit(request)
		if !request.Unlocked { // otherwise the gate's answer may no longer hold
			return where
		}
	}
}

// issueTicket lets the queue look at a task before the lock is taken. If that succeeds, the caller owes a releaseTicket.
func (x *Executor[T, R]) issueTicket(e *queue.Entry[T]) (err error) {
	e.Ticket, err = x.ticketer.Prepare(e.Task)
	if err != nil {
		x.sched.Lock()
		return x.endSubmit(err)
	}
	return nil
}

func (x *Executor[T, R]) releaseTicket(t queue.Ticket) { x.ticketer.Release(t, &x.sched) }

// KeyCounter is the queue of a pool with keys of type K.
type KeyCounter[K comparable] interface {
	Busiest(n int, pause func()) []executor.KeyLoad[K]
}

// BusiestKeys returns up to n of the keys that have the most tasks, the busiest first.
func BusiestKeys[T, R any, K comparable](x *Executor[T, R], keys KeyCounter[K], n int) []executor.KeyLoad[K] {
	if n <= 0 {
		return nil
	}
	s := &x.sched
	s.LockAfterExpiry()
	defer s.Unlock()
	s.RevokeSubmits()
	return keys.Busiest(n, func() {
		s.Unlock()
		rt.Yield()
		s.Lock()
	})
}
