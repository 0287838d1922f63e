package core

import (
	"sync"
	"time"

	"github.com/poolgen/poolgen/internal/cell"
)

// intakeLead is the least delay that the intake takes, and so how long workers
// can fire timers before they must look at it.
const intakeLead = 250 * time.Microsecond

// intake holds a scheduled pool's newest timers under a lock of its own, so that
// submitters do not wait for workers, and a timer that is stopped soon is never
// filed. It runs on credits lent by pushOnCredit. The pool collects it, which
// ends that lease, before it settles, and before it fires anything due after from.
type intake[T, R any] struct {
	_        [cacheLine]byte
	mu       sync.Mutex // taken after the pool's
	from     Instant    // no timer here is due before it
	credits  int        // places that may be used
	end      int        // places that have been
	canceled uint64
	timers   [intakeSize]*Timer[T, R] // some may be canceled, and then hold no task
}

func (in *intake[T, R]) offer(t *Timer[T, R]) bool {
	in.mu.Lock()
	if in.end > 0 && in.timers[in.end-1].State().Phase() == cell.Canceled {
		in.end--
		in.discard(in.end)
	}
	taken := in.end < in.credits && t.at >= in.from
	if taken {
		in.timers[in.end] = t
		in.end++
	}
	in.mu.Unlock()
	return taken
}

// discard counts a canceled timer. Its canceler holds no lock, and so may not have woken its waiters yet.
func (in *intake[T, R]) discard(i int) {
	in.timers[i].State().Wake()
	in.timers[i] = nil
	in.canceled++
}

// lend opens the intake, which has been collected, for timers well after now.
// A cancel there need not tell WaitIdle: the caller has just filed a timer, and
// the pool cannot become idle without collecting.
func (x *Executor[T, R]) lend(now Instant) {
	in := x.intake
	in.mu.Lock()
	in.from, in.credits = max(x.creditFrom, now.add(intakeLead)), min(x.credits, intakeSize)
	x.clock.horizon, x.credits, x.lent = in.from, x.credits-in.credits, true
	in.mu.Unlock()
}

func (x *Executor[T, R]) collectIntake() {
	in := x.intake
	in.mu.Lock()
	x.credits += in.credits
	for i, t := range in.timers[:in.end] {
		if !t.State().File() {
			in.discard(i)
		} else {
			_ = x.parts.Queue.Push(Entry[T, R]{Job: &t.Job}) // a delay queue cannot fail
			x.counts.Accepted++
			x.credits--
			in.timers[i] = nil
		}
	}
	x.counts.Accepted += in.canceled
	x.counts.Canceled += in.canceled
	in.credits, in.end, in.canceled = 0, 0, 0
	in.mu.Unlock()
	x.clock.horizon, x.lent = Never, false
}
