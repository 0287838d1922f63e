package executor

import (
	"errors"

	"github.com/poolgen/poolgen/internal/cell"
)

// Group is a set of tasks on a shared pool that fail together: the first failure or
// refusal cancels the rest. Get one from a pool's Group or Fork, and always call Wait.
type Group[T any] struct {
	_     noCopy
	group cell.Group[T]
}

var errNoGroup = errors.New("executor: the group is nil, or did not come from a pool's Group or Fork")

// Go submits a task, waiting for room whatever the pool's policy. The Go of a group
// from Fork never waits: on a full pool it runs the task itself.
func (g *Group[T]) Go(task T) error {
	if g == nil || g.group == nil {
		return errNoGroup
	}
	return g.group.Go(task)
}

// TryGo is Go that neither waits nor runs the task: it returns [ErrFull], which leaves the group going.
func (g *Group[T]) TryGo(task T) error {
	if g == nil || g.group == nil {
		return errNoGroup
	}
	return g.group.TryGo(task)
}

// SetLimit allows the group at most n unfinished tasks, within the pool's own limits. At the
// limit, Go waits and TryGo returns [ErrFull]; the Go of a group from Fork keeps the task
// back until another has ended, and leaves it to Wait if the pool is then full. A limit below 1 changes nothing, and Wait reports it.
func (g *Group[T]) SetLimit(n int) {
	if g != nil && g.group != nil {
		g.group.SetLimit(n)
	}
}

// Wait returns the first failure or refusal, once every handler has returned. The Wait of a
// group from Fork runs the group's unstarted tasks meanwhile. Afterwards the group
// refuses tasks, and a later Wait reports that.
func (g *Group[T]) Wait() error {
	if g == nil || g.group == nil {
		return errNoGroup
	}
	return g.group.Wait()
}
