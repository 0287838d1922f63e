package ctxwatch

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/rt"
	"github.com/poolgen/poolgen/internal/taskctx"
)

// watches has one context.AfterFunc for each set of jobs whose parents end together.
type watches struct {
	mu     sync.Mutex // never held across a call
	byDone map[<-chan struct{}]*watch
	peak   int // the size that byDone has had, since a map does not shrink by itself

	// A stack of the watches whose contexts have ended. Each pushes itself, and the
	// goroutine that is expiring takes them all.
	ended atomic.Pointer[watch]
	// Swapped to true by the one goroutine that expires. It clears this and then looks
	// at ended, while the others push and then try this, so no watch is left behind.
	expiring atomic.Bool
}

// watch is a list of jobs with one Done channel, oldest first.
type watch struct {
	all         *watches
	done        <-chan struct{}
	stop        func() bool // nil while the first job is being added, which keeps the list from emptying unless the context ends
	first, last *member
	nextEnded   *watch
}

// member is one job in a watch.
type member struct {
	watch      *watch
	job        *cell.Job // nil once it has left the list
	next, prev *member
}

func (all *watches) add(job *cell.Job) {
	done := job.Parent.Done()
	if done == nil {
		return
	}
	all.mu.Lock()
	w, known := all.byDone[done]
	if !known {
		w = &watch{all: all, done: done}
		if all.byDone == nil {
			all.byDone = map[<-chan struct{}]*watch{}
		}
		all.byDone[done] = w
		all.peak = max(all.peak, len(all.byDone))
	}
	m := &member{watch: w, job: job}
	w.join(w.last, m)
	w.last = m
	all.mu.Unlock()

	if !known {
		stop := context.AfterFunc(taskctx.Canceler(job.Parent), w.contextEnded)
		all.mu.Lock()
		w.stop = stop
		all.mu.Unlock()
	}
	job.SetWatch(m)
}

// join makes two members neighbours. Either may be nil, for an end of the list.
func (w *watch) join(a, b *member) {
	if a == nil {
		w.first = b
	} else {
		a.next = b
	}
	if b == nil {
		w.last = a
	} else {
		b.prev = a
	}
}

// remove takes a member out of the list, and returns its job.
func (w *watch) remove(m *member) *cell.Job {
	job := m.job
	w.join(m.prev, m.next)
	m.job, m.next, m.prev = nil, nil, nil
	if w.first == nil {
		w.all.forget(w)
	}
	return job
}

// forget makes later jobs with the same channel start a new watch.
func (all *watches) forget(w *watch) {
	if all.byDone[w.done] == w {
		delete(all.byDone, w.done)
	}
	// Copying so small a part costs little for each deletion, and is soon over.
	const shrinkBy, smallMap = 16, 32
	if all.peak > shrinkBy*len(all.byDone)+smallMap {
		all.byDone, all.peak = maps.Collect(maps.All(all.byDone)), len(all.byDone)
	}
}

// Stop is called when the member's job leaves the queue.
func (m *member) Stop() {
	w := m.watch
	w.all.mu.Lock()
	wasLast, stop := m.job != nil && w.first == w.last, w.stop
	if m.job != nil {
		w.remove(m)
	}
	w.all.mu.Unlock()
	if wasLast && stop != nil {
		stop()
	}
}

// contextEnded runs on a new goroutine for each context. If a million end at once,
// those goroutines must not pile up behind the pool's lock, so all but one leave
// their work to that one and exit without waiting for anything.
func (w *watch) contextEnded() {
	all := w.all
	for pushed := false; !pushed; {
		w.nextEnded = all.ended.Load()
		pushed = all.ended.CompareAndSwap(w.nextEnded, w)
	}
	for all.ended.Load() != nil && !all.expiring.Swap(true) {
		all.expireEnded()
	}
}

func (all *watches) expireEnded() {
	defer all.expiring.Store(false)
	// The other goroutines need a processor in order to exit. This many expiries take some tens of microseconds.
	const yieldEvery = 128
	expired := 0
	for w := all.ended.Swap(nil); w != nil; w, w.nextEnded = w.nextEnded, nil {
		for job := w.takeFirst(); job != nil; job = w.takeFirst() {
			job.Expire()
			expired++
			if expired%yieldEvery == 0 {
				rt.Yield()
			}
		}
	}
}

func (w *watch) takeFirst() *cell.Job {
	w.all.mu.Lock()
	defer w.all.mu.Unlock()
	if w.first == nil {
		return nil
	}
	return w.remove(w.first)
}
