package core

import "github.com/poolgen/poolgen/internal/rt"

// submitter is one who waits for room.
type submitter[T, R any] struct {
	waiter
	entry    Entry[T, R]
	abort    <-chan struct{}
	admitted bool
}

func (x *Executor[T, R]) newSubmitter() *submitter[T, R] {
	s := &submitter[T, R]{waiter: waiter{parker: rt.NewParker()}}
	s.admit = func() {
		if s.admitted = s.abort == nil || !rt.Closed(s.abort); s.admitted {
			_ = x.parts.Queue.Push(s.entry) // a ring cannot fail
			x.counts.Accepted++
		}
	}
	return s
}

// wakeSubmitter wakes the first blocked submitter who would not block again. If
// the room is in a ring, its entry goes in now, so that a worker can go on with it.
func (p *pool) wakeSubmitter(next *wakeups) bool {
	p.freeze()
	for need := range needs {
		list := &p.blocked[need]
		if list.empty() {
			continue
		}
		if where := p.place(need); where != full {
			next.submitter = list.remove(list.first)
			p.blockedCount--
			if p.admitting = true; where == inQueue && p.ring != nil {
				next.submitter.admit()
			}
			return true
		}
	}
	return false
}

// awaitRoom sleeps, unlocked, until the entry is admitted, there may be room for
// it, or abort is closed. A submitter that has waited before keeps its turn.
func (x *Executor[T, R]) awaitRoom(e Entry[T, R], n need, again bool, abort <-chan struct{}) (admitted, aborted bool) {
	s := x.spare
	if x.spare = nil; s == nil {
		s = x.newSubmitter()
	}
	if s.entry, s.abort, s.admitted = e, abort, false; again {
		x.blocked[n].pushFront(&s.waiter)
	} else {
		x.blocked[n].pushBack(&s.waiter)
	}
	x.blockedCount++
	x.blocking = true
	x.unlock()
	woken := s.parker.Park(abort)
	x.lock()
	if s.listed {
		x.blocked[n].remove(&s.waiter)
		x.blockedCount--
	} else {
		x.admitting = false
	}
	if woken { // otherwise a permit may still be on its way
		s.entry, s.abort, x.spare = Entry[T, R]{}, nil, s
	}
	return s.admitted, !woken
}
