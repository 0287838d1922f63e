package cell

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/internal/taskctx"
)

// Timeout is the context of one attempt that has a time limit. Unlike that of context.WithTimeout, it sets no
// timer until somebody asks for its channel, and the handler's return does not cancel the tasks submitted with it.
type Timeout struct {
	parent   context.Context
	deadline time.Time

	// Set by whoever submits a task with this context, before the handler returns. It orders nothing.
	inherited atomic.Bool

	mu       sync.Mutex // guards the rest; never held across a call
	released bool
	standard context.Context // once it is made, it decides the error
	cancel   context.CancelFunc
}

// WithTimeout returns a context that ends with parent, after d, or at Release.
func WithTimeout(parent context.Context, d time.Duration) *Timeout {
	return &Timeout{parent: parent, deadline: time.Now().Add(d)}
}

// HasRunOut reports whether the time is up.
func (t *Timeout) HasRunOut() bool { return time.Until(t.deadline) <= 0 }

// Release ends the context, unless a task has been submitted with it.
func (t *Timeout) Release() {
	if t.inherited.Load() {
		return
	}
	t.mu.Lock()
	t.released = true
	cancel := t.cancel
	t.mu.Unlock()
	if cancel != nil {
		cancel()
	}
}

// asStandard derives from the parent's canceler, so that a timer that stays set keeps no job.
func (t *Timeout) asStandard() context.Context {
	t.mu.Lock()
	standard := t.standard
	t.mu.Unlock()
	if standard != nil {
		return standard
	}
	own, cancel := context.WithDeadline(taskctx.Canceler(t.parent), t.deadline)
	t.mu.Lock()
	if t.standard == nil {
		t.standard = own
	}
	standard = t.standard
	if standard == own && !t.released {
		t.cancel = cancel
		t.mu.Unlock()
		return own
	}
	t.mu.Unlock()
	cancel()
	return standard
}

// Deadline returns the earlier of the parent's deadline and its own.
func (t *Timeout) Deadline() (time.Time, bool) {
	deadline, has := t.parent.Deadline()
	if has && deadline.Before(t.deadline) {
		return deadline, true
	}
	return t.deadline, true
}

// Done returns a channel that is closed when the context ends.
func (t *Timeout) Done() <-chan struct{} { return t.asStandard().Done() }

// Err returns nil until the context ends.
func (t *Timeout) Err() error {
	t.mu.Lock()
	untouched := t.standard == nil && !t.released
	t.mu.Unlock()
	if untouched && !t.HasRunOut() && t.parent.Err() == nil {
		return nil
	}
	return t.asStandard().Err()
}

// Value returns the parent's values.
func (t *Timeout) Value(key any) any {
	switch key {
	case taskctx.CancelKey:
		return t.asStandard().Value(key)
	case jobKey{}: // every submit asks this of a context that is not plainly a handler's
		t.inherited.Store(true)
	}
	return t.parent.Value(key)
}

func (t *Timeout) String() string { return contextName }
