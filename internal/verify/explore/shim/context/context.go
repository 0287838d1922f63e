// Package context stands in for the standard one under the explorer. Contexts
// are real; canceling is a step, and AfterFunc uses the explorer's threads.
package context

import (
	"context"

	"github.com/poolgen/poolgen/internal/verify/explore/sched"
)

// As in the standard package.
type (
	Context         = context.Context
	CancelFunc      = context.CancelFunc
	CancelCauseFunc = context.CancelCauseFunc
)

// As in the standard package.
var (
	Background = context.Background
	TODO       = context.TODO
	Cause      = context.Cause
	Canceled   = context.Canceled

	DeadlineExceeded = context.DeadlineExceeded
	WithDeadline     = context.WithDeadline
	WithValue        = context.WithValue
	WithoutCancel    = context.WithoutCancel
)

func WithCancelCause(parent Context) (Context, CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	return ctx, func(cause error) {
		sched.Disturb()
		cancel(cause)
		sched.Step()
	}
}

func AfterFunc(ctx Context, f func()) (stop func() bool) {
	var state sched.Object
	stopped := false
	sched.GoWhen(func() bool { return stopped || ctx.Err() != nil }, func() {
		state.Write()
		if !stopped {
			f()
		}
	})
	return func() bool {
		sched.Step()
		state.Write()
		prevented := !stopped && ctx.Err() == nil
		stopped = stopped || prevented
		return prevented
	}
}
