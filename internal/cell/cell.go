package cell

import (
	"context"
	"errors"
	"time"
)

// ErrNilContext is the error of a call that was given a nil context.
var ErrNilContext = errors.New("executor: nil context")

// Task is the pool's side of a future.
type Task interface {
	State() *State
	Cancel() bool
	Stop() bool
}

// Timer is the pool's side of a timer.
type Timer interface {
	Task
	Delay() time.Duration
	Reschedule(time.Duration) bool
}

// Cell is a future or a timer.
type Cell[R any] struct {
	task  Task
	value R // written by the worker that owns the Running phase
}

// Bind ties a new cell to its task.
func (c *Cell[R]) Bind(task Task) { c.task = task }

// Task returns the pool's side.
func (c *Cell[R]) Task() Task { return c.task }

// Set stores the value that the step to Succeeded or Failed will publish.
func (c *Cell[R]) Set(value R) { c.value = value }

// Get waits for the result, or for ctx to end.
func (c *Cell[R]) Get(ctx context.Context) (value R, err error) {
	if ctx == nil {
		return value, ErrNilContext
	}
	state := c.task.State()
	if !state.Phase().Final() && !state.Wait(ctx.Done()) {
		return value, ctx.Err()
	}
	return c.Result(state)
}

// Result returns the result of the cell's task, which has ended in this state.
func (c *Cell[R]) Result(state *State) (value R, err error) {
	switch state.Phase() {
	case Succeeded:
		return c.value, nil
	case Failed:
		return c.value, state.Err()
	default: // a canceled handler may still be about to write the value
		return value, state.Err()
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
