package sched

// Placement is where a task goes.
type Placement int

// The placements.
const (
	InQueue     Placement = iota
	OnNewWorker           // Request.Worker is waiting for it; see HandOver
	Full
	Closed   // the pool is shut down
	NoWorker // there is none and none could be started; see Request.SpawnErr
)

// Request is one submit on its way through Admit.
type Request struct {
	Delayed bool // the task is not ready, so a vacancy is of no use to it
	Waits   bool // if the pool is full, the submitter will wait for room
	Evicts  bool // if the pool is full, the submitter will drop a queued task

	Replaces  bool // the task will take the place of a queued one, so it needs no room
	OverLimit bool // the queue has a limit of its own that leaves the task no room

	Worker   *Worker
	SpawnErr error
	Unlocked bool // Admit has released the lock

	flushed    bool // the context watcher has been flushed for it
	triedSpawn bool // it has started a worker, or failed to, so another is no answer
	hasTurn    bool // it was the first of the blocked submitters
}

// room is how many more tasks the pool can take without another worker.
type room struct {
	capacity  int // free places in the queue; negative if it is over its capacity
	vacancies int // workers that no ready task is waiting for
}

func (r room) total() int { return max(r.capacity, 0) + r.vacancies }

func (s *Scheduler) room(b Backlog) room { return s.roomBehind(b, 0, 0) }

// roomBehind is the room that is left once so many more ready and delayed tasks have been queued. It
// counts a ready task that a vacancy will take as being on that worker already.
func (s *Scheduler) roomBehind(b Backlog, ready, delayed int) room {
	vacancies := s.Vacancies()
	b.Len, b.Ready = b.Len+ready, b.Ready+ready
	leaving := b.AtMost(vacancies)
	free := s.limits.Capacity - b.Len + leaving.Ready + leaving.Batched
	vacancies -= leaving.Ready
	if s.limits.Retries { // otherwise a pool whose tasks all fail at once would take new ones without limit
		vacancies = max(vacancies+min(free, 0), 0)
	}
	return room{capacity: free - delayed, vacancies: vacancies}
}

// Vacancies counts the workers that hold no task: idle, waking, starting or, if
// workers start on demand, not yet started.
func (s *Scheduler) Vacancies() int {
	usable := s.limits.Max
	if !s.startsOnDemand() {
		usable = min(usable, s.count())
	}
	return max(usable-s.busy()-s.reserved, 0)
}

// startsOnDemand reports whether an eager pool queues each task, and has settle start
// workers only while tasks wait. A burst of short tasks then makes few goroutines. A
// custom Spawn rules it out, because its error must reach the submitter.
func (s *Scheduler) startsOnDemand() bool { return s.limits.Eager && s.limits.Spawn == nil }

// queueable is the admission order: it says how many ready tasks, or else delayed
// ones, would be queued before a worker is started. Both place and the lease follow from it.
func (s *Scheduler) queueable(r room) (ready, delayed int) {
	switch workers := s.count(); {
	case workers < max(s.limits.Core, 1):
		return 0, 0
	case s.limits.Eager && !s.startsOnDemand() && workers < s.limits.Max:
		return r.vacancies, max(r.capacity, 0)
	default:
		return r.total(), max(r.capacity, 0)
	}
}

// WouldQueueQuietly is a quick way to Admit's answer for a busy pool whose queue takes no lease. If it
// reports true, a ready task goes in the queue, and that calls for no wake-up.
func (s *Scheduler) WouldQueueQuietly() bool {
	return s.count() >= s.limits.Max && s.idle.Len()+s.offered.Len()+s.blocked.count() == 0 && s.Accepts() &&
		s.queue.Backlog().Len < s.limits.Capacity
}

// place says where a task would go. The backlog must come from Backlog.
func (s *Scheduler) place(r *Request, b Backlog) Placement {
	switch {
	case !s.Accepts():
		return Closed
	case r.Replaces:
		return InQueue
	case r.OverLimit:
		return Full
	}
	workers, ahead, delayedAhead := s.count(), 0, 0
	// A new worker cannot take a delayed task, but it can make room by taking a ready one.
	workerMakesRoom := r.Delayed && (r.hasTurn || s.blocked.count() == 0) && b.Ready > s.Vacancies() && !s.startsOnDemand()
	if !r.hasTurn { // those who are blocked come first, so count their tasks as queued
		ahead, delayedAhead = s.blocked.ready.Len(), s.blocked.delayed.Len()
	}
	room := s.roomBehind(b, ahead, delayedAhead)
	workersForThoseAhead := min(ahead, max(-room.capacity, 0))
	ready, delayed := s.queueable(room)
	switch {
	case workerMakesRoom && room.capacity == 0 && !r.triedSpawn && workers < s.limits.Max:
		return OnNewWorker
	case r.Delayed && room.capacity <= 0:
		return Full
	case r.Delayed && delayed > 0, !r.Delayed && ready > 0:
		return InQueue
	case workers == 0 && (ahead == 0 || room.total() > 0):
		return OnNewWorker
	case !r.triedSpawn && workers+workersForThoseAhead < s.limits.Max && (workers < s.limits.Core || !s.startsOnDemand()):
		return OnNewWorker
	case room.total() > 0:
		return InQueue
	default:
		return Full
	}
}

// Admit says where a task goes, and starts a worker if the admission order calls for
// one. It may release the lock meanwhile, but its answer holds until the next Unlock.
func (s *Scheduler) Admit(r *Request) Placement {
	for {
		if r.Evicts { // or a take could free room between the answer and the eviction
			s.revokeAll()
		}
		where := s.place(r, s.Backlog())
		// A refusal, or a worker above core, cannot be undone if a task turns out to have expired.
		final := where == Full && !r.Waits || where == OnNewWorker && s.count() >= s.limits.Core
		switch {
		case final && !r.flushed && s.contexts.watcher.Pending():
			r.flushed, r.Unlocked = true, true
			s.Unlock()
			s.LockAfterExpiry()
		case where != OnNewWorker:
			return where
		case r.SpawnErr != nil && s.count() == 0:
			return NoWorker
		default:
			r.triedSpawn, r.Unlocked = true, r.Unlocked || s.limits.Spawn != nil
			r.Worker, r.SpawnErr = s.addWorker(true)
			if r.SpawnErr == nil && !r.Delayed && s.Accepts() && s.count() <= s.limits.Max {
				return OnNewWorker
			}
		}
	}
}

// HandOver makes the worker that Admit has started busy with the submitter's task, which
// then overtakes the queue. If it reports false, the task must be queued for that worker.
func (s *Scheduler) HandOver(w *Worker) bool {
	// A task need not wait for a custom Spawn's goroutine if it can wait in the queue for any worker.
	if s.paused() || w.state == starting && s.room(s.Backlog()).vacancies > 0 {
		return false
	}
	s.setState(w, busy)
	return true
}
