// Package cell holds the job: the record of a task that needs more than running.
// One allocation is the task's state, its future and its handler's context.
// Package executor shows users the future; only the core moves the state.
package cell

import (
	"context"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/poolgen/poolgen/internal/rt"
	"github.com/poolgen/poolgen/internal/taskctx"
)

// Phase is how far a task has come.
type Phase uint32

// A task goes from Queued to Running (and back, if it runs again), and from
// either to one of the final phases.
const (
	Queued    Phase = iota
	Running         // a worker owns the task and its result
	Succeeded       // the handler's value is the result
	Failed          // the handler's value and error are the result
	Canceled        // there is no value, and the error is ErrCanceled
	Aborted         // there is no value, and some other error
)

// Final reports whether the phase can no longer change.
func (p Phase) Final() bool { return p >= Succeeded }

// A job's word holds its phase and these flags, which are only ever set.
const (
	phaseMask   = 1<<3 - 1
	started     = 1 << (2 + iota) // the job has been Running
	parentFirst                   // the parent had ended when the handler returned
	holdsParent                   // the job has a hold on a scope; see Adopt
	filed                         // see File
	claimed                       // see Claim
	inPlace                       // see StartInPlace
	pinned                        // see Pin
	kept                          // see KeepIdentity
	requeued                      // see Requeued
	hasReminder                   // see Reminder
	reminded                      // see Reminder
)

// Job is the part of a task's record that does not depend on its types. With a
// result of one word it fills one cache line, so add nothing that most tasks can do without: that belongs in extra.
type Job struct {
	_ [0]atomic.Int64 // aligns what lies on either side; see package layout

	// Changed by compare-and-swap, by whoever starts or ends the task. The step to
	// a final phase publishes the result.
	word rt.Word

	// Index and Node are the queue's note of where it keeps the task.
	Index uint32
	Node  unsafe.Pointer

	// Origin and Parent are set before the job is shared. Parent is the submitter's context.
	Origin *Origin
	Parent context.Context

	// Handle is the one field of the executor.Future that users hold; see package layout. The pool never reads it.
	Handle unsafe.Pointer

	// Either the job's extra, which stays once it is set, or else the sleeper of the first goroutine
	// that waits. Whoever sets it then reads word. A finisher writes word and then reads this, so one sees the other.
	attached atomic.Pointer[attachment]
}

// extra is what most tasks never need.
type extra struct {
	head attachment

	// It takes the place of the job's own field for a sleeper. Whoever clears either owns the wake-up.
	sleeper atomic.Pointer[attachment]

	// Each is set once, by the first who needs it, and publishes its scope. See context.go.
	own, subtasks atomic.Pointer[taskctx.Scope]

	mu        sync.Mutex // guards the rest; never held across a call
	err       error
	done      chan struct{}
	closed    bool
	watch     Watch
	callbacks *callbacks
	joined    context.Context // see callContext
}

// attachment is the head of an extra or of a sleeper. One field of the job serves for both.
type attachment struct {
	extra  *extra     // nil in a sleeper
	parker *rt.Parker // nil in an extra
}

// extra returns the job's extra, or nil.
func (j *Job) extra() *extra {
	attached := j.attached.Load()
	if attached == nil {
		return nil
	}
	return attached.extra
}

func (j *Job) needExtra() *extra {
	for {
		attached := j.attached.Load()
		if attached != nil && attached.extra != nil {
			return attached.extra
		}
		x := new(extra)
		x.head.extra = x
		if attached != nil {
			x.sleeper.Store(attached)
		}
		j.attached.CompareAndSwap(attached, &x.head)
	}
}

// Phase returns the current phase.
func (j *Job) Phase() Phase { return Phase(j.word.Load() & phaseMask) }

// Started reports whether the job has ever been Running.
func (j *Job) Started() bool { return j.word.Load()&started != 0 }

// Tracked reports whether the job, which may be nil, is the record of one task.
func (j *Job) Tracked() bool { return j != nil && j.Origin.Kind != Values }

// move takes one step, setting some flags with it, and reports whether this call took it.
func (j *Job) move(from, to Phase, flags uint32) bool {
	for word := j.word.Load(); Phase(word&phaseMask) == from; word = j.word.Load() {
		if j.word.CompareAndSwap(word, word&^phaseMask|uint32(to)|flags) {
			return true
		}
	}
	return false
}

// Start gives a queued task to the caller, unless it has ended. The caller has taken it from
// the queue, and owes an Unwatch.
func (j *Job) Start() bool { return j.start(started) }

// StartInPlace is Start on a goroutine that is not a worker's.
func (j *Job) StartInPlace() bool { return j.start(started | inPlace) }

// Begin is Start for a new job that no other goroutine can reach.
func (j *Job) Begin() { j.word.Init(j.word.Load() | uint32(Running) | started) }

// BeginInPlace is StartInPlace for a new job that no other goroutine can reach.
func (j *Job) BeginInPlace() { j.word.Init(uint32(Running) | started | inPlace) }

func (j *Job) start(flags uint32) bool {
	if !j.move(Queued, Running, flags) {
		return false
	}
	// A future that a program keeps must not keep the queue's memory.
	if j.word.Load()&pinned == 0 && j.Node != nil {
		j.Node = nil
	}
	return true
}

// Pin lets the holder of the pool's lock read the Node of a job that a worker may be about
// to start, and reports false if it has started or ended.
func (j *Job) Pin() bool { return j.move(Queued, Queued, pinned) }

// KeepIdentity keeps a queued job from being used for another task later.
func (j *Job) KeepIdentity() { j.move(Queued, Queued, kept) }

// Requeue readies a running task for another run, unless it has been canceled.
func (j *Job) Requeue() bool { return j.move(Running, Queued, requeued) }

// Requeued reports whether the job has ever gone back to its queue. Unlike Started, that changes only under the pool's lock.
func (j *Job) Requeued() bool { return j.word.Load()&requeued != 0 }

// Claim gives the right to write a running task's value to the first who asks.
func (j *Job) Claim() bool {
	for word := j.word.Load(); word&(phaseMask|claimed) == uint32(Running); word = j.word.Load() {
		if j.word.CompareAndSwap(word, word|claimed) {
			return true
		}
	}
	return false
}

// File takes a new timer that its pool has yet to count, unless CancelUnfiled has.
// From then on only the holder of the pool's lock may cancel it.
func (j *Job) File() bool { return j.word.CompareAndSwap(uint32(Queued), uint32(Queued)|filed) }

// CancelUnfiled is the rival of File. The winner owes a Notify.
func (j *Job) CancelUnfiled() bool { return j.word.CompareAndSwap(uint32(Queued), uint32(Canceled)) }

// Reset makes a job that has plainly succeeded new again, for an owner that has
// given it to nobody, unless it has been pinned or kept. Its last finisher may yet call Notify, which is harmless.
func (j *Job) Reset() bool {
	word := j.word.Load()
	return j.extra() == nil && word&(pinned|kept) == 0 && Phase(word&phaseMask) == Succeeded && j.word.CompareAndSwap(word, uint32(Queued))
}
