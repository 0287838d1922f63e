package core

import (
	"context"
	"errors"
	"fmt"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/ctl"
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
	if x.timers != nil {
		e.Job.Timer().Immediate = n == anyRoom
	}
	if x.ring == nil && n == anyRoom && x.pushQuietly(e) {
		return nil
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

// pushQuietly is the short way into a queue that has no lock-free one. It
// declines unless the task needs no worker started or woken, and no earlier alarm.
func (x *Executor[T, R]) pushQuietly(e Entry[T, R]) bool {
	x.mu.Lock()
	word := x.ctl.Load()
	quiet := word.State() == ctl.Running && word.Workers() >= max(x.core, 1) &&
		(!x.eager() || word.Workers() >= x.most) &&
		(!x.wantsSearcher() || x.timers != nil && x.alarmAt <= e.Job.at) &&
		(x.settings.Queue == executor.Unbounded || x.queued() < x.capacity) &&
		x.parts.Queue.Push(e) == nil
	if quiet {
		x.counts.Accepted++
	}
	x.mu.Unlock()
	return quiet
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
	n, waited := wanted, false

	x.lock()
	if mayPause {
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
		switch x.place(n) {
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
			if !x.awaitRoom(n, waited, abort) {
				_ = x.conclude(executor.ErrFull)
				return fmt.Errorf("%w: %w", executor.ErrFull, ended(ctx))
			}
			n, waited, spawnErr = wanted, true, nil
		}
	}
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

// makeWay gives the workers a moment before a submit that would run into them.
func (x *Executor[T, R]) makeWay(policy executor.Policy) {
	if x.ring == nil || x.capacity < 4*Stride {
		return
	}
	if room := x.room(); room > 0 && room < Stride && x.multicore && policy == executor.Block {
		// A small grant would soon bring the submitter back to pull at the head's cache line.
		x.unlock()
		Backoff()
		x.lock()
	}
	// A large ring need not grow if its workers are clearing it briskly, or only lack a processor.
	const rounds, patience, brisk = 256, 2, 16
	for round, slow := 0, 0; round < rounds && slow < patience && x.crowded(); round++ {
		head := x.ring.Head()
		x.unlock()
		Yield()
		Backoff()
		x.lock()
		if slow++; x.ring.Head().since(head) >= brisk {
			slow = 0
		}
	}
}

func (p *pool) crowded() bool {
	return p.ring.size >= crowdedRing && p.ring.Cramped() && p.room() > p.ring.size
}
