package sched

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/poolgen/poolgen/internal/rt"
)

// A caller of Do borrows a worker's place, and runs its task there on its own goroutine.
// A caller of Execute or Submit can borrow one too, and then wakes the worker's goroutine to run the task.
//
// The first loan of a place is made under the lock. If the queue is empty when the place comes
// back, it is put on offer, as part of the submitters' lease. So is that of a worker that goes to sleep
// while tasks are coming one at a time; see AwaitTask. Callers take it and return it
// with one compare-and-swap each on the place's own word, so that those on different cores
// share no cache line. Ending the lease swaps that word to 0, and learns from it how many
// tasks have run there and whether one is running. If so the worker is counted as busy from
// then on, and its borrower's second swap fails, which sends that one to the lock.

// loan is a worker's side of all this.
type loan struct {
	// The lock's holder stores onOffer and swaps in 0. A borrower's first swap gives it the
	// worker's record, and its last publishes what it has written there.
	word atomic.Uint64

	notesTime  bool    // workers can expire; it is set before the place is offered
	returnedAt Instant // written by the borrower
}

// The word is 0 or one of the first three, perhaps with the fourth, plus the tasks that have been taken on since the offer.
const (
	onOffer = 1 << iota
	onLoan
	comingBack   // see BeginGiveBack
	takesSubmits // the worker has a goroutine, and the admission order would not start another for a new task
	oneLoan
)

// HasOffers reports whether any place may be on offer. It needs no lock.
func (s *Scheduler) HasOffers() bool { return s.hasOffers.Load() }

// OnLoan reports whether the worker's place was taken while on offer, and the lease has not ended since. It needs no lock.
func (w *Worker) OnLoan() bool { return w.loan.word.Load()&onLoan != 0 }

// TryBorrow takes a place that is on offer. It needs no lock. The caller owes a TryGiveBack or a GiveBack.
func (w *Worker) TryBorrow() bool { return w.tryBorrow(onOffer) }

// TryBorrowWithGoroutine is TryBorrow for a caller who will give the worker a task and Wake it. The worker then owes the rest.
func (w *Worker) TryBorrowWithGoroutine() bool { return w.tryBorrow(onOffer | takesSubmits) }

func (w *Worker) tryBorrow(needed uint64) bool {
	word := w.loan.word.Load()
	return word&needed == needed && w.loan.word.CompareAndSwap(word, word-onOffer+onLoan+oneLoan)
}

// TryGiveBack puts a place on offer again, unless the lease has ended. It needs no lock.
// The task counts as having succeeded.
func (s *Scheduler) TryGiveBack(w *Worker) bool { return s.tryEndLoan(w, onOffer) }

// BeginGiveBack is TryGiveBack for a task whose future others can see. If it reports true, the caller must complete that
// future and then call EndGiveBack, without waiting for anything. The lock's holder waits out the step between, so whoever
// finds the future complete finds the place free, and the other way round.
func (s *Scheduler) BeginGiveBack(w *Worker) bool { return s.tryEndLoan(w, comingBack) }

// EndGiveBack puts the place on offer.
func (w *Worker) EndGiveBack() { w.loan.word.Store(w.loan.word.Load() - comingBack + onOffer) }

func (s *Scheduler) tryEndLoan(w *Worker, next uint64) bool {
	word := w.loan.word.Load()
	if word&onLoan == 0 {
		return false
	}
	if w.loan.notesTime {
		w.loan.returnedAt = s.clock.Read()
	}
	return w.loan.word.CompareAndSwap(word, word-onLoan+next)
}

// Borrow returns a busy worker in whose place the caller can run a task that is ready,
// or nil if the task must take its turn. The caller owes a GiveBack.
func (s *Scheduler) Borrow() *Worker {
	if !s.mayLend() {
		return nil
	}
	b := s.Backlog()
	if b.Ready > 0 || b.Next != Never && s.clock.Reached(b.Next) {
		return nil
	}
	w := s.idle.Last()
	timersNeedIdle := b.Len > 0 && s.count() < s.limits.Core // the alarm wakes workers, but starts none
	switch {
	case b.Len > s.limits.Capacity && s.room(b).total() == 0: // retries have taken the room
		return nil
	case w != nil && !timersNeedIdle:
		s.idle.Remove(&w.idleLinks)
	case s.startsOnDemand() && s.count() < s.limits.Max, s.place(&Request{}, b) == OnNewWorker:
		w = s.newWorker()
		s.noteLargest()
	default:
		return nil
	}
	s.setState(w, busy)
	return w
}

// WouldBeginQueue is for a caller that Borrow has turned down. It reports whether its task would be the only one
// in the queue, and so would keep later callers from borrowing.
func (s *Scheduler) WouldBeginQueue() bool { return s.limits.Capacity > 0 && s.mayOffer() }

func (s *Scheduler) mayLend() bool {
	return s.Accepts() && s.MayTake() && s.limits.Spawn == nil && s.blocked.ready.Len() == 0
}

// GiveBack ends a loan. It may release the lock meanwhile.
func (s *Scheduler) GiveBack(w *Worker) {
	s.EndOffer(w)
	switch {
	case !w.launched && s.limits.Spawn != nil: // the pool has been given a Spawn since, and this worker would start without it
		s.retire(w)
		s.StartNeededWorkers()
	case s.mayOffer():
		s.offer(w)
	default:
		s.goIdle(w)
	}
}

// EndOffer is for whoever has run a task in the worker's place. If the place was taken while on offer, the worker is now counted as busy.
func (s *Scheduler) EndOffer(w *Worker) {
	if w.state == offered {
		s.recall(w)
	}
}

func (s *Scheduler) mayOffer() bool {
	return s.offered.Len() > 0 || s.mayLend() && !s.limits.LoansNeedLock && s.whenQuiet == nil && s.Backlog().Len == 0
}

// mayHandOver reports whether one more worker may be on offer to submitters. They take whichever is at hand, so
// among workers that can expire there is only one, or a trickle of tasks would keep several alive.
func (s *Scheduler) mayHandOver() bool {
	return s.limits.HandsOver && (s.offered.Len() == 0 || s.count() <= s.floor())
}

// offer takes the place of any other lease for submitters, since no task may be queued unseen meanwhile.
func (s *Scheduler) offer(w *Worker) {
	word := uint64(onOffer)
	if w.launched && s.mayHandOver() && s.count() >= s.limits.Core {
		word |= takesSubmits
	}
	s.submitsLeased = true
	s.setState(w, offered)
	s.offered.PushBack(w, &w.idleLinks)
	if s.offered.Len() == 1 {
		s.hasOffers.Store(true)
	}
	w.loan.notesTime = s.mayExpire()
	if w.loan.notesTime {
		w.loan.returnedAt = s.clock.Refresh()
		s.clock.AlarmBy(w.loan.returnedAt.Add(s.limits.KeepAlive))
	}
	w.loan.word.Store(word)
}

// recallAll ends every offer. The idle workers stay in the order in which they will expire.
func (s *Scheduler) recallAll() {
	unused := make([]*Worker, 0, 16) // so few stay on the stack
	for w := s.offered.First(); w != nil; w = s.offered.First() {
		s.recall(w)
		if w.state == idle {
			unused = append(unused, w)
		}
	}
	slices.SortStableFunc(unused, func(a, b *Worker) int { return cmp.Compare(a.idleSince, b.idleSince) })
	earlier := s.idle.Last()
	for _, w := range slices.Backward(unused) {
		for earlier != nil && earlier.idleSince > w.idleSince {
			earlier = earlier.idleLinks.Prev()
		}
		if earlier == nil {
			s.idle.PushFront(w, &w.idleLinks)
		} else {
			s.idle.InsertAfter(w, &w.idleLinks, &earlier.idleLinks)
		}
	}
}

// recall ends the offer of one place. If that leaves it idle, the caller must list it.
func (s *Scheduler) recall(w *Worker) {
	word := w.loan.word.Load()
	for ; word&comingBack != 0 || !w.loan.word.CompareAndSwap(word, 0); word = w.loan.word.Load() {
		if word&comingBack != 0 {
			rt.Yield()
		}
	}
	s.Counts.Accepted += word / oneLoan
	s.offered.Remove(&w.idleLinks)
	if s.offered.Len() == 0 {
		s.hasOffers.Store(false)
	}
	if word&onLoan != 0 {
		s.setState(w, busy)
		return
	}
	s.setState(w, idle)
	w.idleSince, w.Streak, w.HadWaiters = w.loan.returnedAt, 0, false
}
