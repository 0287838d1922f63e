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
	misses    uint8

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
	return &Worker[T, R]{waiter: waiter{parker: rt.NewParker()}, x: x}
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
	w.flushUnlocked()
	x.unlock()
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
	for polled := false; ; {
		if x.workers() <= x.most {
			var found bool
			if w.Entry, found = x.parts.Queue.Pop(); found {
				x.become(&w.waiter, busy)
				w.unlockAndFlush()
				return true
			}
		}
		if w.finished != nil || !polled && w.worthPolling() {
			w.flushUnlocked()
			polled = true
			continue
		}
		if !w.sleep() {
			return false
		}
	}
}

// release stops counting the worker as busy. It comes before Flush, so that
// whoever a future wakes finds the room free.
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

// flushUnlocked drops the lock to complete the last future and to poll for a task.
func (w *Worker[T, R]) flushUnlocked() {
	x := w.x
	poll := w.worthPolling()
	x.completing++
	w.unlockAndFlush()
	if poll {
		if x.poll(func() bool { return x.ring.Len() > 0 }) {
			w.misses = 0
		} else {
			w.misses++
		}
	}
	x.lock()
	x.completing--
}

// worthPolling gives up on polling after a few misses, and tries again now and then.
func (w *Worker[T, R]) worthPolling() bool {
	const patience, retryEvery = 2, 16
	x := w.x
	if x.ring == nil || !x.multicore || x.searching > 1 || !x.running() {
		return false
	}
	if w.misses < patience || w.misses%retryEvery == 0 {
		return true
	}
	w.misses++
	return false
}

func (w *Worker[T, R]) unlockAndFlush() {
	defer w.Flush()
	w.x.unlock()
}

// sleep parks the worker, and returns with the lock unless it has been retired.
func (w *Worker[T, R]) sleep() bool {
	x := w.x
	x.become(&w.waiter, resting)
	if x.timed {
		w.idleSince = x.clock.refresh()
	}
	x.idle.pushBack(&w.waiter)
	x.unlock() // which looks at the queue again, and may wake or retire this very worker
	w.parker.Park(nil)
	if w.role == retired {
		return false
	}
	x.lock()
	return true
}

// Linger gives submitters time to get ahead, so that the worker does not pull
// each cache line from under them. It reports whether to look again.
func (w *Worker[T, R]) Linger() bool {
	cycles := int(w.x.linger.Load())
	if cycles == 0 || w.finished != nil || w.misses > 1 {
		return false
	}
	rt.Spin(cycles)
	return true
}

// Lock takes the pool's lock for a busy worker, and reports whether it may take
// its next task straight from the queue. Either way it must call Unlock.
func (w *Worker[T, R]) Lock() bool {
	x := w.x
	x.lock()
	return x.workers() <= x.most && (w.finished == nil || x.timers == nil || w.finished.series() == nil)
}

// Unlock ends what Lock began.
func (w *Worker[T, R]) Unlock(took bool) {
	x := w.x
	if x.blockedCount == 0 && x.errands == nil && x.idle.empty() { // nobody to wake
		x.mu.Unlock()
	} else {
		x.unlock()
	}
	if took {
		w.Flush()
	}
}
