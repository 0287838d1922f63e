package core

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/ctl"
)

// watches frees a queued job's room as soon as its parent ends. That costs a
// context.AfterFunc per job, so a long run of jobs with one parent shares one,
// which looks through the ring when it ends.
type watches struct {
	// Swapped by whoever begins or ends a shared watch. A submitter queues its job
	// and then loads this, while an ender swaps it and then looks, so one sees the other.
	shared atomic.Pointer[sharedWatch]

	mu   sync.Mutex
	last <-chan struct{} // of the latest parent
	run  int             // jobs in a row that have had it
}

type sharedWatch struct {
	done <-chan struct{}
	stop func() bool
}

// watch is for an admitted job.
func (x *Executor[T, R]) watch(job *Job[T, R]) {
	done := job.parent.Done()
	if done == nil || job.wasMailed() { // callIn watches one that its worker did not get
		return
	}
	if shared := x.watches.shared.Load(); shared != nil && shared.done == done {
		return
	}
	job.watchAlone()
	if x.ring != nil && x.watches.extendRun(done, minRun+x.ring.Len()/8) { // long enough to pay for the look
		x.shareWatch(job.parent)
	}
}

func (j *Job[T, R]) watchAlone() {
	if j.parent.Done() != nil && j.State().Phase() == cell.Queued {
		stop := context.AfterFunc(j.parent, j.expire)
		j.State().OnEnd(func() { stop() })
	}
}

// extendRun reports whether the run has reached a length, and then starts another.
func (w *watches) extendRun(done <-chan struct{}, length int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.last != done {
		w.last, w.run = done, 0
	}
	if w.run++; w.run < length {
		return false
	}
	w.run = 0
	return true
}

func (x *Executor[T, R]) shareWatch(parent context.Context) {
	w := &sharedWatch{done: parent.Done()}
	end := func() {
		if x.watches.shared.CompareAndSwap(w, nil) {
			x.endWatch(w, (*Job[T, R]).expire)
		}
	}
	w.stop = context.AfterFunc(parent, end)
	if old := x.watches.shared.Swap(w); old != nil {
		old.stop()
		x.endWatch(old, (*Job[T, R]).watchAlone)
	}
	if parent.Err() != nil { // end may have been and gone
		end()
	} else if x.ctl.Load().State() >= ctl.Tidying { // and so may terminate
		x.watches.stop()
	}
}

// endWatch does something to the queued jobs that counted on a shared watch.
func (x *Executor[T, R]) endWatch(w *sharedWatch, do func(*Job[T, R])) {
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

// stop lets go of the shared parent, once the queue is empty for good.
func (w *watches) stop() {
	if shared := w.shared.Swap(nil); shared != nil {
		shared.stop()
	}
}
