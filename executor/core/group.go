package core

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/guard"
	"github.com/poolgen/poolgen/internal/layout"
)

var errGroupOver = fmt.Errorf("%w: the group's Wait has returned", executor.ErrCanceled)

// group is the pool's side of an executor.Group.
type group[T, R any] struct {
	taskSet
	x *Executor[T, R]

	runsInPlace bool // it is a fork, and may run its tasks in place

	// The unfinished tasks, plus one until Wait is called. It never rises from 0. Whoever
	// lowers it to 0 ends the whole, which orders every handler before Wait's return.
	unfinished atomic.Int64

	// Set once, by SetLimit, under the lock. A task that ends lowers unfinished and then reads
	// this, while one who waits for the limit does the opposite, so one sees the other.
	limit atomic.Pointer[groupLimit[T]]

	mu     sync.Mutex // guards the rest, and the limit's fields; never held across a call
	queued members
	waited bool
	err    error // the first failure or refusal
	misuse error
}

// Group returns a group whose tasks ctx governs. If forks is set, its Go and its Wait run tasks in place.
func (x *Executor[T, R]) Group(ctx context.Context, forks bool) *executor.Group[T] {
	g := new(struct {
		group[T, R]
		public cell.Group[T]
	})
	g.public = &g.group
	g.init(ctx, x, forks)
	return layout.Group(&g.public)
}

func (g *group[T, R]) init(ctx context.Context, x *Executor[T, R], forks bool) {
	if ctx == nil {
		ctx = context.Background()
		defer g.fail(cell.ErrNilContext)
	}
	g.x, g.runsInPlace = x, forks && x.allowsInPlace(ctx)
	g.unfinished.Store(1)
	g.open(ctx, &x.home, &x.sched, cell.Grouped, g)
}

func (g *group[T, R]) Go(task T) error    { return g.add(g.newJob(), task, true) }
func (g *group[T, R]) TryGo(task T) error { return g.add(g.newJob(), task, false) }

func (g *group[T, R]) newJob() *cell.Job {
	job := newJob[R](g.x, &g.origin)
	job.Parent = g.scope
	return job
}

// add is Go if isGo is set, and TryGo otherwise.
func (g *group[T, R]) add(job *cell.Job, task T, isGo bool) error {
	if g.x.isNil(task) {
		g.fail(executor.ErrNilTask)
		return executor.ErrNilTask
	}
	mode := NoWait
	if isGo && g.runsInPlace {
		mode = runInPlace
	} else if isGo {
		mode = waiting
	}
	if g.limit.Load() != nil {
		return g.addWithinLimit(job, task, mode)
	}
	if !g.enter() {
		return g.refuseLate()
	}
	return g.submit(job, task, mode)
}

func (g *group[T, R]) enter() bool {
	for n := g.unfinished.Load(); n > 0; n = g.unfinished.Load() {
		if g.unfinished.CompareAndSwap(n, n+1) {
			return true
		}
	}
	return false
}

func (g *group[T, R]) refuseLate() error {
	g.fail(errGroupOver)
	return errGroupOver
}

// submit admits a job that has entered the group.
func (g *group[T, R]) submit(job *cell.Job, task T, mode Mode) error {
	// A single pool keeps its order, so a fork's queued tasks run before one that finds no room.
	for tryAgain := mode == runInPlace && g.x.parts.Shape.Kind == Single; tryAgain; tryAgain = g.runQueued() {
		err := g.admit(job, task, tryLater)
		if err != executor.ErrFull { //nolint:errorlint // it comes unwrapped
			return err
		}
	}
	return g.admit(job, task, mode)
}

func (g *group[T, R]) admit(job *cell.Job, task T, mode Mode) (err error) {
	err = guard.ErrGoexit // unless Spawn, the order function or the handler returns
	defer func() {
		//nolint:errorlint // only the pool's own ErrFull is harmless, and that comes unwrapped
		switch {
		case job.Started() || err == nil:
			g.admitted(job)
		case err != executor.ErrFull:
			g.leave(err)
		case mode != tryLater:
			g.leave(nil)
		}
	}()
	return g.x.admitJob(g.scope, job, task, mode)
}

func (g *group[T, R]) admitted(job *cell.Job) {
	if hasLeftQueue(job) {
		return
	}
	g.mu.Lock()
	g.queued.add(job, hasLeftQueue)
	g.mu.Unlock()
	job.ExpireIfDue() // Expire may have been and gone
	if g.runsInPlace {
		g.whole.Wake() // Wait may be asleep, and be the only one who can run it
	}
}

// Ended implements cell.Batch.
func (g *group[T, R]) Ended(job *cell.Job) {
	if job != &g.whole {
		g.leave(job.Err())
	}
}

// Expire implements cell.Expirer.
func (g *group[T, R]) Expire() {
	g.awaitScopeEnd()
	g.mu.Lock()
	jobs := g.queued.takeAll()
	g.mu.Unlock()
	expireAll(jobs)
	g.expireHeldBack()
}

// leave counts a task as finished.
func (g *group[T, R]) leave(err error) {
	if err != nil {
		g.fail(err)
	}
	if g.unfinished.Add(-1) == 0 {
		g.close()
	}
	if g.limit.Load() != nil {
		g.useFreedLimit()
	}
}

func (g *group[T, R]) fail(err error) {
	if g.scope.Err() != nil { // the tasks that were queued when it ended have failed first
		g.Expire()
	}
	g.mu.Lock()
	first := g.err == nil
	if first {
		g.err = err
	}
	g.mu.Unlock()
	if first {
		g.scope.Cancel(err)
		g.Expire()
	}
}

func (g *group[T, R]) Wait() error {
	g.mu.Lock()
	last := !g.waited && g.unfinished.Add(-1) == 0
	g.waited = true
	g.mu.Unlock()
	if last {
		g.close()
	}
	if g.runsInPlace {
		g.runUnstarted()
	}
	if !g.whole.Phase().Final() {
		g.whole.Await(nil)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.misuse != nil {
		return errors.Join(g.err, g.misuse)
	}
	return g.err
}

// runUnstarted runs the fork's unstarted tasks until the fork has ended, or its context has.
func (g *group[T, R]) runUnstarted() {
	for !g.whole.Phase().Final() {
		if g.runQueued() || g.submitHeldBack(runInPlace) {
			continue
		}
		if !g.whole.Sleep(g.whole.Parent.Done(), g.hasNothingToRun) {
			return
		}
	}
}

// runQueued runs the oldest task on the list, unless a worker has it, and reports whether there was one.
func (g *group[T, R]) runQueued() bool {
	g.mu.Lock()
	job := g.queued.pop()
	g.mu.Unlock()
	if job != nil && !hasLeftQueue(job) {
		g.x.runHere(g.scope, job)
	}
	return job != nil
}

func (g *group[T, R]) hasNothingToRun() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.queued.isEmpty() && !g.maySubmitHeldBack()
}
