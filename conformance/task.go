package conformance

import (
	"context"

	"github.com/poolgen/poolgen/internal/verify/harness"
)

// Task is the task type of a twin. [Run] makes the tasks and decides what each
// does; the twin's handler and order function only call these methods.
type Task struct{ task *harness.Task }

// Run does the task's work. It is the body of a handler that returns an error.
// A handler that takes no context passes [context.Background].
func (t *Task) Run(ctx context.Context) (int, error) { return t.task.Run(ctx) }

// MustRun is [Task.Run] for a handler that returns no error. It panics with the error instead.
func (t *Task) MustRun(ctx context.Context) int { return t.task.MustRun(ctx) }

// Compare is the body of an order function. It is negative if t is more urgent
// than other, positive if it is less urgent, and zero if they tie.
func (t *Task) Compare(other *Task) int { return t.task.Compare(other.task) }

func wrap(task *harness.Task) *Task {
	if task == nil {
		return nil
	}
	return &Task{task}
}

func unwrap(t *Task) *harness.Task { return t.task }
