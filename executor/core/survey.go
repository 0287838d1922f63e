package core

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/ctl"
)

// A queued job ends when its parent does. Watching a context costs more than a
// short task, and most jobs leave the queue before anybody could tell whether
// they were watched. So a submit only notes its job, and a survey expires or
// watches the noted jobs when it comes to matter:
//
//   - before the pool counts its tasks, drops them, or acts on how many there are;
//   - when somebody sleeps who would be woken by a job's end;
//   - after surveyDelay, so that the task is let go of even if nobody looks.
//
// A survey calls the methods of users' contexts, so it holds no lock.
const surveyDelay = 100 * time.Millisecond

// notes are the jobs admitted since the last survey, less some that have left the queue.
type notes[T, R any] struct {
	mu      sync.Mutex // taken after the pool's
	jobs    []*Job[T, R]
	pruneAt int
}

// surveyPlan is the pool's side of the notes.
type surveyPlan struct {
	// Written under the notes' lock: set by the first note, whose submitter then
	// settles or surveys, and cleared by a survey that has expired the jobs it found.
	owed atomic.Bool

	// Under the pool's lock.
	at      Instant
	sent    bool // a goroutine is surveying, and will settle after
	awaited bool // somebody may be asleep on a noted job's future
}

// note is for an admitted job. A submitter that finds many waiting surveys them,
// which bounds the work of any survey.
func (x *Executor[T, R]) note(job *Job[T, R]) {
	if job.parent == context.Background() {
		return
	}
	n, first := &x.notes, false
	n.mu.Lock()
	if len(n.jobs) >= n.pruneAt {
		n.prune()
	}
	if !job.left() { // under the lock, or a pool that has just gone idle could keep it
		n.jobs = append(n.jobs, job)
		if first = !x.surveys.owed.Load(); first {
			x.surveys.owed.Store(true)
		}
	}
	many := len(n.jobs) >= mostNotes
	n.mu.Unlock()
	if many {
		x.survey()
	} else if first {
		x.lock()
		x.unlock()
	}
}

func (n *notes[T, R]) prune() {
	n.jobs = slices.DeleteFunc(n.jobs, (*Job[T, R]).left)
	n.pruneAt = 2*len(n.jobs) + minSweep
}

func (x *Executor[T, R]) pruneNotes() {
	x.notes.mu.Lock()
	x.notes.prune()
	x.notes.mu.Unlock()
}

// planSurvey is the part of settle for a pool that owes one. It reports whether
// to start surveyAside now, since whoever is settling has other things to do.
func (p *pool) planSurvey() bool {
	plan := &p.surveys
	if p.quiet() {
		p.typed.pruneNotes()
	}
	if plan.sent || p.ctl.Load().State() >= ctl.Tidying {
		return false
	}
	if plan.at == Never {
		plan.at = p.clock.read().add(surveyDelay)
	}
	due := plan.at <= p.clock.last
	// A searcher will settle again, and a worker that has a job will start it, unless its Spawn is slow.
	if p.searching == 0 {
		sleepers := plan.awaited || p.blockedCount > 0 || p.busy == 0 && p.drained != nil
		due, plan.awaited = due || sleepers && (p.backlog() > 0 || p.settings.Spawn != nil), false
	}
	if plan.sent = due; due {
		p.holds++
	} else {
		p.ringAt(plan.at)
	}
	return due
}

func (p *pool) surveyAside() {
	p.typed.survey()
	p.lock()
	p.holds--
	p.surveys.sent, p.surveys.at = false, Never
	p.unlock()
}

func (x *Executor[T, R]) survey() {
	if !x.surveys.owed.Load() {
		return
	}
	// The jobs stay noted for this, so that a rival does not go on while one holds room.
	n := &x.notes
	n.mu.Lock()
	n.prune()
	jobs := append(make([]*Job[T, R], 0, minSweep), n.jobs...)
	n.mu.Unlock()
	for _, job := range jobs {
		job.expireIfDue()
	}

	n.mu.Lock()
	jobs = append(jobs[:0], n.jobs...)
	n.jobs = slices.Delete(n.jobs, 0, len(jobs))
	x.surveys.owed.Store(false)
	n.mu.Unlock()
	for _, job := range jobs {
		x.watch(job)
	}
}

// Watch is for a caller who may sleep on the future's channel.
func (o *owner[T, R]) Watch(s *cell.State) {
	j := o.job(s)
	j.expireIfDue()
	if x := j.origin().x; x.surveys.owed.Load() && !j.left() {
		x.lock()
		x.surveys.awaited = true
		x.unlock()
	}
}

// Wait is Get's wait. One who has a case to spare in its select does its own watching.
func (o *owner[T, R]) Wait(s *cell.State, abort <-chan struct{}) bool {
	j := o.job(s)
	j.pollIfMailed()
	if j.expireIfDue(); !j.left() {
		switch ends := j.parent.Done(); {
		case ends == nil || ends == abort:
		case abort != nil:
			o.Watch(s)
		case !s.Wait(ends):
			j.expire()
		}
	}
	if s.Wait(abort) {
		return true
	}
	j.expireIfDue() // often the same context, and the caller may want the room next
	return false
}
