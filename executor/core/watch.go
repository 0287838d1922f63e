package core

import (
	"context"
	"maps"
	"sync"

	"github.com/poolgen/poolgen/internal/cell"
)

// watches frees a queued job's room when its parent ends. Jobs whose parents end
// together share one context.AfterFunc, since each of those starts a goroutine.
type watches struct {
	mu     sync.Mutex
	byDone map[<-chan struct{}]*watch
	peak   int // of byDone, which does not shrink by itself

	last <-chan struct{} // of the latest parent
	run  int             // jobs in a row that have had it
}

// watch is the head of a circular list.
type watch struct {
	watchedJob
	done <-chan struct{}
	stop func() bool // set while its first job keeps it from being empty
}

type watchedJob struct {
	next, prev *watchedJob
	job        interface{ expire() }
}

// watch is for an admitted job.
func (x *Executor[T, R]) watch(job *Job[T, R]) {
	done := job.parent.Done()
	if done == nil || job.wasMailed() { // callIn lists one that its worker did not get
		return
	}
	if x.blanket.covers(done) && job.State().Place != handedOver {
		return
	}
	job.list()
	if x.ring != nil && x.watches.extendRun(done, minRun+x.ring.Len()/8) { // long enough to pay for a look through the ring
		x.spreadBlanket(job.parent)
	}
}

// list adds the job to its parent's watch until it ends, unless it is there.
func (j *Job[T, R]) list() {
	done, all := j.parent.Done(), &j.origin().x.watches
	if done == nil || j.State().Phase() != cell.Queued || !j.State().MarkListed() {
		return
	}
	entry := &watchedJob{job: j}
	w, first := all.add(done, entry)
	if first {
		w.stop = context.AfterFunc(j.parent, func() { all.expire(w) })
	}
	j.State().OnEnd(func() {
		if all.remove(w, entry) {
			w.stop()
		}
	})
}

func (all *watches) add(done <-chan struct{}, entry *watchedJob) (w *watch, first bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if w = all.byDone[done]; w == nil {
		w, first = &watch{done: done}, true
		if w.next, w.prev = &w.watchedJob, &w.watchedJob; all.byDone == nil {
			all.byDone = map[<-chan struct{}]*watch{}
		}
		all.byDone[done] = w
		all.peak = max(all.peak, len(all.byDone))
	}
	entry.prev, entry.next = w.prev, &w.watchedJob
	w.prev.next, w.prev = entry, entry
	return w, first
}

// remove reports whether that was the watch's last job.
func (all *watches) remove(w *watch, entry *watchedJob) (last bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	entry.prev.next, entry.next.prev = entry.next, entry.prev
	if last = w.next == &w.watchedJob; last {
		all.forget(w)
	}
	return last
}

func (all *watches) forget(w *watch) {
	if all.byDone[w.done] == w {
		delete(all.byDone, w.done)
	}
	if all.peak > 4*len(all.byDone)+minSweep {
		all.byDone, all.peak = maps.Collect(maps.All(all.byDone)), len(all.byDone)
	}
}

func (all *watches) expire(w *watch) {
	var ending []*watchedJob
	all.mu.Lock()
	all.forget(w) // a job that comes later needs a watch that has yet to fire
	for entry := w.next; entry != &w.watchedJob; entry = entry.next {
		ending = append(ending, entry)
	}
	all.mu.Unlock()
	for _, entry := range ending {
		entry.job.expire()
	}
}

// extendRun reports whether the run has reached a length, and then starts another.
func (all *watches) extendRun(done <-chan struct{}, length int) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.last != done {
		all.last, all.run = done, 0
	}
	if all.run++; all.run < length {
		return false
	}
	all.run = 0
	return true
}
