package executor

import "context"

// Executor is the ways to give a pool one task. Every pool with tasks T and results R is
// one. Take it as a parameter, and a test can pass a fake: see [NewPromise].
type Executor[T, R any] interface {
	// Execute submits a task whose error goes to the pool's OnError.
	Execute(task T) error
	// ExecuteContext is Execute, and passes ctx's values to the handler.
	ExecuteContext(ctx context.Context, task T) error
	// Submit submits a task that ctx governs, and returns its future.
	Submit(ctx context.Context, task T) (*Future[R], error)
	// Do runs a task within the pool's limits, and returns its result.
	Do(ctx context.Context, task T) (R, error)
}

// Observable is what a metrics exporter reads. Every pool is one.
type Observable interface {
	Name() string
	Stats() Stats
	Timings() Timings
}

// Managed is the methods of a pool that do not mention its tasks. Every pool is one, so a
// service can watch, tune and shut down all its pools alike.
type Managed interface {
	Observable
	State() State
	Settings() Settings
	Apply(settings Settings) error
	Prestart(n int) int
	Pause()
	Resume()
	WaitIdle(ctx context.Context) error
	Shutdown()
	AwaitTermination(ctx context.Context) error
	Close() error
}
