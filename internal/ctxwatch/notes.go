// Package ctxwatch ends queued tasks whose contexts have ended.
//
// Watching a context costs more than a short task, and most tasks leave the queue
// before anybody could tell whether they were watched. So a submit only notes its job.
// A flush expires the noted jobs whose contexts have ended, and watches the others.
// The scheduler flushes when it comes to matter; see its file contexts.go.
//
// This package calls the methods of users' contexts, so the pool's lock must not be
// held, except for Pending and Prune.
package ctxwatch

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/sizes"
)

// Watcher watches the contexts of one pool's queued tasks. Its zero value is ready.
type Watcher struct {
	// Written under notesMu. The first note sets it, and its submitter then tells the
	// scheduler. A flush clears it once the jobs that it found have been expired.
	pending atomic.Bool

	notesMu sync.Mutex  // taken after the pool's lock
	notes   []*cell.Job // the jobs noted since the last flush, less some that have left the queue
	pruneAt int

	watches watches
}

// Pending reports whether a task may be holding room although its context has ended.
func (w *Watcher) Pending() bool { return w.pending.Load() }

// Note records a job that has been admitted. It reports whether that made a flush pending.
func (w *Watcher) Note(job *cell.Job) (first bool) {
	w.notesMu.Lock()
	if len(w.notes) >= w.pruneAt {
		w.prune()
	}
	if !hasLeft(job) { // checked under the lock, or a pool that has just gone idle could keep the job
		w.notes = append(w.notes, job)
		first = !w.pending.Load()
		if first {
			w.pending.Store(true)
		}
	}
	many := len(w.notes) >= sizes.Notes
	w.notesMu.Unlock()
	if many {
		w.Flush()
	}
	return first
}

// Watch watches a job without waiting for a flush.
func (w *Watcher) Watch(job *cell.Job) { w.watches.add(job) }

// Forget drops the note of one job. It is quick for one that was noted lately.
func (w *Watcher) Forget(job *cell.Job) {
	if job.Parent == context.Background() || !w.Pending() {
		return
	}
	w.notesMu.Lock()
	defer w.notesMu.Unlock()
	for i, noted := range slices.Backward(w.notes) {
		if noted == job {
			w.notes = slices.Delete(w.notes, i, i+1)
			return
		}
	}
}

func hasLeft(job *cell.Job) bool { return job.Phase() != cell.Queued }

// Prune lets go of the noted jobs that have left the queue.
func (w *Watcher) Prune() {
	w.notesMu.Lock()
	w.prune()
	w.notesMu.Unlock()
}

// prune is next due when the notes have doubled, so it costs a note two looks on average.
func (w *Watcher) prune() {
	w.notes = slices.DeleteFunc(w.notes, hasLeft)
	w.pruneAt = 2*len(w.notes) + sizes.Notes/32
}

// Flush expires or watches every noted job.
func (w *Watcher) Flush() {
	if !w.Pending() {
		return
	}
	// The jobs stay noted during this step. Otherwise a rival would find nothing
	// pending, and go on while one of them still holds room.
	w.notesMu.Lock()
	w.prune()
	jobs := slices.Clone(w.notes)
	w.notesMu.Unlock()
	for _, job := range jobs {
		job.ExpireIfDue()
	}

	w.notesMu.Lock()
	jobs = append(jobs[:0], w.notes...)
	w.notes = slices.Delete(w.notes, 0, len(jobs))
	w.pending.Store(false)
	w.notesMu.Unlock()
	for _, job := range jobs {
		if !hasLeft(job) {
			w.watches.add(job)
		}
	}
}
