// Package guard calls user code. Only user code is ever recovered from: a panic
// in the pool's own code may hold the pool's lock, and must end the program.
package guard

import (
	"runtime/debug"

	"github.com/poolgen/poolgen/executor"
)

// ErrGoexit stands for a runtime.Goexit in user code, where there is no stack to report.
var ErrGoexit error = &executor.PanicError{}

// Call runs user code, and calls failed if that panics or calls runtime.Goexit.
// After a Goexit it does not return, so what must follow has to be deferred.
func Call(user func(), failed func(error)) {
	returned := false
	defer func() {
		if !returned {
			failed(Failure(recover()))
		}
	}()
	user()
	returned = true
}

// Failure describes what recover has returned. It must be called from the
// deferred function, while the stack still shows where the failure happened.
func Failure(recovered any) error {
	return &executor.PanicError{Value: recovered, Stack: debug.Stack()}
}
