package core

import (
	"context"
	"log/slog"
	"runtime/debug"

	"github.com/poolgen/poolgen/executor"
)

var errGoexit = &executor.PanicError{}

// guard runs user code, and calls failed if it panics or calls runtime.Goexit.
// After a Goexit it does not return, so what must follow has to be deferred.
func guard(user func(), failed func(error)) {
	returned := false
	defer func() {
		if !returned {
			failed(&executor.PanicError{Value: recover(), Stack: debug.Stack()})
		}
	}()
	user()
	returned = true
}

// Ordering runs the step of a submit that calls the order function, under the
// lock, and returns its panic. After a runtime.Goexit it concludes the submit.
func (p *pool) Ordering(step func()) (err error) {
	returned := false
	defer func() {
		if !returned {
			_ = p.conclude(errGoexit)
		}
	}()
	guard(step, func(failure error) { err = failure })
	returned = true
	return err
}

// runHook runs a hook whose failure has nowhere to go but the log.
func (p *pool) runHook(ctx context.Context, name string, hook func()) {
	guard(hook, func(err error) { p.log(ctx, name+" failed", err) })
}

// log leaves the task out, because it may hold secrets.
func (p *pool) log(ctx context.Context, message string, err error) {
	slog.ErrorContext(ctx, message, "pool", p.name, "error", err)
}
