package core

import (
	"context"
	"log/slog"
	"runtime/debug"

	"github.com/poolgen/poolgen/executor"
)

var errGoexit = &executor.PanicError{}

// Recovered turns the result of recover into an error; nil means runtime.Goexit.
func Recovered(value any) error { return &executor.PanicError{Value: value, Stack: debug.Stack()} }

// guard runs user code, and calls failed if it panics or calls runtime.Goexit.
// After a Goexit it does not return, so what must follow has to be deferred.
func guard(user func(), failed func(error)) {
	returned := false
	defer func() {
		if !returned {
			failed(Recovered(recover()))
		}
	}()
	user()
	returned = true
}

// runHook runs a hook whose failure has nowhere to go but the log.
func (p *pool) runHook(ctx context.Context, name string, hook func()) {
	guard(hook, func(err error) { p.log(ctx, name+" failed", err) })
}

// log leaves the task out, because it may hold secrets.
func (p *pool) log(ctx context.Context, message string, err error) {
	slog.ErrorContext(ctx, message, "pool", p.name, "error", err)
}
