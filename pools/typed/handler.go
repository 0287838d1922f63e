package typed

import "context"

// handler holds a caller's function, since a spec can name only a declared function or method.
type handler[T, R any] struct {
	handle func(context.Context, T) (R, error)
}

func (h handler[T, R]) run(ctx context.Context, task T) (R, error) { return h.handle(ctx, task) }

// orderedHandler is a handler with the order of its tasks.
type orderedHandler[T, R any] struct {
	handler[T, R]
	order func(a, b T) int
}

func (h orderedHandler[T, R]) compare(a, b T) int { return h.order(a, b) }

// keyedHandler is a handler with the function that gives its tasks' keys.
type keyedHandler[T, R any, K comparable] struct {
	handler[T, R]
	key func(T) K
}

func (h keyedHandler[T, R, K]) keyOf(task T) K { return h.key(task) }

// batchHandler is handler for a function that takes a batch.
type batchHandler[T, R any] struct {
	handle func(context.Context, []T) ([]R, error)
}

func (h batchHandler[T, R]) run(ctx context.Context, tasks []T) ([]R, error) {
	return h.handle(ctx, tasks)
}
