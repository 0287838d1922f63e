package executor

import "github.com/poolgen/poolgen/internal/cell"

// Group is a set of tasks on a shared pool that fail together: the first
// failure or refusal cancels the rest. Always call Wait.
type Group[T any] cell.Group[T]

func (g *Group[T]) members() cell.Members[T] { return (*cell.Group[T])(g).Members() }

// Go submits a task, waiting for room whatever the pool's policy. The group's
// handlers may call it, but on a bounded pool they should use TryGo, because
// they may be waiting for themselves.
func (g *Group[T]) Go(task T) error { return g.members().Go(task) }

// TryGo is Go without the wait: it returns [ErrFull], which leaves the group going.
func (g *Group[T]) TryGo(task T) error { return g.members().TryGo(task) }

// Wait returns the first failure or refusal, once every handler has returned.
// After that the group refuses tasks.
func (g *Group[T]) Wait() error { return g.members().Wait() }
