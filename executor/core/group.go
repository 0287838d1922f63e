package core

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/rt"
)

var errGroupOver = fmt.Errorf("%w: the group's Wait has returned", executor.ErrCanceled)

// group is the pool's side of an executor.Group.
type group[T, R any] struct {
	origin origin[T, R]
	ctx    context.Context
	cancel context.CancelCauseFunc
	over   chan struct{} // closed when pending falls to 0

	// The unfinished tasks, plus one until Wait is called. Raised by Go, never
	// from 0; whoever lowers it to 0 closes over, which orders every handler before Wait.
	pending atomic.Int64

	mu     sync.Mutex
	waited bool
	err    error
}

// Group returns a group whose tasks ctx governs.
func (x *Executor[T, R]) Group(ctx context.Context) *executor.Group[T] {
	g := &group[T, R]{over: make(chan struct{})}
	g.origin = x.own(origin[T, R]{ended: g.ended})
	g.pending.Store(1)
	if ctx == nil {
		ctx = context.Background()
		defer g.fail(cell.ErrNilContext)
	}
	g.ctx, g.cancel = context.WithCancelCause(ctx)
	return (*executor.Group[T])(cell.NewGroup[T](g))
}

func (g *group[T, R]) Go(task T) error    { return g.add(task, true) }
func (g *group[T, R]) TryGo(task T) error { return g.add(task, false) }

func (g *group[T, R]) add(task T, wait bool) (err error) {
	if !g.enter() {
		return errGroupOver
	}
	x := g.origin.x
	job := x.newJob(g.ctx, &g.origin, task)
	err = errGoexit // unless Spawn returns
	defer func() {
		//nolint:errorlint // only the pool's own ErrFull is harmless, and that comes unwrapped
		switch err {
		case nil:
			x.note(job)
			job.expireIfDue() // Wait may have surveyed already
		case executor.ErrFull:
			g.leave(nil)
		default:
			g.expireFirst()
			g.leave(err)
		}
	}()
	if err := x.check(g.ctx, task); err != nil {
		return err
	}
	if wait {
		return x.submit(job, Waiting)
	}
	return x.submit(job, NoWait)
}

func (g *group[T, R]) enter() bool {
	for {
		if n := g.pending.Load(); n == 0 || g.pending.CompareAndSwap(n, n+1) {
			return n != 0
		}
	}
}

func (g *group[T, R]) ended(job *Job[T, R]) {
	if job.State().Phase() == cell.Failed {
		g.expireFirst()
	}
	g.leave(job.State().Err())
}

// expireFirst lets the queued tasks of a canceled group fail before a later error does.
func (g *group[T, R]) expireFirst() {
	if g.ctx.Err() != nil {
		g.origin.x.survey()
	}
}

func (g *group[T, R]) leave(err error) {
	if err != nil {
		g.fail(err)
	}
	if g.pending.Add(-1) == 0 {
		close(g.over)
	}
}

func (g *group[T, R]) fail(err error) {
	g.mu.Lock()
	if g.err == nil {
		g.err = err
	}
	err = g.err
	g.mu.Unlock()
	g.cancel(err)
}

func (g *group[T, R]) Wait() error {
	g.mu.Lock()
	first := !g.waited
	g.waited = true
	g.mu.Unlock()
	if first {
		g.leave(nil)
	}
	if !rt.Await(g.over, g.ctx.Done()) {
		g.origin.x.survey()
		rt.Await(g.over, nil)
	}
	g.cancel(nil)
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.err
}
