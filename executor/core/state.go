package core

import (
	"context"
	"fmt"
	"time"

	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/guard"
)

// WorkerState is what one worker of a pool with state has made for itself.
type WorkerState[T, R any] struct {
	Run   func(*Worker[T, R])         // Parts.RunWorker, with this state
	Close func(context.Context) error // nil if the state has no such method
}

// The pause after a failure to make a state doubles from the first of these to the second. The first is about
// what a server needs to restart a listener, and the second is how late a recovery may be noticed.
const firstStatePause, longestStatePause = 100 * time.Millisecond, time.Second

// stateTries is how many failures in a row mean that no worker is coming, so that the queued tasks must fail.
const stateTries = 3

// states is a pool's count of its workers' states, under the scheduler's lock. The pause is the
// pool's and not a worker's, or a pool of many would try many times as often as one of few.
type states struct {
	open, opening int
	failures      int // since the last success; tries that overlap count once
	pause         time.Duration
	nextTry       queue.Instant
}

// openState makes the worker's state, or reports false if the worker has been retired first.
func (w *Worker[T, R]) openState() bool {
	w.ResetLabels()
	for w.state == nil {
		began, wanted := w.awaitNextTry()
		if !wanted {
			return false
		}
		w.tryOpen(began)
	}
	return true
}

// awaitNextTry waits out the pause after a failure. Meanwhile a worker stays only for queued tasks,
// so that an idle pool does not try for ever.
func (w *Worker[T, R]) awaitNextTry() (now queue.Instant, wanted bool) {
	x := w.x
	s := &x.sched
	for {
		s.Lock()
		now = x.Clock().Refresh()
		pause := time.Duration(x.states.nextTry - now)
		if (x.states.failures > 0 || !s.Accepts()) && s.RetireIfUnneeded(&w.record) {
			s.Unlock()
			return now, false
		}
		if pause <= 0 {
			x.states.opening++
			s.Unlock()
			return now, true
		}
		quiet := s.WhenQuiet()
		s.Unlock()
		awaitFor(quiet, pause)
	}
}

// tryOpen defers its last step, since the user's function may call runtime.Goexit.
func (w *Worker[T, R]) tryOpen(began queue.Instant) {
	x := w.x
	var state WorkerState[T, R]
	var err error
	defer func() {
		if err != nil {
			x.log(x.ctx, "making a worker's state failed", err)
			x.noteFailedState(began, err)
			return
		}
		w.state = &state
		x.sched.Lock()
		x.states = states{open: x.states.open + 1, opening: x.states.opening - 1}
		x.sched.HoldTermination()
		x.sched.Unlock()
	}()
	guard.Call(func() { state, err = x.parts.OpenState(x.ctx) }, func(failure error) { err = failure })
}

func (x *Executor[T, R]) noteFailedState(began queue.Instant, err error) {
	s, all := &x.sched, &x.states
	s.LockAfterExpiry()
	all.opening--
	if began >= all.nextTry {
		all.failures++
		all.pause = min(max(2*all.pause, firstStatePause), longestStatePause)
		all.nextTry = x.Clock().Refresh().Add(all.pause)
	}
	hopeless := func() bool { return all.failures >= stateTries && all.open+all.opening == 0 }
	if hopeless() {
		s.Later(func() { x.failQueued(fmt.Errorf("executor: making a worker's state: %w", err), hopeless) })
	}
	s.Unlock()
}

// closeState closes the state of a worker that has been retired, or whose task has panicked and may have left it broken.
func (w *Worker[T, R]) closeState() {
	x, state := w.x, w.state
	s := &x.sched
	w.state = nil
	defer func() { // a hook or Close may call runtime.Goexit
		s.Lock()
		s.ReleaseTermination()
		s.Unlock()
	}()
	if state.Close != nil {
		ctx := context.WithoutCancel(x.ctx)
		failed := func(err error) {
			if err != nil {
				x.log(ctx, "closing a worker's state failed", err)
			}
		}
		defer guard.Call(func() { failed(state.Close(ctx)) }, failed)
	}
	s.Lock()
	x.states.open--
	if w.record.Busy() {
		w.conclude()
	}
	if !w.record.Retired() {
		s.Restart(&w.record)
	}
	s.Unlock()
}
