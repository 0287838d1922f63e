package taskctx

import (
	"context"
	"fmt"
)

var (
	// ErrCanceled is executor.ErrCanceled.
	ErrCanceled error = canceled("executor: task canceled")

	// ErrReturned is the cause of a context that has ended only because its task has.
	ErrReturned error = canceled("executor: the task's context has ended because its handler returned")
)

// canceled is a string so that it marshals to JSON as its message.
type canceled string

func (e canceled) Error() string { return string(e) }
func (canceled) Unwrap() error   { return context.Canceled }

// ending is the error of a context that has ended, with its cause. It builds its
// text only on demand, because one long cause may end a million tasks. Nor does it
// call the cause's methods before then, since they are user code.
type ending struct {
	outcome    error // what the ending led to, or nil
	err, cause error
}

// Ended returns the error of a context that has ended. It also matches the cause.
func Ended(ctx context.Context) error {
	err, cause := ctx.Err(), context.Cause(ctx)
	if cause == err { //nolint:errorlint // only the very same error adds nothing
		return err
	}
	return &ending{err: err, cause: cause}
}

// Because returns an error that matches outcome, and the error and cause of a
// context that has ended. It does not match what outcome wraps, so a deadline's
// ErrCanceled does not match context.Canceled.
func Because(ctx context.Context, outcome error) error {
	return &ending{outcome, ctx.Err(), context.Cause(ctx)}
}

func (e *ending) Is(target error) bool { return target == e.outcome }

func (e *ending) Unwrap() []error { return []error{e.err, e.cause} }

func (e *ending) Error() string {
	text := e.err.Error()
	if e.cause != e.err { //nolint:errorlint // as in Ended
		text = fmt.Sprintf("%s: %v", text, e.cause)
	}
	if e.outcome != nil {
		text = e.outcome.Error() + ": " + text
	}
	return text
}
