package core

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/cell"
)

// context returns what the job's handler gets. It is a second type over the
// job's own allocation, so that it costs nothing until it is used.
func (j *Job[T, R]) context() context.Context {
	if j.origin().context != nil {
		return j.origin().context
	}
	if j.origin().detached {
		return (*detachedContext[T, R])(j)
	}
	return (*jobContext[T, R])(j)
}

// detachedContext has the submitter's values and the pool's cancellation.
type detachedContext[T, R any] Job[T, R]

func (c *detachedContext[T, R]) pool() context.Context { return (*Job[T, R])(c).origin().x.ctx }

func (c *detachedContext[T, R]) Deadline() (time.Time, bool) { return time.Time{}, false }
func (c *detachedContext[T, R]) Done() <-chan struct{}       { return c.pool().Done() }
func (c *detachedContext[T, R]) Err() error                  { return c.pool().Err() }
func (c *detachedContext[T, R]) String() string              { return "executor task context" }

// Value leaves one key to the pool: the private one under which package context
// finds a parent's canceler, and its cause. A canceler answers it with itself.
func (c *detachedContext[T, R]) Value(key any) any {
	pool := c.pool()
	ours := pool.Value(key)
	if theirs := c.parent.Value(key); theirs != nil && ours != any(pool) {
		return theirs
	}
	return ours
}

// jobContext ends with its parent, its job, or ShutdownNow. It becomes a real
// context when somebody asks for its channel or finds it ended; package context
// does one or the other before it asks for its private key.
type jobContext[T, R any] Job[T, R]

func (c *jobContext[T, R]) pool() context.Context { return (*Job[T, R])(c).origin().x.ctx }

func (c *jobContext[T, R]) Deadline() (time.Time, bool) { return c.parent.Deadline() }
func (c *jobContext[T, R]) Done() <-chan struct{}       { return c.real().Done() }
func (c *jobContext[T, R]) String() string              { return "executor task context" }

func (c *jobContext[T, R]) Err() error {
	if c.cause() == nil && c.parent.Err() == nil {
		return nil
	}
	return c.real().Err()
}

func (c *jobContext[T, R]) Value(key any) any {
	if scope := c.cell.State().Scope(); scope != nil {
		return scope.Context.Value(key)
	}
	return c.parent.Value(key)
}

// cause returns why the context has ended, its parent aside, or nil.
func (c *jobContext[T, R]) cause() error {
	switch phase := c.cell.State().Phase(); {
	case phase == cell.Canceled:
		return executor.ErrCanceled
	case c.pool().Err() != nil:
		return executor.ErrShutdown
	case phase.Final():
		return context.Canceled
	default:
		return nil
	}
}

func (c *jobContext[T, R]) real() context.Context {
	scope := c.cell.State().Scope()
	if scope == nil {
		scope = c.newScope()
	}
	if cause := c.cause(); cause != nil { // the callbacks may lag
		scope.Cancel(cause)
	}
	return scope.Context
}

func (c *jobContext[T, R]) newScope() *cell.Scope {
	ctx, cancel := context.WithCancelCause(c.parent)
	if !c.cell.State().SetScope(&cell.Scope{Context: ctx, Cancel: cancel}) {
		cancel(nil)
		return c.cell.State().Scope()
	}
	stop := context.AfterFunc(c.pool(), func() { cancel(executor.ErrShutdown) })
	c.cell.State().OnEnd(func() {
		stop()
		cancel(c.cause())
	})
	return c.cell.State().Scope()
}
