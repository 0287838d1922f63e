package executor

import (
	"encoding/json"
	"fmt"
	"log/slog"

	"github.com/poolgen/poolgen/internal/taskctx"
)

// Errors to test for with [errors.Is].
var (
	// ErrFull refuses a task because unfinished tasks fill both the workers and the queue.
	ErrFull error = sentinel("executor: pool is full")
	// ErrOverloaded refuses a task that could not meet its deadline, if the pool sheds load. It is
	// also the error of a task that has waited for the pool's MaxWait. It matches ErrFull too.
	ErrOverloaded error = overloaded("executor: pool is overloaded")
	// ErrShutdown refuses a task after shutdown. It is also the error of a task
	// that was handed back, and the cause of a context that ShutdownNow cancels. A handler
	// may return that cause, so only [Future.Started] tells whether a task has run.
	ErrShutdown error = sentinel("executor: pool is shut down")
	// ErrDiscarded is the error of a task that a policy dropped or a later task replaced,
	// that waited too long, or that was left with no worker because none could be started.
	ErrDiscarded error = sentinel("executor: task discarded")
	// ErrCanceled is the error of a task that was canceled or removed, or whose context
	// ended before it started. It also matches [context.Canceled], unless a deadline was the reason.
	ErrCanceled = taskctx.ErrCanceled
	// ErrNilTask refuses a nil function, pointer, channel or interface.
	ErrNilTask error = sentinel("executor: nil task")
)

// sentinel is a string so that it marshals to JSON as its message.
type sentinel string

func (e sentinel) Error() string { return string(e) }

// overloaded is a sentinel that wraps ErrFull.
type overloaded string

func (e overloaded) Error() string { return string(e) }
func (overloaded) Unwrap() error   { return ErrFull }

// PanicError is a panic, or a call of [runtime.Goexit], in a task or a hook.
type PanicError struct {
	Value any    // what was passed to panic; nil for Goexit
	Stack []byte // the stack of the goroutine at that point
}

func (e *PanicError) Error() string {
	if e.Value == nil {
		return "executor: runtime.Goexit called"
	}
	return fmt.Sprintf("executor: panic: %v", e.Value)
}

// Unwrap returns the panic's value if that is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

// LogValue logs the message and the stack.
func (e *PanicError) LogValue() slog.Value {
	return slog.GroupValue(slog.String("message", e.Error()), slog.String("stack", string(e.Stack)))
}

// MarshalJSON writes the message and the stack, since Value may have no JSON form.
func (e *PanicError) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]string{"message": e.Error(), "stack": string(e.Stack)})
}

// ConfigError is one fault in a pool's configuration.
type ConfigError struct {
	Field   string `json:"field"`   // the config field to change
	Problem string `json:"problem"` // what is wrong with it
}

func (e *ConfigError) Error() string { return "executor: " + e.Field + " " + e.Problem }
