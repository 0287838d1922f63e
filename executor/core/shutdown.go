package core

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/ctl"
	"github.com/poolgen/poolgen/internal/rt"
	"github.com/poolgen/poolgen/internal/sizes"
	"github.com/poolgen/poolgen/internal/taskctx"
)

var errCanceledByShutdown = fmt.Errorf("%w: %w", executor.ErrCanceled, executor.ErrShutdown)

// closing is what a pool that is shut down does with the tasks that it will not run.
type closing[T any] struct {
	unwanted func(*queue.Entry[T]) bool // nil if it will run them all

	drains     int           // calls of Drain in progress
	until      queue.Instant // their earliest deadline
	handedBack [][]T         // what they have yet to collect, in pieces so that no append takes long
	oneShots   int           // how many of those are not series

	hasWarned bool // Close has said what it is waiting for
}

// Shutdown refuses new tasks and lets the queued ones run.
func (x *Executor[T, R]) Shutdown() {
	x.sched.Lock()
	if x.sched.State() == ctl.Running {
		x.beginShutdown()
	}
	x.sched.Unlock()
}

func (x *Executor[T, R]) beginShutdown() {
	first := x.sched.Shutdown()
	if x.sched.State() == ctl.Shutdown {
		x.closeQueue() // before the hook, which may wait for a timer that this ends
	}
	hook := x.config.Load().OnShutdown
	if first && hook != nil {
		x.sched.Later(func() { x.runHook(x.ctx, "OnShutdown", hook) })
	}
}

// closeQueue tells the queue the terms of the shutdown, and has the next Unlock drop what they rule out.
func (x *Executor[T, R]) closeQueue() {
	config := x.config.Load()
	unwanted, anyQueued := x.queue.Close(queue.Closing{
		Until: x.closing.until, KeepDelayed: config.RunDelayedAfterShutdown, KeepSeries: config.ContinuePeriodicAfterShutdown,
	})
	x.closing.unwanted = unwanted
	if anyQueued {
		x.sched.Later(func() { x.takeOut(x.find(unwanted), x.dropUnwanted) })
	}
}

// dropUnwanted ends the entry in scratch. It is handed back if a Drain is there to take it,
// and canceled otherwise.
func (x *Executor[T, R]) dropUnwanted() *cell.Job {
	c := &x.closing
	if c.drains == 0 {
		return x.endUnrun(&x.sched.Counts.Canceled, errCanceledByShutdown)
	}
	if len(c.handedBack) == 0 || len(c.handedBack[len(c.handedBack)-1]) == sizes.BulkStep {
		c.handedBack = append(c.handedBack, nil)
	}
	piece := &c.handedBack[len(c.handedBack)-1]
	*piece = append(*piece, x.scratch.Task)
	if !isSeries(x.scratch.Job) {
		c.oneShots++
	}
	return x.endUnrun(&x.sched.Counts.Returned, executor.ErrShutdown)
}

// dropIfUnwanted is for an entry that has just been queued again.
func (x *Executor[T, R]) dropIfUnwanted(e *queue.Entry[T]) {
	if x.closing.unwanted != nil && x.closing.unwanted(e) && x.queue.Unlink(e.Job, &x.scratch) {
		x.sched.Notify(x.dropUnwanted())
	}
}

// pop takes a worker's next task. One that the shutdown has ruled out, but not yet reached, is dropped.
func (x *Executor[T, R]) pop(into *queue.Entry[T]) bool {
	if !x.queue.Pop(into) {
		return false
	}
	if x.closing.unwanted == nil || !x.closing.unwanted(into) {
		return true
	}
	x.scratch, *into = *into, queue.Entry[T]{}
	x.sched.Notify(x.dropUnwanted())
	return false
}

// ShutdownNow also cancels running tasks' contexts, and hands back the queued tasks.
func (x *Executor[T, R]) ShutdownNow() []T {
	unrun, _, _ := x.stop()
	return unrun
}

func (x *Executor[T, R]) stop() (unrun []T, oneShots, running int) {
	s := &x.sched
	s.LockAfterExpiry()
	s.Stop()
	x.closing.unwanted, _ = x.queue.Close(queue.Closing{Now: true})
	bodies, running, queued := s.Bodies(), s.Running(), s.Backlog().Len
	s.HoldTermination()
	s.Unlock()

	for _, body := range bodies {
		body.Interrupt()
	}
	x.home.Stopper.Stop(executor.ErrShutdown)
	unrun, oneShots = x.emptyQueue(queued)

	s.Lock()
	s.ReleaseTermination()
	s.Unlock()
	return unrun, oneShots, running
}

// Drain shuts the pool down, waits until ctx ends, and then stops it.
func (x *Executor[T, R]) Drain(ctx context.Context) ([]T, error) {
	if ctx == nil {
		return nil, cell.ErrNilContext
	}
	s, c := &x.sched, &x.closing
	until := queue.Never
	deadline, hasDeadline := ctx.Deadline()
	if hasDeadline {
		until = x.Clock().Read().Add(time.Until(deadline))
	}
	s.Lock()
	c.drains++
	c.until = min(c.until, until)
	x.beginShutdown()
	s.Unlock()

	var cutShort []T
	var oneShots, running int
	expired := x.AwaitTermination(ctx) != nil
	if expired {
		cutShort, oneShots, running = x.stop()
	}

	s.Lock()
	pieces := c.handedBack
	oneShots += c.oneShots
	c.drains, c.handedBack, c.oneShots = c.drains-1, nil, 0
	s.Unlock()
	unrun := cutShort
	if pieces != nil {
		unrun = slices.Concat(append([][]T{cutShort}, pieces...)...)
	}

	switch {
	case oneShots == 0 && running == 0:
		return unrun, nil
	case expired:
		return unrun, fmt.Errorf("executor: drain cut short with %d unrun and %d still running: %w", len(unrun), running, taskctx.Ended(ctx))
	case hasDeadline && x.config.Load().RunDelayedAfterShutdown:
		return unrun, fmt.Errorf("executor: drain handed back %d timers that are due after its deadline: %w", oneShots, context.DeadlineExceeded)
	default:
		return unrun, fmt.Errorf("executor: drain handed back %d timers that were not due: %w", oneShots, executor.ErrShutdown)
	}
}

// closePatience is how long Close waits for timers before it says so. A wait that is
// longer than this looks like a hang to somebody who is watching a program exit.
const closePatience = time.Second

// Close shuts the pool down and waits for it to terminate.
func (x *Executor[T, R]) Close() error {
	x.Shutdown()
	for waited := false; x.traits.Timed && !x.warnOfTimers(waited); waited = true {
		if awaitFor(x.sched.Terminated(), closePatience) {
			break
		}
	}
	return x.AwaitTermination(context.Background())
}

// warnOfTimers logs, once, that Close is waiting for tasks that are not due. It reports whether that has been logged.
func (x *Executor[T, R]) warnOfTimers(waited bool) bool {
	s := &x.sched
	s.Lock()
	backlog := s.Backlog()
	wait := time.Duration(backlog.Next - x.Clock().Refresh())
	before := x.closing.hasWarned
	warns := !before && backlog.Len > backlog.Ready && (wait > closePatience || waited && wait > 0)
	x.closing.hasWarned = before || warns
	s.Unlock()
	if warns {
		slog.Warn("Close is waiting for timers that are not yet due; to hand them back instead, call Drain or ShutdownNow",
			"pool", x.name, "timers", backlog.Len-backlog.Ready)
	}
	return before || warns
}

// awaitFor waits at most d for a channel to be closed, and reports whether it was.
func awaitFor(event <-chan struct{}, d time.Duration) bool {
	if rt.Closed(event) {
		return true
	}
	over := make(chan struct{})
	alarm := rt.NewAlarm(d, func() { close(over) })
	defer alarm.Stop()
	return rt.Await(event, over)
}

// AwaitTermination waits until the pool has terminated or ctx ends.
func (x *Executor[T, R]) AwaitTermination(ctx context.Context) error {
	if ctx == nil {
		return cell.ErrNilContext
	}
	if rt.Await(x.sched.Terminated(), ctx.Done()) || x.sched.State() == ctl.Terminated {
		return nil
	}
	return ctx.Err()
}

// WaitIdle waits for a moment at which nothing is queued or running.
func (x *Executor[T, R]) WaitIdle(ctx context.Context) error {
	if ctx == nil {
		return cell.ErrNilContext
	}
	x.sched.Lock()
	quiet := x.sched.WhenQuiet()
	x.sched.Unlock()
	if rt.Await(quiet, ctx.Done()) {
		return nil
	}
	return ctx.Err()
}
