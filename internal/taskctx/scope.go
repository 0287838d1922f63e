// Package taskctx is the cancellation behind a handler's context.
//
// Standard contexts fall short in three ways. They cost allocations and locks even
// if nobody looks at them. A chain of tasks that each submit the next would make a
// chain of contexts. And they cannot end without ending their children, though a
// task's mere return must not cancel what it has submitted. A [Scope] can do all three.
package taskctx

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// Scope is a context that ends with its root, when it or a scope above it is
// canceled, or when it has been closed and nobody holds it any more. That last
// way does not end the scopes below it: they move up and take its place. So the
// tree holds only scopes that are in use, however long the chain that made them.
type Scope struct {
	root context.Context // the nearest context above that is not a Scope
	held *Scope          // the scope that root was derived from, if any; it stays open for this one

	// One for the owner until Close, and one for each Hold. It never rises from 0.
	// Whoever lowers it to 0 takes the scope out of the tree.
	holds atomic.Int32
	// Swapped by Close, so that the owner's hold is released once. It orders nothing.
	closed atomic.Bool
	// Set under the lock together with cause, so that Err needs no lock until then.
	ended atomic.Bool
	// Set under the lock once the root is known never to end, and cleared with cause. It orders nothing.
	surelyOpen atomic.Bool
	// Set once, under the lock, by the first who needs a channel or finds the scope
	// ended. From then on it decides the error and the cause.
	standard atomic.Pointer[standard]

	mu    *sync.Mutex // shared by the whole tree; it guards the rest, and is never held across a call
	ownMu sync.Mutex  // what mu points to, if this scope began its tree
	cause error

	above, firstBelow, next, prev *Scope
}

// standard is a context from package context.
type standard struct {
	context.Context
	cancel context.CancelCauseFunc
}

// Init opens the scope below parent. If parent is not a Scope but was derived from
// one, held is that one, and the caller must have a hold on it during the call.
func (s *Scope) Init(parent context.Context, held *Scope) {
	s.holds.Store(1)
	above, isScope := parent.(*Scope)
	if isScope {
		s.root, s.mu, held = above.root, above.mu, above.held
	} else {
		s.root, s.mu = parent, &s.ownMu
	}
	if held.Hold() {
		s.held = held
	}
	if isScope {
		s.mu.Lock()
		if above.cause != nil {
			s.end(above.cause)
		} else {
			s.linkBelow(above)
		}
		s.mu.Unlock()
	}
}

// Root returns the context that gives the scope its values and its deadline.
func (s *Scope) Root() context.Context { return s.root }

// Hold keeps a scope open until Release. It reports false if the scope is nil or it is too late.
func (s *Scope) Hold() bool {
	if s == nil {
		return false
	}
	for n := s.holds.Load(); n > 0; n = s.holds.Load() {
		if s.holds.CompareAndSwap(n, n+1) {
			return true
		}
	}
	return false
}

// Close gives up the owner's hold. It may be repeated, and the scope may be nil.
func (s *Scope) Close() {
	if s != nil && !s.closed.Swap(true) {
		s.Release()
	}
}

// Release undoes a Hold. The scope may be nil.
func (s *Scope) Release() {
	for ; s != nil && s.holds.Add(-1) == 0; s = s.held {
		rootIsOpen := s.root.Err() == nil
		s.mu.Lock()
		if rootIsOpen && s.cause == nil {
			s.end(ErrReturned)
		}
		for s.firstBelow != nil {
			below := s.firstBelow
			below.unlink()
			if s.above != nil {
				below.linkBelow(s.above)
			}
		}
		s.unlink()
		s.mu.Unlock()
		s.cancelStandard()
	}
}

// Cancel ends the scope and all below it, but for those that have ended already.
func (s *Scope) Cancel(cause error) {
	if s.root.Err() != nil { // the root came first, so its cause stands
		return
	}
	s.mu.Lock()
	reached := []*Scope{s}
	for i := 0; i < len(reached); i++ {
		scope := reached[i]
		if scope.cause != nil {
			continue
		}
		scope.end(cause)
		for below := scope.firstBelow; below != nil; below = below.next {
			reached = append(reached, below)
		}
	}
	s.mu.Unlock()
	for _, scope := range reached {
		scope.cancelStandard()
	}
}

func (s *Scope) end(cause error) {
	s.cause = cause
	s.surelyOpen.Store(false)
	s.ended.Store(true)
}

func (s *Scope) linkBelow(above *Scope) {
	s.above, s.next = above, above.firstBelow
	if s.next != nil {
		s.next.prev = s
	}
	above.firstBelow = s
}

func (s *Scope) unlink() {
	if s.prev != nil {
		s.prev.next = s.next
	} else if s.above != nil {
		s.above.firstBelow = s.next
	}
	if s.next != nil {
		s.next.prev = s.prev
	}
	s.above, s.next, s.prev = nil, nil, nil
}

// cancelStandard passes the scope's cause on to its standard context, if it has both.
func (s *Scope) cancelStandard() {
	std := s.standard.Load()
	if std != nil && s.ended.Load() {
		std.cancel(s.cause)
	}
}

// asStandard returns the scope's standard context, making it if need be.
func (s *Scope) asStandard() context.Context {
	for s.standard.Load() == nil {
		parent, ended := s.root, s.ended.Load()
		if ended { // the root may have ended since, but it was not first
			parent = context.Background()
		}
		std, rootCannotEnd := new(standard), parent.Done() == nil
		std.Context, std.cancel = context.WithCancelCause(parent)
		s.mu.Lock()
		// If the scope has ended meanwhile, the root may have too, and std would have the later cause.
		installed := ended == (s.cause != nil) && s.standard.CompareAndSwap(nil, std)
		if installed && rootCannotEnd && !ended {
			s.surelyOpen.Store(true)
		}
		s.mu.Unlock()
		if !installed {
			std.cancel(nil)
		}
	}
	s.cancelStandard()
	return s.standard.Load().Context
}

// Deadline returns the root's deadline.
func (s *Scope) Deadline() (time.Time, bool) { return s.root.Deadline() }

// Done returns a channel that is closed when the scope ends.
func (s *Scope) Done() <-chan struct{} { return s.asStandard().Done() }

// Err returns nil until the scope ends.
func (s *Scope) Err() error {
	if s.surelyOpen.Load() {
		return nil
	}
	return s.err()
}

func (s *Scope) err() error {
	std := s.standard.Load()
	switch {
	case s.ended.Load():
	case std != nil:
		return std.Err()
	case s.root.Err() == nil:
		return nil
	}
	return s.asStandard().Err()
}

// Value returns the root's values.
func (s *Scope) Value(key any) any {
	if key == CancelKey {
		return s.asStandard().Value(key)
	}
	return s.root.Value(key)
}
