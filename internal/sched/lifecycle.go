package sched

import "github.com/poolgen/poolgen/internal/ctl"

// Shutdown refuses tasks from this instant, and ends a pause. It reports whether the pool was running.
func (s *Scheduler) Shutdown() bool {
	s.SetPaused(false)
	s.blocked.endTurns()
	return s.ctl.Advance(ctl.Shutdown)
}

// Stop also keeps every worker from starting another task. The caller must empty the queue.
func (s *Scheduler) Stop() {
	s.SetPaused(false)
	s.blocked.endTurns()
	s.ctl.Advance(ctl.Stop)
}

// SetPaused keeps tasks from starting, or lets them start again. A pool that is shut down cannot be paused.
func (s *Scheduler) SetPaused(paused bool) {
	s.revokeAll()
	switch {
	case paused && !s.paused() && s.Accepts():
		s.resumed = make(chan struct{})
	case !paused && s.paused():
		close(s.resumed)
		s.resumed = nil
	}
}

func (s *Scheduler) paused() bool { return s.resumed != nil }

// Resumed returns a channel that is closed when the pause ends, or nil if the pool is not paused.
func (s *Scheduler) Resumed() <-chan struct{} { return s.resumed }

// HoldTermination keeps the pool from terminating until ReleaseTermination.
func (s *Scheduler) HoldTermination() { s.terminationHolds++ }

// ReleaseTermination undoes HoldTermination.
func (s *Scheduler) ReleaseTermination() { s.terminationHolds-- }

// Terminated returns a channel that is closed when the pool has terminated. It needs no lock.
func (s *Scheduler) Terminated() <-chan struct{} { return s.terminated }

// WhenQuiet returns a channel that is closed at the next moment, from the next Unlock
// on, at which no task is queued or running.
func (s *Scheduler) WhenQuiet() <-chan struct{} {
	s.RevokeSubmits()
	if s.whenQuiet == nil {
		s.whenQuiet = make(chan struct{})
	}
	return s.whenQuiet
}

// A worker that is skipping a task may have yet to publish the outcome of the one before.
func (s *Scheduler) quiet() bool { return s.Running()+s.skipping == 0 && s.Backlog().Len == 0 }

// tryTerminate reports whether it has moved the pool to Tidying. The caller then owes a terminate.
func (s *Scheduler) tryTerminate() bool {
	if s.terminationHolds > 0 || !s.quiet() || !s.ctl.Advance(ctl.Tidying) {
		return false
	}
	s.clock.alarm.stop()
	return true
}

// terminate defers its last step, since the hook may call runtime.Goexit.
func (s *Scheduler) terminate() {
	defer func() {
		s.Lock()
		s.ctl.Advance(ctl.Terminated)
		close(s.terminated)
		s.Unlock()
	}()
	s.host.Terminating()
}
