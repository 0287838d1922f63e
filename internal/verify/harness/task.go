package harness

import (
	"cmp"
	"context"
	"runtime"
	"sync/atomic"
)

// Task is the task type of every pool under test.
type Task struct {
	ID   int
	Rank int                                // a priority queue runs the lowest first
	Key  any                                // see KeyOf
	Do   func(context.Context) (int, error) // nil returns the ID

	// Added to by each run. Orders nothing.
	runs atomic.Int32
	// Stored by BeforeExecute for a handler that takes no context, and read on the same worker.
	hookContext atomic.Pointer[context.Context]
}

// Run is the body of a handler that returns an error.
func (t *Task) Run(ctx context.Context) (int, error) {
	t.runs.Add(1)
	if hooked := t.hookContext.Load(); hooked != nil {
		ctx = *hooked
	}
	if t.Do == nil {
		return t.ID, nil
	}
	return t.Do(ctx)
}

// MustRun is the body of a handler that cannot return an error, and so panics with it.
func (t *Task) MustRun(ctx context.Context) int {
	result, err := t.Run(ctx)
	if err != nil {
		panic(err)
	}
	return result
}

// Runs returns how often the task has started.
func (t *Task) Runs() int { return int(t.runs.Load()) }

// Ranks that make Compare panic, and call runtime.Goexit.
const (
	Unordered = -1<<30 + iota
	Exiting
)

// Compare is the body of an order function.
func (t *Task) Compare(other *Task) int {
	if t.Rank == Unordered || other.Rank == Unordered {
		panic("harness: these tasks have no order")
	}
	if t.Rank == Exiting || other.Rank == Exiting {
		runtime.Goexit()
	}
	return cmp.Compare(t.Rank, other.Rank)
}

// KeyOf is the body of a key function. A task with no Key shares its key with no other, and a Key that is a func() any is called.
func (t *Task) KeyOf() any {
	switch key := t.Key.(type) {
	case nil:
		return new(byte)
	case func() any:
		return key()
	default:
		return key
	}
}

// RunAll is the body of a batch handler. It runs every task, and fails if any does.
func RunAll(ctx context.Context, tasks []*Task) (results []int, err error) {
	results = make([]int, len(tasks))
	for i, task := range tasks {
		result, failure := task.Run(ctx)
		results[i], err = result, cmp.Or(err, failure)
	}
	return results, err
}
