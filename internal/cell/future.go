package cell

import (
	"context"
	"errors"

	"github.com/poolgen/poolgen/internal/rt"
)

// ErrNilContext is the error of a call that was given a nil context.
var ErrNilContext = errors.New("executor: nil context")

// ErrNoFuture is the error of a future that has no cell.
var ErrNoFuture = errors.New("executor: the future is nil, or did not come from a pool or NewPromise")

// Cell is a job with a result. The value comes first, so that an empty one takes no room.
type Cell[R any] struct {
	Value R // written by the worker that owns the Running phase
	Job   Job
}

// Get waits for the result, or for ctx to end. The cell may be nil.
func (c *Cell[R]) Get(ctx context.Context) (none R, err error) {
	switch {
	case ctx == nil:
		return none, ErrNilContext
	case c == nil:
		return none, ErrNoFuture
	}
	job := &c.Job
	if job.awaitsReminder() && ctx.Err() == nil {
		// This is Sleep written out, because the processor mispredicts each return that follows a sleep.
		sleeper := job.attachSleeper()
		if sleeper != nil {
			sleeps := job.awaitsReminder()
			if sleeps {
				sleeper.parker.Wait()
			}
			job.detachSleeper(sleeper, sleeps)
		}
	}
	switch phase := job.Phase(); {
	case phase == Succeeded:
		return c.Value, nil
	case !phase.Final() && !job.Await(ctx.Done()):
		return none, ctx.Err()
	default:
		return c.Result()
	}
}

// Result returns the result of a task that has ended.
func (c *Cell[R]) Result() (none R, err error) {
	switch c.Job.Phase() {
	case Succeeded:
		return c.Value, nil
	case Failed:
		return c.Value, c.Job.Err()
	default: // a canceled handler may still be about to write the value
		return none, c.Job.Err()
	}
}

// Stop cancels a task that has not started, and reports whether it did.
func (j *Job) Stop() bool {
	if j.Origin.Kind == Submitted {
		j.ExpireIfDue()
	}
	return j.Origin.Home.Pool.Stop(j)
}

// Cancel cancels a task whether or not it has started, and reports false if it has ended.
func (j *Job) Cancel() bool {
	if j.Origin.Kind != Series {
		for !j.Phase().Final() { // a task that is retried goes back and forth
			if j.Stop() || j.Abandon(Outcome{Phase: Canceled}) {
				return true
			}
		}
		return false
	}
	return j.cancelWith(func() bool {
		for !j.Phase().Final() { // a series goes back and forth, and Stop may only end it after this run
			stopped := j.Stop()
			if j.End(Running, Outcome{Phase: Canceled}) || stopped && j.Phase().Final() {
				return true
			}
		}
		return false
	})
}

// Watched is for a caller who will wait for the job without Await. It makes sure that
// the end of the job's parent is noticed.
func (j *Job) Watched() {
	j.ExpireIfDue()
	if j.Phase() == Queued {
		j.Origin.Home.Pool.Awaited()
	}
}

// callbacks are the functions that OnDone has been given.
type callbacks struct {
	list    []func()
	release []func() // each lets the pool terminate
}

// OnDone calls a function once the job has ended, or now if it has.
func (j *Job) OnDone(callback func()) {
	j.Watched()
	pool := j.Origin.Home.Pool
	if j.Phase().Final() {
		pool.RunCallback(callback)
		return
	}
	release := pool.DelayTermination()
	x := j.needExtra()
	x.mu.Lock()
	if x.callbacks == nil {
		x.callbacks = new(callbacks)
	}
	x.callbacks.list = append(x.callbacks.list, callback)
	x.callbacks.release = append(x.callbacks.release, release)
	x.mu.Unlock()
	if j.Phase().Final() { // Notify may have been and gone
		j.startCallbacks()
	}
}

// startCallbacks gives the callbacks a goroutine of their own. The one that has
// ended the job may be a worker that holds its next task, or counts as idle.
func (j *Job) startCallbacks() {
	x := j.extra()
	x.mu.Lock()
	pending := x.callbacks
	x.callbacks = nil
	x.mu.Unlock()
	if pending != nil {
		rt.Go(func() { pending.run(j.Origin.Home.Pool) })
	}
}

// run calls the callbacks in order. If one calls runtime.Goexit, a new goroutine takes over.
func (c *callbacks) run(pool Pool) {
	defer func() {
		if len(c.list) > 0 {
			rt.Go(func() { c.run(pool) })
			return
		}
		for _, release := range c.release {
			release()
		}
	}()
	for len(c.list) > 0 {
		callback := c.list[0]
		c.list = c.list[1:]
		pool.RunCallback(callback)
	}
}

// Group is the pool's side of an executor.Group.
type Group[T any] interface {
	Go(task T) error
	TryGo(task T) error
	SetLimit(n int)
	Wait() error
}
