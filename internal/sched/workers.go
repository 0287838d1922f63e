package sched

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/poolgen/poolgen/internal/ctl"
	"github.com/poolgen/poolgen/internal/list"
	"github.com/poolgen/poolgen/internal/rt"
)

// Body is the typed side of a worker or a guest.
type Body interface {
	// Main is the worker's goroutine.
	Main()
	// Interrupt cancels the context of the task that it is running, if any. No lock is held.
	Interrupt()
}

// Worker is the scheduler's side of a worker or a guest.
type Worker struct {
	Body Body

	// Streak counts the tasks that the worker has run since it last waited. The worker adds to it.
	Streak int

	// HadWaiters is set by the worker if somebody may have been waiting for one of those tasks.
	HadWaiters bool

	loan loan

	state     workerState
	launched  bool       // it has a goroutine, or will have one after the next Unlock
	parker    *rt.Parker // nil until it has a goroutine
	idleSince Instant    // kept only if workers can expire
	nextOwed  *Worker
	idleLinks list.Link[Worker]
	allLinks  list.Link[Worker]
}

// workerState is described in the package's documentation.
type workerState uint8

const (
	idle workerState = iota
	starting
	woken
	searching
	busy
	offered  // see loans.go
	visiting // the state of a guest
	retired
)

// workers is the scheduler's count of its workers. The control word has their total.
type workers struct {
	all     list.List[Worker] // with the guests
	idle    list.List[Worker] // the longest idle first
	offered list.List[Worker]

	inState  [retired + 1]int
	batched  int // the tasks that busy workers hold besides their first
	skipping int // tasks that were canceled just after a worker took them
	spawning int // workers whose Spawn has not returned
	reserved int // those of them that a submitter has a task for
	largest  int

	hadWaiters bool // when a worker last went to sleep, submitters had been waiting for results or for room

	guests, acceptedGuests int

	growthPause growthPause

	// Stored by whoever has made a slow yield. It orders nothing.
	yieldFrom atomic.Int64
}

func (s *Scheduler) count() int { return s.ctl.Load().Workers() }

// active counts the tasks that workers hold.
func (s *Scheduler) active() int { return s.inState[busy] + s.batched - s.skipping }

// busy counts the workers that hold any.
func (s *Scheduler) busy() int { return min(s.active(), s.inState[busy]) }

// launch gives a new worker its goroutine after the next Unlock.
func (s *Scheduler) launch(w *Worker) {
	if s.limits.SlowStart {
		s.setState(w, starting)
	} else {
		s.setState(w, woken)
	}
	s.noteLargest()
	s.wakeLater(w)
}

func (s *Scheduler) setState(w *Worker, to workerState) {
	s.inState[w.state]--
	s.inState[to]++
	w.state = to
}

// newWorker counts a worker that has no goroutine yet.
func (s *Scheduler) newWorker() *Worker {
	s.RevokeSubmits()
	s.ctl.AddWorker()
	w := s.host.NewWorker()
	s.all.PushBack(w, &w.allLinks)
	s.inState[w.state]++
	return w
}

func (s *Scheduler) noteLargest() { s.largest = max(s.largest, s.count()-s.spawning) }

// wakeLater has the next Unlock wake the worker, or launch its goroutine.
func (s *Scheduler) wakeLater(w *Worker) {
	w.launched = true
	w.nextOwed, s.owed.workers = s.owed.workers, w
}

func (w *Worker) wake() {
	w.nextOwed = nil
	if w.parker != nil {
		w.parker.Unpark()
		return
	}
	w.parker = rt.NewParker()
	rt.Go(w.Body.Main)
}

func (s *Scheduler) retire(w *Worker) {
	s.RevokeSubmits()
	s.setState(w, retired)
	s.all.Remove(&w.allLinks)
	s.ctl.RemoveWorker()
}

// addWorker starts a worker in a pool that has not stopped. The worker does nothing
// until the next Unlock, so the caller can still hand it a task. A caller who means to
// do so reserves it, which keeps others from counting on it while a custom Spawn runs.
func (s *Scheduler) addWorker(reserve bool) (*Worker, error) {
	w := s.newWorker()
	if s.limits.Spawn != nil {
		return w, s.spawn(w, reserve)
	}
	s.launch(w)
	return w, nil
}

// spawn calls a custom Spawn, without the lock. If that calls runtime.Goexit, the
// worker is uncounted and the lock stays released.
func (s *Scheduler) spawn(w *Worker, reserve bool) (err error) {
	reserved := 0
	if reserve {
		reserved = 1
	}
	s.setState(w, starting)
	s.spawning++
	s.reserved += reserved
	w.parker = rt.NewParker()
	spawn, returned := s.limits.Spawn, false
	defer func() {
		if !returned {
			err = errGoexit
		}
		if err != nil {
			err = fmt.Errorf("executor: starting a worker: %w", err)
			s.LockAfterExpiry() // the queue may be failed
		} else {
			s.Lock()
		}
		s.RevokeSubmits()
		s.spawning--
		s.reserved -= reserved
		s.wakeLater(w)
		if err != nil {
			s.retire(w)
			if s.Unattended() {
				s.host.FailQueued(err)
			}
		}
		s.noteLargest()
		if !returned {
			s.Unlock()
		}
	}()
	s.Unlock()
	err = spawn(func() {
		w.parker.Wait() // until it is known whether Spawn has succeeded
		if w.state != retired {
			w.Body.Main()
		}
	})
	returned = true
	return err
}

var errGoexit = errors.New("runtime.Goexit called")

// Unattended reports whether tasks are queued and there is no worker.
func (s *Scheduler) Unattended() bool { return s.count() == 0 && s.Backlog().Len > 0 }

// addWorkersWhile starts workers while wanted says so, and returns how many.
func (s *Scheduler) addWorkersWhile(wanted func(started int) bool) (started int) {
	for wanted(started) {
		state := s.State()
		if state >= ctl.Stop || state == ctl.Shutdown && s.Backlog().Len == 0 {
			break
		}
		_, err := s.addWorker(false)
		if err != nil {
			break
		}
		started++
	}
	return started
}

// StartNeededWorkers starts the workers that the admission order allows for the tasks
// that are queued. It may release the lock meanwhile.
func (s *Scheduler) StartNeededWorkers() {
	s.addWorkersWhile(func(int) bool {
		return s.count() < s.mostForQueued() && (s.Backlog().Len > s.Vacancies() || s.Unattended())
	})
}

// mostForQueued is the count up to which StartNeededWorkers starts workers.
func (s *Scheduler) mostForQueued() int {
	if s.limits.Eager && !s.startsOnDemand() {
		return s.limits.Max
	}
	return max(s.limits.Core, 1)
}

// StartWorkersForRetries is for a worker whose batch has come back as several tasks. Settle cannot call a custom
// Spawn, and this worker is about to take a task that a slow one would hold up, so another goroutine calls it.
func (s *Scheduler) StartWorkersForRetries() {
	if s.limits.Spawn == nil || s.count() >= s.mostForQueued() {
		return
	}
	s.HoldTermination()
	s.Later(func() { rt.Go(s.startWorkersAside) })
}

func (s *Scheduler) startWorkersAside() {
	defer func() { // Spawn may call runtime.Goexit
		s.Lock()
		s.ReleaseTermination()
		s.Unlock()
	}()
	s.Lock()
	s.StartNeededWorkers()
	s.Unlock()
}

// GrowForBacklog starts workers, up to max, for the ready tasks that none is free to take, as
// if those had found the queue full. It may release the lock meanwhile.
func (s *Scheduler) GrowForBacklog() {
	s.addWorkersWhile(func(int) bool { return s.count() < s.limits.Max && s.Backlog().Ready > s.Vacancies() })
}

// Prestart starts up to n core workers, and returns how many. It may release the lock meanwhile.
func (s *Scheduler) Prestart(n int) int {
	return s.addWorkersWhile(func(started int) bool { return started < n && s.count() < s.limits.Core })
}

// Replace retires a searching worker whose goroutine is ending, and starts another.
// It may release the lock meanwhile.
func (s *Scheduler) Replace(w *Worker) {
	s.retire(w)
	s.addWorkersWhile(func(started int) bool { return started == 0 && s.count() < s.limits.Max })
}

// Busy reports whether the worker holds a task.
func (w *Worker) Busy() bool { return w.state == busy }

// Retired is for the worker itself, and needs no lock.
func (w *Worker) Retired() bool { return w.state == retired }

// MayTake reports whether a worker may start a task now.
func (s *Scheduler) MayTake() bool {
	word := s.ctl.Load()
	return !s.paused() && word.State() < ctl.Stop && word.Workers() <= s.limits.Max
}

// Took is for a searching worker that has taken a task from the queue.
func (s *Scheduler) Took(w *Worker) { s.setState(w, busy) }

// Release is for a worker that holds no task, or has done with one. It is then searching.
// It may release the lock meanwhile.
func (s *Scheduler) Release(w *Worker) {
	if s.owed.reports != nil {
		s.awaitReports(w)
	}
	s.setState(w, searching)
}

// Restart is Release for a worker that must prepare itself again before it takes a task.
func (s *Scheduler) Restart(w *Worker) { s.setState(w, starting) }

// RetireIfUnneeded retires a worker that is starting, unless queued tasks could use it, and reports whether it did.
func (s *Scheduler) RetireIfUnneeded(w *Worker) bool {
	needed := s.Backlog().Len > 0 && s.State() < ctl.Stop && s.count() <= s.limits.Max
	if !needed {
		s.retire(w)
	}
	return !needed
}

// AddBatched counts the tasks that a worker has taken besides its first or, if n is negative, has done with.
func (s *Scheduler) AddBatched(n int) { s.batched += n }

// Skipping is for whoever cancels a task that a worker has taken but not started.
// That worker calls Skipped when it finds out.
func (s *Scheduler) Skipping() { s.skipping++ }

// Skipped undoes Skipping.
func (s *Scheduler) Skipped() { s.skipping-- }

// AddGuest counts a goroutine that runs a task outside the workers' places. The task
// counts as active if the pool has accepted it. Termination waits for it either way.
func (s *Scheduler) AddGuest(guest *Worker, accepted bool) {
	guest.state = visiting
	s.all.PushBack(guest, &guest.allLinks)
	s.guests++
	if accepted {
		s.acceptedGuests++
	}
}

// RemoveGuest undoes AddGuest.
func (s *Scheduler) RemoveGuest(guest *Worker, accepted bool) {
	s.all.Remove(&guest.allLinks)
	s.guests--
	if accepted {
		s.acceptedGuests--
	}
}

// Running counts the tasks that are running, on workers and on guests.
func (s *Scheduler) Running() int { return s.active() + s.guests }

// Bodies returns those of the busy workers and of the guests.
func (s *Scheduler) Bodies() (bodies []Body) {
	for w := s.all.First(); w != nil; w = w.allLinks.Next() {
		if w.state == busy || w.state == visiting {
			bodies = append(bodies, w.Body)
		}
	}
	return bodies
}
