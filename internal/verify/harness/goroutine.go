package harness

import (
	"context"
	"runtime"
	"strings"
)

// goroutine returns the number of the calling goroutine, from the first line of its stack.
func goroutine() string {
	stack := make([]byte, 64)
	return strings.Fields(string(stack[:runtime.Stack(stack, false)]))[1]
}

// located makes a task record the goroutine that runs it.
func located(task *Task) (ranOn *string) {
	ranOn = new(string)
	do := task.Do
	task.Do = func(ctx context.Context) (int, error) {
		*ranOn = goroutine()
		return do(ctx)
	}
	return ranOn
}

// asyncOn is async, and also returns the goroutine that makes the call.
func asyncOn(call func() error) (outcome <-chan error, caller string) {
	outcome = async(func() error {
		caller = goroutine()
		return call()
	})
	return outcome, caller
}
