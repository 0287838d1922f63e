package core

import (
	"context"
	"log/slog"

	"github.com/poolgen/poolgen/internal/guard"
)

// report passes a task's failure to OnError.
func (x *Executor[T, R]) report(ctx context.Context, task T, err error) {
	hook := x.config.Load().OnError
	if hook == nil {
		x.log(ctx, "task failed", err)
		return
	}
	x.runHook(ctx, "OnError", func() { hook(ctx, task, err) })
}

// runHook runs a hook, which may be nil, whose failure has nowhere to go but the log.
func (x *Executor[T, R]) runHook(ctx context.Context, name string, hook func()) {
	if hook != nil {
		guard.Call(hook, func(err error) { x.log(ctx, name+" failed", err) })
	}
}

// log leaves the task out, because it may hold secrets.
func (x *Executor[T, R]) log(ctx context.Context, message string, err error) {
	slog.ErrorContext(ctx, message, "pool", x.name, "error", err)
}
