package taskctx

import (
	"context"
	"runtime/pprof"
)

// The private keys under which two standard packages look things up in a context.
// A context of ours must answer them itself, and pass all others to its submitter's.
var (
	// CancelKey finds the standard context that holds the cause, and that a derived
	// context can register with instead of starting a goroutine.
	CancelKey = keyAskedBy(func(ctx context.Context) { _ = context.Cause(ctx) })

	// LabelsKey finds the profile labels.
	LabelsKey = keyAskedBy(func(ctx context.Context) { pprof.Label(ctx, "") })
)

// keyRecorder is a context that has ended, and notes the key that it is asked for.
type keyRecorder struct {
	context.Context
	key any
}

func (*keyRecorder) Err() error { return context.Canceled }

func (r *keyRecorder) Value(key any) any {
	r.key = key
	return nil
}

func keyAskedBy(ask func(context.Context)) any {
	recorder := &keyRecorder{Context: context.Background()}
	ask(recorder)
	return recorder.key
}

// Canceler returns the standard context that ends ctx, or else ctx itself. Whoever
// waits for the end of many contexts through one of them uses it, so as not to
// keep the values of that one.
func Canceler(ctx context.Context) context.Context {
	canceler, found := ctx.Value(CancelKey).(context.Context)
	if found && canceler.Done() == ctx.Done() {
		return canceler
	}
	return ctx
}
