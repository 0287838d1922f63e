package core

import (
	"context"
	"runtime/pprof"

	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/rt"
)

// Worker is one worker's own state. Generated code runs its Entry and, while it
// can, takes the next one; everything slower happens here.
type Worker[T, R any] struct {
	waiter
	x *Executor[T, R]

	// Entry is the task that the worker holds.
	Entry[T, R]

	fresh     bool // a submitter has put a first task in Entry
	tombstone bool // Entry was canceled before it could start
	ended     bool // End is running, so a Goexit now is a hook's and not the task's
	habits

	// From Begin to End.
	ctx     context.Context
	hooks   *Config[T]
	startAt Instant

	// From End to Flush.
	finished *Job[T, R]
	outcome  cell.Phase
	err      error
}

func (x *Executor[T, R]) worker() *Worker[T, R] {
	return &Worker[T, R]{waiter: waiter{parker: rt.NewParker()}, x: x, habits: habits{misses: lingerPatience}}
}

func (x *Executor[T, R]) newWorker() (*waiter, func()) {
	w := x.worker()
	return &w.waiter, w.main
}

func (w *Worker[T, R]) main() {
	pprof.SetGoroutineLabels(w.x.labels)
	returned := false
	defer func() {
		if !returned {
			w.exitAbruptly()
		}
	}()
	for !returned {
		guard(func() { // once per panic, not once per task
			for w.await() {
				w.x.parts.RunWorker(w)
			}
			returned = true
		}, w.interrupted)
	}
}

// interrupted fails the task that panicked or called runtime.Goexit.
func (w *Worker[T, R]) interrupted(failure error) {
	if w.role != busy || w.ended {
		return
	}
	w.Flush()
	if w.Job.Tracked() && w.ctx == nil && w.start() == nil { // a hook exited before the task began
		return
	}
	var none R
	w.end(none, failure, true)
}

func (w *Worker[T, R]) exitAbruptly() {
	if w.role == retired { // it was running OnTerminated
		return
	}
	x := w.x
	defer x.processWorkerExit(&w.waiter)
	x.lock()
	w.release()
	x.unlockAndNotify(w.complete())
}

// await is the slow half of getTask: it lets go of the last task and waits for
// the next, or reports false when the worker has been retired.
func (w *Worker[T, R]) await() bool {
	x := w.x
	x.lock()
	if w.role == retired { // its Spawn failed
		x.unlock()
		return false
	}
	if w.fresh {
		w.fresh = false
		x.unlock()
		return true
	}
	w.release()
	// Before the future, so that its waiter's next job finds the mailbox open.
	watching := w.finished != nil && x.openMailbox(w.finished)
	completed := w.complete()
	if watching {
		if w.watchMailbox(completed) {
			return true
		}
		completed = nil
	} else if w.mayStandBy() {
		w.standBy(completed)
		completed = nil
	}
	for ; ; completed = nil {
		if x.workers() <= x.most {
			var found bool
			if w.Entry, found = x.parts.Queue.Pop(); found {
				x.become(&w.waiter, busy)
				x.unlockAndNotify(completed)
				return true
			}
		}
		if !w.sleep(completed) {
			return false
		}
	}
}

// release stops counting the worker as busy.
func (w *Worker[T, R]) release() {
	x := w.x
	if w.tombstone {
		w.tombstone = false
		x.tombstones--
	}
	if w.finished != nil && x.timers != nil {
		w.rearm()
	}
	w.Entry, w.ended = Entry[T, R]{}, false
	x.become(&w.waiter, searching)
}

// complete completes the last future in the same hold of the lock as release: whoever
// that wakes finds the room free, and whoever finds the pool idle finds the future complete.
func (w *Worker[T, R]) complete() notifier {
	job, err := w.finished, w.err
	w.finished, w.err = nil, nil
	if job == nil || !job.State().Finish(cell.Running, w.outcome, err) {
		return nil
	}
	w.woke = job.State().Wake() || w.woke
	return job
}

// sleep parks the worker, and returns with the lock unless it has been retired.
func (w *Worker[T, R]) sleep(completed notifier) bool {
	x := w.x
	x.become(&w.waiter, resting)
	x.forgetCarrier()
	w.streak, w.woke = 0, false
	if x.timed {
		w.idleSince = x.clock.refresh()
	}
	x.idle.pushBack(&w.waiter)
	x.unlockAndNotify(completed) // which looks at the queue again, and may wake or retire this very worker
	w.parker.Park(nil)
	if w.role == retired {
		return false
	}
	x.lock()
	return true
}

// Lock takes the pool's lock for a busy worker, and reports whether it may take
// its next task straight from the queue. Either way it must call Unlock.
func (w *Worker[T, R]) Lock() bool {
	x := w.x
	x.lockPatiently() // the clock's horizon keeps the order, so the intake can stay open
	return x.workers() <= x.most && (w.finished == nil || x.timers == nil || w.finished.series() == nil)
}

// Unlock ends what Lock began.
func (w *Worker[T, R]) Unlock(took bool) {
	w.x.unlockAfterRemoval(nil)
	if took {
		w.Flush()
	}
}
