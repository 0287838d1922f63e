package cell

import (
	"context"
	"errors"
	"time"
	"unsafe"
)

// ErrNilContext is the error of a call that was given a nil context.
var ErrNilContext = errors.New("executor: nil context")

// Owner is the pool's side of futures and timers.
type Owner interface {
	Wait(s *State, abort <-chan struct{}) bool // State.Wait for a task that its own context may end
	Watch(*State)                              // lets that context end it with nobody in Wait
	Cancel(*State) bool
	Stop(*State) bool
	Delay(*State) time.Duration
	Reschedule(*State, time.Duration) bool
}

// Cell is a future or a timer.
type Cell[R any] struct {
	value R // written by the worker that owns the Running phase
	state State
}

// Of returns the cell around a state, which must follow a value of type R in its allocation.
func Of[R any](s *State) *Cell[R] {
	var c *Cell[R]
	return (*Cell[R])(unsafe.Add(unsafe.Pointer(s), -int(unsafe.Offsetof(c.state))))
}

// State returns the cell's state.
func (c *Cell[R]) State() *State { return &c.state }

// Set stores the value that the step to Succeeded or Failed will publish.
func (c *Cell[R]) Set(value R) { c.value = value }

// Get waits for the result, or for ctx to end.
func (c *Cell[R]) Get(ctx context.Context) (value R, err error) {
	if ctx == nil {
		return value, ErrNilContext
	}
	if s := &c.state; !s.Phase().Final() && !(*s.Owner).Wait(s, ctx.Done()) {
		return value, ctx.Err()
	}
	return c.Result()
}

// Result returns the result of the cell's task, which has ended.
func (c *Cell[R]) Result() (value R, err error) {
	switch c.state.Phase() {
	case Succeeded:
		return c.value, nil
	case Failed:
		return c.value, c.state.Err()
	default: // a canceled handler may still be about to write the value
		return value, c.state.Err()
	}
}

// Members is the pool's side of a group.
type Members[T any] interface {
	Go(task T) error
	TryGo(task T) error
	Wait() error
}

// Group is a set of tasks that fail together.
type Group[T any] struct{ members Members[T] }

// NewGroup wraps the pool's side.
func NewGroup[T any](members Members[T]) *Group[T] { return &Group[T]{members} }

// Members returns the pool's side.
func (g *Group[T]) Members() Members[T] { return g.members }
