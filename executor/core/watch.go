package core

import (
	"context"
	"maps"
	"slices"
	"sync"
)

// watches expires surveyed jobs when their parents end. Jobs whose parents end
// together share one context.AfterFunc, since each of those starts a goroutine.
type watches[T, R any] struct {
	mu     sync.Mutex
	byDone map[<-chan struct{}]*watch[T, R]
	latest *bundle[T, R] // the one that may grow
	peak   int           // of byDone, which does not shrink by itself
}

// watch is the head of a circular list.
type watch[T, R any] struct {
	bundle[T, R]
	done <-chan struct{}
	stop func() bool // set while its first bundle keeps it from being empty
}

// bundle is jobs that came in a row, of which one at a time reports leaving the
// queue. They leave a ring in a row too, so only one bundle keeps finished jobs.
type bundle[T, R any] struct {
	next, prev *bundle[T, R]
	jobs       []*Job[T, R]
}

func (x *Executor[T, R]) watch(job *Job[T, R]) {
	if job.left() {
		return
	}
	done, all, size := job.parent.Done(), &x.watches, bundleSize
	if done == nil {
		return
	}
	if x.ring == nil { // jobs leave in any order, and one that stays would keep the others' results
		size = 1
	}
	w, b, first := all.add(done, job, size)
	if first {
		w.stop = context.AfterFunc(job.parent, func() { all.expire(w) })
	}
	if b != nil {
		all.follow(w, b, job)
	}
}

// add returns the job's bundle if that is new, and reports whether its watch is.
func (all *watches[T, R]) add(done <-chan struct{}, job *Job[T, R], size int) (w *watch[T, R], b *bundle[T, R], first bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if w = all.byDone[done]; w == nil {
		w, first = &watch[T, R]{done: done}, true
		if w.next, w.prev = &w.bundle, &w.bundle; all.byDone == nil {
			all.byDone = map[<-chan struct{}]*watch[T, R]{}
		}
		all.byDone[done] = w
		all.peak = max(all.peak, len(all.byDone))
	}
	if w.prev != all.latest || len(w.prev.jobs) >= size {
		b = &bundle[T, R]{prev: w.prev, next: &w.bundle}
		w.prev.next, w.prev, all.latest = b, b, b
	}
	w.prev.jobs = append(w.prev.jobs, job)
	return w, b, first
}

// follow waits for one job of a bundle to leave the queue, and then for the last that is still queued.
func (all *watches[T, R]) follow(w *watch[T, R], b *bundle[T, R], job *Job[T, R]) {
	job.State().OnLeave(func() {
		if next, over := all.prune(w, b); next != nil {
			all.follow(w, b, next)
		} else if over {
			w.stop()
		}
	})
}

// prune returns a bundle's last queued job or, having none, unlinks it and reports whether the watch is empty.
func (all *watches[T, R]) prune(w *watch[T, R], b *bundle[T, R]) (last *Job[T, R], over bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if b.jobs = slices.DeleteFunc(b.jobs, (*Job[T, R]).left); len(b.jobs) > 0 {
		return b.jobs[len(b.jobs)-1], false
	}
	if b.prev.next, b.next.prev = b.next, b.prev; all.latest == b {
		all.latest = nil
	}
	if over = w.next == &w.bundle; over {
		all.forget(w)
	}
	return nil, over
}

func (all *watches[T, R]) forget(w *watch[T, R]) {
	if all.byDone[w.done] == w {
		delete(all.byDone, w.done)
	}
	if all.peak > 4*len(all.byDone)+minSweep {
		all.byDone, all.peak = maps.Collect(maps.All(all.byDone)), len(all.byDone)
	}
}

func (all *watches[T, R]) expire(w *watch[T, R]) {
	var ending []*Job[T, R]
	all.mu.Lock()
	all.forget(w) // a job that comes later needs a watch that has yet to fire
	for b := w.next; b != &w.bundle; b = b.next {
		ending = append(ending, b.jobs...)
	}
	all.mu.Unlock()
	for _, job := range ending {
		job.expire()
	}
}
