package executor

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/internal/taskctx"
)

// Retry is how a pool tries a failed task again. A panic is not retried.
type Retry struct {
	// Attempts is how often a task may run in all. With 1, nothing is retried.
	Attempts int
	// Backoff is the pause before the second attempt. Each later pause is twice the one
	// before, and jitter shortens each by up to half.
	Backoff time.Duration
	// MaxBackoff is the pause at which the doubling stops, or 0 if it does not.
	MaxBackoff time.Duration
}

// Permanent returns an error that reads and matches as err does, and that a pool does not
// retry. If err is nil, so is the result.
func Permanent(err error) error {
	if err == nil {
		return nil
	}
	return &taskctx.Advice{Err: err, Permanent: true}
}

// RetryAfter returns an error that reads and matches as err does, and after which a pool pauses
// for exactly d, if the task has an attempt left. If err is nil, so is the result.
func RetryAfter(err error, d time.Duration) error {
	if err == nil {
		return nil
	}
	return &taskctx.Advice{Err: err, Pause: d}
}

// Attempt returns which attempt at its task a handler is making, counting from 1.
func Attempt(ctx context.Context) int {
	retries, _ := ctx.Value(taskctx.RetriesKey{}).(int)
	return retries + 1
}
