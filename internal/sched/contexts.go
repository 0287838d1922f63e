package sched

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/ctl"
	"github.com/poolgen/poolgen/internal/ctxwatch"
)

// A queued task ends when its context does, but the watcher finds that out only when it
// is flushed. This file says when that is:
//
//   - before anybody counts the queued tasks or acts on their number, which is what
//     LockAfterExpiry is for;
//   - when somebody sleeps who would be woken by the end of a queued task;
//   - after flushDelay, so that the task is let go of even if nobody looks.

// flushDelay is the 0.1 s that the manual promises. Few tasks of a healthy pool wait so long.
const flushDelay = 100 * time.Millisecond

type contexts struct {
	watcher  ctxwatch.Watcher
	flushAt  Instant
	flushing bool // a goroutine is flushing, and will settle after
	awaited  bool // somebody may be asleep on the future of a noted job
}

// Watch has a job that has been admitted end with its parent. The lock must not be held.
func (s *Scheduler) Watch(job *cell.Job) {
	if job.Parent != context.Background() && s.contexts.watcher.Note(job) {
		s.Lock()
		s.contexts.flushAt = Never
		s.Unlock()
	}
}

// WatchNow is Watch for a job that has gone back to the queue. Whoever waits for it has done all that
// it means to do about its parent, so that must be watched at once.
func (s *Scheduler) WatchNow(job *cell.Job) { s.contexts.watcher.Watch(job) }

// Unwatch lets go of a job that ends without any worker, and so perhaps in a pool that is idle.
// The lock must not be held.
func (s *Scheduler) Unwatch(job *cell.Job) { s.contexts.watcher.Forget(job) }

// LockAfterExpiry is Lock for a caller who will count the queued tasks, or act on their
// number. It first ends those whose contexts have ended.
func (s *Scheduler) LockAfterExpiry() {
	s.contexts.watcher.Flush()
	s.Lock()
}

// Awaited is for a caller who is about to sleep until a queued job ends. The lock must not be held.
func (s *Scheduler) Awaited() {
	if s.contexts.watcher.Pending() {
		s.Lock()
		s.contexts.awaited = true
		s.Unlock()
	}
}

// planFlush is the part of settle for a pool with a flush pending.
func (s *Scheduler) planFlush() {
	c := &s.contexts
	// A searching worker will settle again, and may well have taken the tasks by then.
	settled := s.lookingForTasks() == 0
	if settled && s.inState[busy] == 0 && s.queue.Backlog().Len == 0 {
		c.watcher.Prune()
	}
	if c.flushing || s.State() >= ctl.Tidying {
		return
	}
	if c.flushAt == Never {
		c.flushAt = s.clock.Read().Add(flushDelay)
	}
	due := c.flushAt <= s.clock.last
	if settled && (c.awaited || s.blocked.count()+s.blocked.forTurns > 0 || s.Running() == 0 && s.whenQuiet != nil) {
		// A worker that has been handed a task will start it at once, unless its Spawn is slow.
		due = due || s.queue.Backlog().Len > 0 || s.limits.Spawn != nil
		c.awaited = false
	}
	if !due {
		s.clock.AlarmBy(c.flushAt)
		return
	}
	c.flushing, s.owed.flush = true, true
	s.terminationHolds++
}

// flushAside runs on a goroutine of its own, since whoever was settling has other things to do.
func (s *Scheduler) flushAside() {
	s.LockAfterExpiry()
	s.terminationHolds--
	s.contexts.flushing, s.contexts.flushAt = false, Never
	s.Unlock()
}
