package core

import (
	"context"
	"errors"
	"fmt"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/rt"
)

// Mode is how a submit meets a full pool.
type Mode int

// The modes.
const (
	ByPolicy Mode = iota
	NoWait
	Waiting
)

// What enqueue returns, besides refusals, for a task that it has counted but not queued.
var (
	errRunOnCaller = errors.New("run on the caller")
	errDropped     = errors.New("dropped")
)

// admit is the locked path of every submit. If it returns nil, a tracked job will end.
func (x *Executor[T, R]) admit(ctx context.Context, e Entry[T, R], mode Mode, n need) error {
	config := x.config.Load()
	if config.Timings || x.timers != nil {
		e.Job = x.stamped(ctx, e)
	}
	var due Instant
	if x.timers != nil {
		if due = e.Job.at; n == anyRoom {
			e.Job.State().Place = immediate
		}
	}
	if x.ring == nil && n == anyRoom {
		if tried, err := x.pushOnCredit(e, due, 0); tried {
			return err
		}
	}
	custom := mode == ByPolicy && config.OnReject != nil
	policy := config.WhenFull
	if mode == Waiting {
		policy = executor.Block
	} else if mode == NoWait || custom {
		policy = executor.Abort
	}

	err := x.enqueue(ctx, e, policy, n, mode != NoWait)
	//nolint:errorlint // these four come unwrapped
	switch err {
	case errRunOnCaller:
		x.runOnCaller(ctx, e)
		return nil
	case executor.ErrFull, executor.ErrShutdown:
		if !custom {
			return err
		}
		if err := config.OnReject(ctx, e.Task, err); err != nil {
			return err
		}
		fallthrough
	case errDropped:
		if e.Job.Tracked() {
			e.Job.refuse(executor.ErrDiscarded)
		}
		return nil
	default:
		return err
	}
}

// pushOnCredit is the short way into a queue that has no lock-free one; see lease.
// A timer that is not due says what time it is, which opens the intake for more.
func (x *Executor[T, R]) pushOnCredit(e Entry[T, R], due, now Instant) (tried bool, err error) {
	if x.lock(); x.credits <= 0 || due < x.creditFrom {
		x.mu.Unlock()
		return false, nil
	}
	if err := x.parts.Queue.Push(e); err != nil {
		return true, x.conclude(err)
	}
	x.credits--
	if x.counts.Accepted++; now != 0 {
		x.lend(now)
	}
	x.mu.Unlock()
	return true, nil
}

// stamped returns a tracked job for the entry that knows when it came.
func (x *Executor[T, R]) stamped(ctx context.Context, e Entry[T, R]) *Job[T, R] {
	job := e.Job
	if !job.Tracked() {
		job = x.newJob(ctx, &x.forExecute, e.Task)
	}
	if job.at == 0 {
		job.at = x.clock.read()
	}
	return job
}

// enqueue gives the entry to a worker or the queue, or applies the policy, and counts what it did.
func (x *Executor[T, R]) enqueue(ctx context.Context, e Entry[T, R], policy executor.Policy, wanted need, mayPause bool) error {
	var abort <-chan struct{}
	if policy == executor.Block {
		abort = ctx.Done()
	}
	var spawnErr error
	n, waited, surveyed := wanted, false, false

	x.lock()
	if mayPause && x.busy+x.searching > 0 {
		x.makeWay(policy)
	}
	if x.timers != nil && n&notDue == 0 {
		x.clock.last = max(x.clock.last, e.Job.at) // it is due, and settle should know
	}
	for {
		if policy == executor.DiscardOldest {
			x.freeze() // or a take could free room between the verdict and the eviction
		} else {
			x.revoke()
		}
		where := x.place(n)
		if !surveyed && x.surveys.owed.Load() && x.overruns(where, policy == executor.Block && !rt.Closed(abort)) {
			x.unlock()
			x.survey()
			x.lock()
			surveyed = true
			continue
		}
		switch where {
		case closed:
			return x.conclude(executor.ErrShutdown)
		case inQueue:
			return x.conclude(x.parts.Queue.Push(e))
		case onNewWorker:
			if spawnErr != nil && x.workers() == 0 {
				return x.conclude(spawnErr)
			}
			w := x.worker()
			spawnErr = x.addWorker(&w.waiter, w.main, 1)
			if spawnErr == nil && n&notDue == 0 && x.running() && x.workers() <= x.most {
				return x.conclude(x.handOver(w, e))
			}
			n |= noSpawn
		case full:
			if policy != executor.Block {
				return x.conclude(x.overflow(e, policy))
			}
			if admitted, aborted := x.awaitRoom(e, n, waited, abort); admitted {
				x.unlock()
				return nil
			} else if aborted {
				_ = x.conclude(executor.ErrFull)
				return fmt.Errorf("%w: %w", executor.ErrFull, ended(ctx))
			}
			n, waited, surveyed, spawnErr = wanted, true, false, nil
		}
	}
}

// overruns reports whether a placement acts for good on a lack of room. Waiting does not; see planSurvey.
func (p *pool) overruns(where placement, waits bool) bool {
	return where == full && !waits || where == onNewWorker && p.workers() >= p.core
}

// handOver gives a new worker its first task. But an ordered queue decides for
// itself what runs first, and a task need not wait for a custom Spawn's goroutine.
func (x *Executor[T, R]) handOver(w *Worker[T, R], e Entry[T, R]) error {
	if x.ring == nil || w.role == resting && x.queued() < x.vacancies() {
		return x.parts.Queue.Push(e)
	}
	x.become(&w.waiter, busy)
	w.Entry, w.fresh = e, true
	return nil
}

// conclude counts the outcome of a submit, and unlocks.
func (p *pool) conclude(err error) error {
	//nolint:errorlint // they come unwrapped
	switch err {
	case nil:
		p.counts.Accepted++
	case errDropped:
		p.counts.Accepted++
		p.counts.Discarded++
	case errRunOnCaller:
		p.counts.CallerRan++
	default:
		p.counts.Rejected++
	}
	p.unlock()
	return err
}
