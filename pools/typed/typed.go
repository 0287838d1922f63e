// Package typed has ready-made executors for tasks of any one type. A pool is given its
// handler once, and then takes tasks as plain values, with no closure for each:
//
//	p, err := typed.NewFixed(resize, 8, 1024) // resize is a func(context.Context, string) ([]byte, error)
//	...
//	defer p.Close()
//	thumbnail, err := p.Do(ctx, "cat.png")
//
// A constructor infers the task type T and the result type R from the handler. A queue's
// capacity is a number, 0 for hand-off, or executor.Unbounded. Each option edits a config
// that arrives filled with the defaults. A pool starts workers as tasks come; shut it down
// to release them.
//
// These pools are poolgen's own output. One that is generated for a handler calls it
// directly, where these call it through a function value.
package typed

import (
	"context"
	"errors"
)

var (
	errNilHandler = errors.New("typed: nil handler")
	errNilOrder   = errors.New("typed: nil order")
	errNilKey     = errors.New("typed: nil key function")
)

// NewFixed returns a pool that calls h on up to that many workers, and queues the other tasks.
func NewFixed[T, R any](h func(context.Context, T) (R, error), workers, queue int, options ...func(*FixedConfig[T])) (*Fixed[T, R], error) {
	if h == nil {
		return nil, errNilHandler
	}
	return newFixed(handler[T, R]{h}, workers, queue, options...)
}

// NewCached returns a pool that calls h for each task at once, on an idle worker or a new one.
func NewCached[T, R any](h func(context.Context, T) (R, error), options ...func(*CachedConfig[T])) (*Cached[T, R], error) {
	if h == nil {
		return nil, errNilHandler
	}
	return newCached(handler[T, R]{h}, options...)
}

// NewSingle returns a pool that calls h for one task at a time, in order.
func NewSingle[T, R any](h func(context.Context, T) (R, error), queue int, options ...func(*SingleConfig[T])) (*Single[T, R], error) {
	if h == nil {
		return nil, errNilHandler
	}
	return newSingle(handler[T, R]{h}, queue, options...)
}

// NewElastic returns a pool that calls h on up to coreWorkers workers, and on up to
// maxWorkers while its queue is full.
func NewElastic[T, R any](h func(context.Context, T) (R, error), coreWorkers, maxWorkers, queue int, options ...func(*ElasticConfig[T])) (*Elastic[T, R], error) {
	if h == nil {
		return nil, errNilHandler
	}
	return newElastic(handler[T, R]{h}, coreWorkers, maxWorkers, queue, options...)
}

// NewScheduled returns a pool that calls h on up to that many workers: at once,
// after a delay or periodically.
func NewScheduled[T, R any](h func(context.Context, T) (R, error), workers int, options ...func(*ScheduledConfig[T])) (*Scheduled[T, R], error) {
	if h == nil {
		return nil, errNilHandler
	}
	return newScheduled(handler[T, R]{h}, workers, options...)
}

// NewPriority is [NewFixed] with a queue that starts its smallest task first. The order
// compares as [cmp.Compare] does. It runs under the pool's lock, so it must not call the pool.
func NewPriority[T, R any](h func(context.Context, T) (R, error), order func(a, b T) int, workers, queue int, options ...func(*PriorityConfig[T])) (*Priority[T, R], error) {
	if h == nil {
		return nil, errNilHandler
	}
	if order == nil {
		return nil, errNilOrder
	}
	return newPriority(orderedHandler[T, R]{handler[T, R]{h}, order}, workers, queue, options...)
}

// NewKeyed is [NewFixed] for tasks that have keys. Those with one key run one at a time, in the
// order of their arrival, and keys take turns. The key function runs on the submitter. Options
// can set limits for each key, a rate and retries; by default there are none. The queue cannot be 0.
func NewKeyed[T, R any, K comparable](h func(context.Context, T) (R, error), key func(T) K, workers, queue int, options ...func(*KeyedConfig[T])) (*Keyed[T, R, K], error) {
	if h == nil {
		return nil, errNilHandler
	}
	if key == nil {
		return nil, errNilKey
	}
	return newKeyed(keyedHandler[T, R, K]{handler[T, R]{h}, key}, workers, queue, options...)
}

// NewBatch is [NewFixed] for a handler that takes several tasks at once, and returns a result for
// each in the same order. It must not keep the slice of tasks. By default a batch starts when it has
// 100 tasks or its oldest has waited 10 ms. Options can change that, and set a rate and retries; by
// default there are none. The queue cannot be 0.
func NewBatch[T, R any](h func(context.Context, []T) ([]R, error), workers, queue int, options ...func(*BatchConfig[T])) (*Batch[T, R], error) {
	if h == nil {
		return nil, errNilHandler
	}
	return newBatch(batchHandler[T, R]{h}, workers, queue, options...)
}
