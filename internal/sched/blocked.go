package sched

import (
	"github.com/poolgen/poolgen/internal/list"
	"github.com/poolgen/poolgen/internal/rt"
)

// Submitter is the record of a goroutine that waits for room. It can be used again.
type Submitter struct {
	// Push, if not nil, puts the submitter's task in the queue. Whoever frees the room
	// calls it, under the lock, so that a worker can go on without waiting for the submitter to wake.
	Push func()

	parker   *rt.Parker
	links    list.Link[Submitter]
	nextOwed *Submitter
	request  Request
	abort    <-chan struct{}
	arrival  uint64
	state    submitterState
}

type submitterState uint8

const (
	asleep   submitterState = iota
	called                  // it has been woken to try again, and is still in its list
	admitted                // its task is queued, and it has left its list
)

// blocked is the submitters that wait for room. Room goes to the one that came first
// among those that can use it. There are two lists, so that finding that one takes no search.
type blocked struct {
	ready, delayed list.List[Submitter]
	arrivals       uint64
	calling        bool // one has been called and has yet to take the lock; the others must not pass it
	lately         int  // how many more times workers must go to sleep before the last one to block is forgotten
	arriving       bool // the lock's holder is about to block

	forTurns int           // those in AwaitTurn, which are in neither list
	shutDown chan struct{} // wakes those; nil until one needs it
}

func (b *blocked) count() int { return b.ready.Len() + b.delayed.Len() }

func (b *blocked) listOf(sub *Submitter) *list.List[Submitter] {
	if sub.request.Delayed {
		return &b.delayed
	}
	return &b.ready
}

// Wait is how AwaitRoom has ended.
type Wait int

// The ways in which a wait for room ends.
const (
	Admitted Wait = iota // the task is queued and counted, and the lock is not held
	TryAgain             // the lock is held, and Admit will probably not say Full
	Aborted              // the lock is held
)

// AwaitRoom releases the lock and sleeps until there is room, the pool is shut down, or
// abort, which may be nil, is closed. A submitter that has waited before keeps its turn.
func (s *Scheduler) AwaitRoom(r *Request, sub *Submitter, abort <-chan struct{}) Wait {
	if sub.parker == nil {
		sub.parker = rt.NewParker()
	}
	hadTurn := r.hasTurn
	// After a Spawn has failed it must wait for other room, or it would be called at once to fail again.
	*r = Request{Delayed: r.Delayed, Waits: true, hasTurn: true, triedSpawn: r.SpawnErr != nil}
	sub.request, sub.abort, sub.state = *r, abort, asleep
	own := s.blocked.listOf(sub)
	if hadTurn {
		sub.arrival = 0
		own.PushFront(sub, &sub.links)
	} else {
		s.blocked.arrivals++
		sub.arrival = s.blocked.arrivals
		own.PushBack(sub, &sub.links)
	}
	const sleepsToForget = 8 // a submitter on a short queue blocks again well before that
	s.blocked.arriving, s.blocked.lately = true, sleepsToForget
	s.Unlock()

	woken := sub.parker.Park(abort)
	if !woken {
		s.Lock()
		if sub.state == asleep {
			own.Remove(&sub.links)
			sub.abort = nil
			return Aborted
		}
		s.Unlock()
		sub.parker.Wait() // its permit is on the way, and must not reach the record's next user
	}
	sub.abort = nil
	if sub.state == admitted {
		return Admitted
	}
	s.Lock()
	own.Remove(&sub.links)
	s.blocked.calling = false
	if abort != nil && rt.Closed(abort) {
		return Aborted
	}
	return TryAgain
}

// AwaitTurn is AwaitRoom for a submitter that waits for a limit of the queue's own, which closes turn.
// It returns with the lock, and reports false if abort, which may be nil, has been closed.
func (s *Scheduler) AwaitTurn(turn, abort <-chan struct{}) bool {
	b := &s.blocked
	if b.shutDown == nil {
		b.shutDown = make(chan struct{})
	}
	shutDown := b.shutDown
	b.forTurns++
	s.Unlock()
	rt.AwaitAny(turn, abort, shutDown)
	s.Lock()
	b.forTurns--
	return abort == nil || !rt.Closed(abort)
}

func (b *blocked) endTurns() {
	if b.shutDown != nil {
		close(b.shutDown)
		b.shutDown = nil
	}
}

// allowSpawns lets the submitters whose Spawn has failed try again, since the config has changed.
func (b *blocked) allowSpawns() {
	for sub := b.ready.First(); sub != nil; sub = sub.links.Next() {
		sub.request.triedSpawn = false
	}
}

// admitBlocked gives the room that there is to the blocked submitters.
func (s *Scheduler) admitBlocked() {
	s.revokeAll() // or a take could free room after the last look
	for !s.blocked.calling && s.blocked.count() > 0 {
		sub, where := s.nextToAdmit()
		if sub == nil {
			break
		}
		hasGivenUp := sub.abort != nil && rt.Closed(sub.abort)
		if where == InQueue && sub.Push != nil && !hasGivenUp {
			sub.Push()
			s.Counts.Accepted++
			s.blocked.listOf(sub).Remove(&sub.links)
			sub.state = admitted
		} else {
			sub.state, s.blocked.calling = called, true
		}
		sub.nextOwed, s.owed.submitters = s.owed.submitters, sub
	}
}

func (s *Scheduler) nextToAdmit() (*Submitter, Placement) {
	first, second := s.blocked.ready.First(), s.blocked.delayed.First()
	if first == nil || second != nil && second.arrival < first.arrival {
		first, second = second, first
	}
	for _, sub := range [...]*Submitter{first, second} {
		if sub == nil {
			break
		}
		where := s.place(&sub.request, s.Backlog())
		if where != Full {
			return sub, where
		}
	}
	return nil, Full
}
