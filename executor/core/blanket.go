package core

import (
	"context"
	"sync/atomic"

	"github.com/poolgen/poolgen/internal/ctl"
)

// blanket is a watch with no list, for the parent of a long run of jobs. It
// costs them nothing, and looks through the ring for them when it ends.
type blanket struct {
	// Swapped by whoever begins or ends one. A submitter queues its job and then
	// loads this, while an ender swaps it and then looks, so one sees the other.
	current atomic.Pointer[watch]
}

func (b *blanket) covers(done <-chan struct{}) bool {
	w := b.current.Load()
	return w != nil && w.done == done
}

func (x *Executor[T, R]) spreadBlanket(parent context.Context) {
	w := &watch{done: parent.Done()}
	end := func() {
		if x.blanket.current.CompareAndSwap(w, nil) {
			x.uncover(w, (*Job[T, R]).expire)
		}
	}
	w.stop = context.AfterFunc(parent, end)
	x.replaceBlanket(w)
	x.lock()
	x.blanketed = true
	x.unlock()
	if parent.Err() != nil { // end may have been and gone
		end()
	} else if x.ctl.Load().State() >= ctl.Tidying { // and so may terminate
		x.liftBlanket()
	}
}

func (x *Executor[T, R]) replaceBlanket(w *watch) {
	if old := x.blanket.current.Swap(w); old != nil {
		old.stop()
		x.uncover(old, (*Job[T, R]).list)
	}
}

// liftBlanket lets go of the parent, after trimDelay or at termination. A run that goes on spreads another.
func (x *Executor[T, R]) liftBlanket() { x.replaceBlanket(nil) }

// uncover does something to the queued jobs that counted on a blanket.
func (x *Executor[T, R]) uncover(w *watch, do func(*Job[T, R])) {
	var jobs []*Job[T, R]
	if x.lock(); x.backlog() > 0 {
		x.extract(func(e Entry[T, R]) bool {
			if e.Job != nil && e.Job.origin().watched {
				jobs = append(jobs, e.Job)
			}
			return false
		})
	}
	x.unlock()
	for _, job := range jobs {
		if job.parent.Done() == w.done {
			do(job)
		}
	}
}
