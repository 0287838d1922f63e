package core

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/rt"
)

var errGroupOver = fmt.Errorf("%w: the group's Wait has returned", executor.ErrCanceled)

// group is the pool's side of an executor.Group.
type group[T, R any] struct {
	origin  origin[T, R]
	ctx     context.Context
	cancel  context.CancelCauseFunc
	unwatch func() bool
	over    chan struct{} // closed when pending falls to 0

	// The unfinished tasks, plus one until Wait is called. Raised by Go, never
	// from 0; whoever lowers it to 0 closes over, which orders every handler before Wait.
	pending atomic.Int64

	mu      sync.Mutex
	waited  bool
	err     error
	jobs    []*Job[T, R] // all that are still queued, and some that are not
	pruneAt int
}

// Group returns a group whose tasks ctx governs.
func (x *Executor[T, R]) Group(ctx context.Context) *executor.Group[T] {
	g := &group[T, R]{over: make(chan struct{})}
	g.origin = x.own(origin[T, R]{ended: func(job *Job[T, R]) { g.leave(job.State().Err()) }})
	g.pending.Store(1)
	if ctx == nil {
		ctx = context.Background()
		defer g.fail(cell.ErrNilContext)
	}
	g.ctx, g.cancel = context.WithCancelCause(ctx)
	g.unwatch = context.AfterFunc(g.ctx, g.expireAll)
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
			g.track(job)
		case executor.ErrFull:
			g.leave(nil)
		default:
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

// track remembers a job, so that a canceled group holds no room in the queue.
func (g *group[T, R]) track(job *Job[T, R]) {
	g.mu.Lock()
	if len(g.jobs) >= g.pruneAt {
		g.jobs = slices.DeleteFunc(g.jobs, func(j *Job[T, R]) bool { return j.State().Phase() != cell.Queued })
		g.pruneAt = 2*len(g.jobs) + minSweep
	}
	g.jobs = append(g.jobs, job)
	g.mu.Unlock()
	if g.ctx.Err() != nil { // expireAll may have been and gone
		job.expire()
	}
}

func (g *group[T, R]) expireAll() {
	g.mu.Lock()
	jobs := g.jobs
	g.jobs = nil
	g.mu.Unlock()
	for _, job := range jobs {
		job.expire()
	}
}

func (g *group[T, R]) Wait() error {
	g.mu.Lock()
	first := !g.waited
	g.waited = true
	g.mu.Unlock()
	if first {
		g.leave(nil)
	}
	rt.Await(g.over, nil)
	g.unwatch()
	g.cancel(nil)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.jobs = nil
	return g.err
}
