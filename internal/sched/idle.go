package sched

import (
	"time"

	"github.com/poolgen/poolgen/internal/ctl"
	"github.com/poolgen/poolgen/internal/rt"
	"github.com/poolgen/poolgen/internal/sizes"
)

// The idle policy.
//
// A worker that finds no task sleeps, unless tasks are flooding in. In a flood, a worker
// that slept would make its submitters pay for a wake-up every few tasks, and one that
// followed them closely would pull each cache line from under them. So a worker that has
// just run a streak of tasks lingers: it leaves the queue alone for a moment, and comes
// back to a batch. If that batch is too small to be a streak, it sleeps the next time.
const (
	// A round is about 5 µs, which is what a sleep and a wake-up would take.
	cyclesPerRound = 16000
	// A small queue gets a shorter round, or it would fill and stall its submitters.
	// This is about what a submitter needs to add a task.
	cyclesPerTask = 16
	// Rounds go on while each brings a streak, up to this many, or about 40 µs.
	mostRounds = 8
	// Somebody who waits for results loses as much from a late start as the pool gains from a batch.
	roundsForWaiters = 2
	// A worker that joins in a flood slows the others for about a round, so it stays away for several.
	roundsAside = 8
	// Fewer tasks than this are gone within a round, and a worker that stayed away would only keep a processor from others.
	leastToStepAside = 128
	// By this many tasks, the cost of coming back is spread thinly enough.
	fullBatch = 512
)

// AwaitTask is for a searching worker that may not take a task, or has found none. It may linger, and then reports
// true with the lock held, for another look. Otherwise it makes the worker idle and releases the lock, and the
// worker must Sleep. Its place goes on offer if tasks seem to come one at a time: if its last task has woken a caller,
// or was the only one since it last slept and no submitter has blocked lately.
func (s *Scheduler) AwaitTask(w *Worker, wokeCaller bool) (lookAgain, isOffered bool) {
	streak := w.Streak
	w.Streak = 0
	// Tasks with waiters come from goroutines that need the processors too, so only one worker may spin for those.
	crowded := w.HadWaiters && s.lookingForTasks() > 1
	if streak >= sizes.Streak && !crowded && s.Accepts() && s.MayTake() && rt.Multicore() {
		s.linger(w)
		return true, false
	}
	wasAlone := streak == 1 && !w.HadWaiters && s.blocked.lately == 0
	isOffered = (wokeCaller || wasAlone) && s.mayHandOver() && s.mayOffer()
	s.hadWaiters, w.HadWaiters = w.HadWaiters || s.blocked.lately > 0, false
	s.blocked.lately = max(s.blocked.lately-1, 0)
	if isOffered {
		s.offer(w)
	} else {
		s.goIdle(w)
	}
	s.Unlock() // which looks at the queue again, and may wake or retire this very worker
	return false, isOffered
}

// Sleep waits until the worker has been given a task, sent to look for one, or retired. It needs no lock.
func (w *Worker) Sleep() { w.parker.Wait() }

// Wake is for the borrower who has given the worker a task. It needs no lock.
func (w *Worker) Wake() { w.parker.Unpark() }

func (s *Scheduler) linger(w *Worker) {
	room := s.limits.Capacity + s.Vacancies()
	cycles := min(room, cyclesPerRound/cyclesPerTask) * cyclesPerTask
	ready := 0
	rounds := mostRounds
	if w.HadWaiters {
		rounds = roundsForWaiters
	}
	for range rounds {
		s.Unlock()
		if w.HadWaiters {
			w.HadWaiters = false
			s.Yield()
		}
		rt.Spin(cycles)
		s.Lock()
		before := ready
		ready = s.queue.Backlog().Ready // only a hint, so the lease can stay out
		if ready-before < sizes.Streak || ready >= min(fullBatch, room/2) {
			return
		}
	}
}

// StepAside is for a searching worker whose rivals get through the tasks faster without it. It releases
// the lock for a few rounds, and offers its processor, which their submitter may well be waiting for.
func (s *Scheduler) StepAside() {
	if s.queue.Backlog().Ready < leastToStepAside {
		return
	}
	s.Unlock()
	for range roundsAside {
		rt.Spin(cyclesPerRound)
		s.Yield()
	}
	s.Lock()
}

// Yield offers the caller's processor, and needs no lock. It is chiefly for a worker that may have woken somebody
// and will now spin. Go runs a goroutine that it has woken on the waker's processor, once that is free, and other
// processors leave it alone for some tens of microseconds. Yielding lets it run here at once, and moves the worker to
// a free processor. If there is none, tasks wait for the caller's turn, so after a slow yield the
// pool does without for a hundred times as long.
func (s *Scheduler) Yield() {
	const slow, restFactor = 500 * time.Microsecond, 100 // the kernel wakes a thread in a tenth of that
	start := s.clock.Read()
	if start < Instant(s.yieldFrom.Load()) {
		return
	}
	rt.Yield()
	took := time.Duration(s.clock.Read() - start)
	if took > slow {
		s.yieldFrom.Store(int64(start.Add(restFactor * min(took, time.Second))))
	}
}

func (s *Scheduler) goIdle(w *Worker) {
	s.setState(w, idle)
	w.Streak, w.HadWaiters = 0, false
	if s.mayExpire() {
		w.idleSince = s.clock.Refresh()
	}
	s.idle.PushBack(w, &w.idleLinks)
}

// needsWaking reports whether a new ready task would need a worker woken or started.
func (s *Scheduler) needsWaking() bool {
	if s.inState[woken] == 0 {
		return s.inState[searching] == 0 && (s.idle.Len() > 0 || s.count() < s.mostOnDemand())
	}
	// Go keeps the goroutine that was woken last for the waker's own processor, which a submitter that
	// waits for nothing does not give up. Waking a second frees the first for any other.
	return !s.hadWaiters && s.inState[woken]+s.inState[searching]+s.inState[busy] == 1 && s.idle.Len() > 0
}

// lookingForTasks counts the workers that are sure to look at the queue, and then to settle.
func (s *Scheduler) lookingForTasks() int { return s.inState[woken] + s.inState[searching] }

// mostOnDemand is the count up to which settle starts workers for ready tasks. Otherwise only a submit
// starts one, which would not do for the many retries that one failed batch can become.
func (s *Scheduler) mostOnDemand() int {
	switch {
	case s.startsOnDemand():
		return s.limits.Max
	case s.limits.Retries && s.limits.Spawn == nil:
		return s.limits.Core
	default:
		return 0
	}
}

// wakeWorker sends a worker to look if a task is ready, or else sets the alarm for the next.
//
// It is also called when a submitter blocks, even if a worker is searching. That worker
// may be behind every busy goroutine of the process, while this one gets the submitter's processor.
func (s *Scheduler) wakeWorker() {
	b := s.Backlog()
	if b.Len == 0 || !s.MayTake() {
		return
	}
	if b.Ready == 0 && b.Next > s.clock.last {
		s.clock.AlarmBy(b.Next)
		return
	}
	if s.inState[woken] >= max(b.Ready, 1) && !s.blocked.arriving {
		return
	}
	if s.idle.Len() == 0 && s.limits.SlowStart {
		for s.inState[starting] < max(b.Ready, 1) && s.count() < s.mostOnDemand() { // none of them can start the next in good time
			s.launch(s.newWorker())
		}
		return
	}
	w := s.idle.Last() // the one that ran last, so that the others can expire
	if w != nil {
		s.idle.Remove(&w.idleLinks)
		s.setState(w, woken)
		s.wakeLater(w)
		return
	}
	s.launch(s.newWorker())
}

// floor is the count of workers that keep-alive does not go below.
func (s *Scheduler) floor() int {
	if s.limits.CoreTimeout {
		return 0
	}
	return s.limits.Core
}

func (s *Scheduler) mayExpire() bool { return s.floor() < s.limits.Max }

func (s *Scheduler) mayRetire() bool {
	return s.idle.Len() > 0 && (s.count() > s.floor() || !s.Accepts())
}

// retireIdle dismisses the idle workers that are surplus, expired or shut down, the longest idle first.
func (s *Scheduler) retireIdle() {
	for s.mayRetire() {
		w := s.idle.First()
		wanted := s.count() <= s.limits.Max && s.State() < ctl.Stop
		expiry := w.idleSince.Add(s.limits.KeepAlive)
		if wanted && s.Accepts() && expiry > s.clock.last {
			s.clock.AlarmBy(expiry)
			return
		}
		queued := s.Backlog().Len
		if wanted && queued >= s.count()-s.inState[busy]-s.inState[starting] {
			return // a queued task is counting on this worker
		}
		s.idle.Remove(&w.idleLinks)
		s.retire(w)
		if w.launched {
			s.wakeLater(w)
		}
	}
}
