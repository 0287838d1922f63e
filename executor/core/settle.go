package core

import (
	"time"

	"github.com/poolgen/poolgen/internal/ctl"
	"github.com/poolgen/poolgen/internal/rt"
)

// The wake-up protocol.
//
// Every decision is made under the pool's lock, and every holder ends with
// settle, which wakes whoever the new state calls for. The lock-free paths
// decide nothing. They run on a lease, which settle gives out only while using
// it could not require a wake-up:
//
//   - Credits in the ring's tail let submitters claim that many slots. They are
//     granted when the pool is running, has that much room, and either has a
//     searching worker or has nobody left to wake or start.
//   - An open gate in the ring's head lets a busy worker take its next task. It
//     is open unless a worker is surplus, or a blocked submitter is waiting for
//     the room that the take would free.
//
// Such a lease lives in the word that its user must compare-and-swap, so ending it
// splits the users in two: those whose swap came first, whom the holder now sees
// in the cursor, and those whose swap fails, who come to the lock. Hence the
// one rule: end the lease, then look. Looking first would let a task slip in
// between the look and the sleep, and nobody would come for it.
//
// A queue that is not a ring has credits too, spent under the lock without
// settling. Two more leases are ended by taking the lock at all: a scheduled
// pool's intake (intake.go), and a ring's mailbox (rally.go).
//
// One worker and one submitter are woken at a time. A searcher that finds a task
// settles again and so wakes the next if more tasks wait. While it is on its
// way, submitters run on credit and pay for no wake-up; waking a worker per task
// is what makes other pools slow. Waking a submitter can queue its task
// (blocked.go), so that comes before waking a worker. A submitter that blocks
// wakes a worker even if one is searching: that one may be behind every busy
// goroutine of the process, while the new one gets the submitter's processor.
//
// The design that loses has submitters publish and then check for sleepers. It
// needs a second protocol for shutdown, a third for the last worker's exit and
// a fourth for the bound. Here all of them are a revoke.

// wakeups is what settle leaves for after the lock, because it may enter the kernel.
type wakeups struct {
	worker, submitter *waiter
	start             func()
	survey, terminate bool
}

func (p *pool) lock() {
	p.mu.Lock()
	p.collect()
}

// unlock settles the pool and releases its lock. It may run hooks.
func (p *pool) unlock() { p.unlockAndNotify(nil) }

// notifier is a job that has ended under the lock.
type notifier interface{ notify() bool }

// unlockAndNotify notifies a job, if given, before any hook can wait for that.
func (p *pool) unlockAndNotify(ended notifier) {
	var next wakeups
	p.settle(&next)
	errands := p.errands
	if errands != nil {
		p.errands = nil
	}
	p.mu.Unlock()

	if next.survey {
		rt.Go(p.surveyAside)
	}
	if next.worker != nil {
		next.worker.parker.Unpark()
	}
	if next.start != nil {
		rt.Go(next.start)
	}
	if next.submitter != nil {
		next.submitter.parker.Unpark()
	}
	if ended != nil {
		ended.notify()
	}
	if errands != nil {
		p.runErrands(errands)
	}
	if next.terminate {
		p.terminate()
	}
}

// unlockAfterRemoval is unlock for a holder that has only taken a task out of a
// queue that is not a ring. It does not settle unless somebody could be waiting for that.
func (p *pool) unlockAfterRemoval(ended notifier) {
	if p.ring != nil || p.blockedCount > 0 || p.busy == 0 && (p.drained != nil || !p.running()) || p.mayRetire() {
		p.unlockAndNotify(ended)
		return
	}
	p.mu.Unlock()
	if ended != nil {
		ended.notify()
	}
}

func (p *pool) settle(next *wakeups) {
	p.collect()
	if p.mayRetire() {
		p.retireIdle()
	}
	starved := p.blockedCount > 0 && !p.admitting && !p.wakeSubmitter(next)
	if p.wantsSearcher() || p.blocking && !p.idle.empty() {
		p.revoke()
		p.wakeWorker(next)
	}
	p.blocking = false
	if p.ring != nil {
		p.ring.setGate(starved || p.workers() > p.most)
		if p.ring.spent() && !p.wantsSearcher() {
			p.ring.grant(p.lease())
		}
		if p.ring.size > keptRing {
			p.planTrim()
		}
	} else if p.credits, p.creditFrom = p.lease(), 0; p.wantsSearcher() {
		p.creditFrom = p.alarmAt // only a timer that the alarm will find
	}
	next.survey = p.surveys.owed.Load() && p.planSurvey()
	if p.drained != nil && p.quiet() {
		close(p.drained)
		p.drained = nil
	}
	next.terminate = !p.running() && p.tryTerminate()
}

func (p *pool) mayRetire() bool {
	return !p.idle.empty() && (p.timed || !p.running() || p.workers() > p.most)
}

// wantsSearcher reports whether a new task would need a worker woken or started.
func (p *pool) wantsSearcher() bool {
	return p.searching == 0 && (!p.idle.empty() || p.lazy && p.workers() < p.most)
}

// wakeWorker finds a searcher if a task is ready, or sets the alarm for the next timer.
func (p *pool) wakeWorker(next *wakeups) {
	if p.backlog() == 0 {
		return
	}
	if p.timers != nil {
		if due := p.timers.NextDue(); due > p.clock.last {
			p.ringAt(due)
			return
		}
	}
	if p.idle.empty() {
		if !p.hasWorkToSpare() {
			return
		}
		p.ctl.AddWorker()
		var w *waiter
		w, next.start = p.typed.newWorker()
		p.started(w, searching)
		return
	}
	next.worker = p.idle.remove(p.idle.last) // the warmest, so that the cold ones expire
	p.become(next.worker, searching)
}

// lease counts the tasks that place would simply queue.
func (p *pool) lease() int {
	switch workers := p.workers(); {
	case !p.running() || p.settings.Timings || workers < max(p.core, 1):
		return 0
	case p.timers != nil:
		return p.timerRoom()
	case p.startsBeforeQueueing() && workers < p.most:
		return p.vacancies() - p.queued()
	default:
		return p.room()
	}
}

// retireIdle dismisses, coldest first, the idle workers that are surplus,
// expired or shut down.
func (p *pool) retireIdle() {
	for !p.idle.empty() {
		coldest, word := p.idle.first, p.ctl.Load()
		workers := word.Workers()
		if workers <= p.most && word.State() == ctl.Running {
			if workers <= p.floor() {
				return
			}
			if expiry := coldest.idleSince.add(p.settings.KeepAlive); expiry > p.clock.last {
				p.ringAt(expiry)
				return
			}
		}
		p.revoke()
		if workers <= p.most && p.backlog() >= workers-p.busy-p.spawning {
			return // a queued task is counting on this worker
		}
		p.retire(p.idle.remove(coldest))
		coldest.parker.Unpark()
	}
}

// trimDelay is how long a ring may stay larger than its backlog needs.
const trimDelay = time.Second

// planTrim sets the alarm for a large ring, unless its head has not moved since the last try.
func (p *pool) planTrim() {
	if p.trimAt == Never && p.ring.Head().position() != p.trimmedHead {
		p.trimAt = p.clock.refresh().add(trimDelay)
	}
	p.ringAt(p.trimAt)
}

// ringAt makes sure that the pool settles again no later than t. One alarm
// serves keep-alive, trimming, surveys and timers; ringing early is harmless.
func (p *pool) ringAt(t Instant) {
	if t < p.alarmAt {
		p.setAlarm(t)
	}
}

func (p *pool) setAlarm(t Instant) {
	p.alarmAt = t
	delay := time.Duration(t - p.clock.read())
	if p.alarm == nil {
		p.alarm = rt.NewAlarm(delay, p.onAlarm)
	} else {
		p.alarm.Reset(delay)
	}
}

func (p *pool) onAlarm() {
	p.lock()
	if p.alarmAt = Never; !p.surveys.owed.Load() { // somebody else has surveyed
		p.surveys.at = Never
	}
	if p.clock.refresh() >= p.trimAt {
		if p.queued() < p.ring.size/8 {
			p.typed.sweep()
		}
		p.trimAt, p.trimmedHead = Never, p.ring.Head().position()
	}
	p.unlock()
}

// later has the next unlock run errand, and holds off termination until it has.
func (p *pool) later(errand func()) {
	p.holds++
	p.errands = append(p.errands, errand)
}

// runErrands defers the rest of its work, since a hook may call runtime.Goexit.
func (p *pool) runErrands(errands []func()) {
	begun := 0
	defer func() {
		p.lock()
		p.holds -= begun
		if begun < len(errands) {
			p.errands = errands[begun:]
		}
		p.unlock()
	}()
	for _, errand := range errands {
		begun++
		errand()
	}
}
