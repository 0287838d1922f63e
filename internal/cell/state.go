// Package cell holds the state behind a future or a timer. Package executor
// shows users its reading side; only the core can complete it.
package cell

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/poolgen/poolgen/internal/rt"
)

// ErrCanceled is the error of the Canceled phase.
var ErrCanceled error = canceled("executor: task canceled")

// canceled is a string so that it marshals to JSON as its message.
type canceled string

func (e canceled) Error() string { return string(e) }
func (canceled) Unwrap() error   { return context.Canceled }

// Phase is how far a task has come.
type Phase uint32

// A task goes from Queued to Running (and back, if periodic), and from either
// to one of the final phases.
const (
	Queued    Phase = iota
	Running         // a worker owns the task and its result
	Succeeded       // the handler's value is the result
	Failed          // the handler's value and error are
	Canceled        // no value; ErrCanceled
	Aborted         // no value; some other error
)

// Final reports whether the phase can no longer change.
func (p Phase) Final() bool { return p >= Succeeded }

// State is the part of a future that does not depend on its result type.
type State struct {
	// Moved by whoever starts or ends the task, by compare-and-swap. The step
	// to a final phase publishes the result.
	phase atomic.Uint32

	// Place is the queue's note on where it keeps the task, under the pool's lock.
	Place int32

	// Set once, by the first who needs it. That goroutine then reads phase,
	// while a finisher writes phase and then reads this, so one sees the other.
	extra atomic.Pointer[extra]

	// Owner is set before the state is shared. It is a word and not an
	// interface's two, which fits a small task and its result in one cache line.
	Owner *Owner
}

// extra is what most tasks never need, kept apart so that they cost one small allocation.
type extra struct {
	// Set once, by the first to wait on the task's context. Publishes the Scope.
	scope atomic.Pointer[Scope]

	mu             sync.Mutex
	err, noted     error
	done           chan struct{}
	closed         bool
	onLeave, onEnd func()
}

// Scope is a task's context once somebody needs a real one.
type Scope struct {
	Context context.Context
	Cancel  context.CancelCauseFunc
}

func (s *State) needExtra() *extra {
	if x := s.extra.Load(); x != nil {
		return x
	}
	s.extra.CompareAndSwap(nil, new(extra))
	return s.extra.Load()
}

// Phase returns the current phase.
func (s *State) Phase() Phase { return Phase(s.phase.Load() &^ taken) }

// Move takes a step that carries no error, and reports whether this call took
// it. After a step to a final phase the caller owes a Notify.
func (s *State) Move(from, to Phase) bool {
	for word := s.phase.Load(); Phase(word&^taken) == from; word = s.phase.Load() {
		if s.phase.CompareAndSwap(word, uint32(to)) {
			return true
		}
	}
	return false
}

// taken is set at most once in a phase, by File or Claim.
const taken = 1 << 8

// Claim gives the right to write a Running task's value to the first who asks.
func (s *State) Claim() bool { return s.phase.CompareAndSwap(uint32(Running), uint32(Running|taken)) }

// File takes a Queued task that its pool has yet to count, unless CancelUnfiled has.
// From then on only the holder of the pool's lock may cancel it.
func (s *State) File() bool { return s.phase.CompareAndSwap(uint32(Queued), uint32(Queued|taken)) }

// CancelUnfiled is the rival of File. The winner owes a Notify.
func (s *State) CancelUnfiled() bool { return s.phase.CompareAndSwap(uint32(Queued), uint32(Canceled)) }

// Reset queues a plainly successful task's state again, for an owner that has
// given it to nobody. The last finisher may yet call Wake or Notify, harmlessly.
func (s *State) Reset() bool { return s.extra.Load() == nil && s.Move(Succeeded, Queued) }

// Finish is Move for any final phase; err is for Failed and Aborted.
func (s *State) Finish(from, to Phase, err error) bool {
	if err == nil {
		return s.Move(from, to)
	}
	x := s.needExtra()
	x.mu.Lock()
	moved := s.Move(from, to)
	if moved {
		x.err = err
	}
	x.mu.Unlock()
	return moved
}

// Note leaves the worker an error that the handler's signature could not carry.
func (s *State) Note(err error) {
	x := s.needExtra()
	x.mu.Lock()
	x.noted = err
	x.mu.Unlock()
}

// Noted returns what Note left, or nil.
func (s *State) Noted() error {
	x := s.extra.Load()
	if x == nil {
		return nil
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.noted
}

// Err returns the error of a task that has ended.
func (s *State) Err() error {
	switch s.Phase() {
	case Canceled:
		return ErrCanceled
	case Failed, Aborted:
		x := s.extra.Load()
		x.mu.Lock()
		defer x.mu.Unlock()
		return x.err
	default:
		return nil
	}
}

// Awaited reports whether somebody has asked for the task's channel, as one who parks does.
func (s *State) Awaited() bool { return s.extra.Load() != nil && s.extra.Load().hasDone() }

func (x *extra) hasDone() bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.done != nil
}

// Wake wakes the waiters of a task that has ended, and reports whether it may have had any.
func (s *State) Wake() bool { return s.extra.Load() != nil && s.wake(false) }

// Notify is Wake, and runs the cleanups. One may call into a user's context, so no lock may be held.
func (s *State) Notify() bool { return s.extra.Load() != nil && s.wake(true) }

func (s *State) wake(cleanUp bool) bool {
	if !s.Phase().Final() {
		return false
	}
	x := s.extra.Load()
	x.mu.Lock()
	x.closeDone()
	awaited, hooked := x.closed, x.onLeave != nil || x.onEnd != nil
	x.mu.Unlock()
	if cleanUp && hooked {
		x.call(&x.onLeave)
		x.call(&x.onEnd)
	}
	return awaited
}

func (x *extra) closeDone() {
	if x.done != nil && !x.closed {
		x.closed = true
		close(x.done)
	}
}

// OnLeave calls cleanup when the task starts or ends, or now if it has. A task can have one.
func (s *State) OnLeave(cleanup func()) {
	x := s.needExtra()
	if x.set(&x.onLeave, cleanup); s.Phase() != Queued {
		x.call(&x.onLeave)
	}
}

// Leave is owed by whoever starts a queued task. No lock may be held.
func (s *State) Leave() {
	if x := s.extra.Load(); x != nil {
		x.call(&x.onLeave)
	}
}

// OnEnd calls cleanup when the task ends, or now if it has. A task can have one.
func (s *State) OnEnd(cleanup func()) {
	x := s.needExtra()
	if x.set(&x.onEnd, cleanup); s.Phase().Final() {
		x.call(&x.onEnd)
	}
}

func (x *extra) set(hook *func(), to func()) (old func()) {
	x.mu.Lock()
	defer x.mu.Unlock()
	old, *hook = *hook, to
	return old
}

func (x *extra) call(hook *func()) {
	if cleanup := x.set(hook, nil); cleanup != nil {
		cleanup()
	}
}

// Done returns a channel that is closed when the task has ended.
func (s *State) Done() <-chan struct{} {
	x := s.needExtra()
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.done == nil {
		x.done = make(chan struct{})
	}
	if s.Phase().Final() {
		x.closeDone()
	}
	return x.done
}

// Wait blocks until the task ends or abort, which may be nil, is closed, and
// reports whether the task has ended.
func (s *State) Wait(abort <-chan struct{}) bool {
	return s.Phase().Final() || rt.Await(s.Done(), abort) || s.Phase().Final()
}

// Scope returns the task's real context, or nil if it has none yet.
func (s *State) Scope() *Scope {
	if x := s.extra.Load(); x != nil {
		return x.scope.Load()
	}
	return nil
}

// SetScope reports whether scope became the task's real context.
func (s *State) SetScope(scope *Scope) bool { return s.needExtra().scope.CompareAndSwap(nil, scope) }
