package core

import (
	"context"
	"errors"
	"runtime/pprof"
	"sync/atomic"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/rt"
)

// Parts is the specialized code of one generated pool.
type Parts[T, R any] struct {
	Kind      Kind
	Queue     Queue[T, R]
	RunWorker func(*Worker[T, R]) // runs the worker's task, and more while it finds any
	Handle    func(context.Context, T) (R, error)
	IsNil     func(T) bool // nil if T has no nil to refuse
}

// Executor is everything in a pool but its queue and its hot paths.
type Executor[T, R any] struct {
	parts    Parts[T, R]
	lockFree Ring[T, R]     // nil unless the queue is one
	unlinker Unlinker[T, R] // the same
	intake   *intake[T, R]  // nil unless the queue is a DelayQueue

	// Written under the lock by Init and Reconfigure. Publishes a Config that never changes.
	config atomic.Pointer[Config[T]]
	// Set once, under the lock, before the config that turns timings on.
	timings atomic.Pointer[timings]
	// Set by a submitter before the pool's first series is admitted, under a lock that orders it before shutdown's look.
	periodic atomic.Bool

	forSubmit, forCall, forDelayed, forDue, forExecute, forValues origin[T, R]

	pool
	notes   notes[T, R]
	rally   rally[T, R]
	watches watches[T, R]

	spare *submitter[T, R] // left by a blocked submitter for the next, under the lock

	// Stored by ExecuteContext, and cleared by idle workers. Publishes a job that never changes.
	lastCarrier atomic.Pointer[Job[T, R]]

	// Of a scheduled pool, under the lock.
	draining   int     // Drain calls in progress
	drainBy    Instant // their earliest deadline
	handedBack []T     // what they have yet to collect
}

// Init prepares the Executor of a new pool.
func (x *Executor[T, R]) Init(parts Parts[T, R], config Config[T]) error {
	if err := config.validate(parts.Kind); err != nil {
		return err
	}
	x.parts, x.typed = parts, x
	x.kind, x.name, x.multicore = parts.Kind, config.Name, rt.Multicore()
	x.labels = pprof.WithLabels(context.Background(), pprof.Labels("pool", x.name))
	x.ctx, x.cancel = context.WithCancelCause(x.labels)
	x.terminated = make(chan struct{})
	x.clock.epoch = rt.NewEpoch()
	x.alarmAt, x.trimAt, x.surveys.at, x.drainBy, x.clock.horizon = Never, Never, Never, Never, Never
	x.ctl.Init()

	if x.lockFree, _ = parts.Queue.(Ring[T, R]); x.lockFree != nil {
		x.ring = x.lockFree.Ends()
	} else {
		x.locked = parts.Queue
	}
	x.unlinker, _ = parts.Queue.(Unlinker[T, R])
	if x.timers, _ = parts.Queue.(DelayQueue); x.timers != nil {
		x.intake = new(intake[T, R])
	}

	x.rally.rest, x.rally.nextRest = shortestRest, shortestRest
	x.forSubmit = x.own(origin[T, R]{rallies: true})
	x.forCall = x.own(origin[T, R]{rallies: true, noting: true})
	x.forDelayed = x.own(origin[T, R]{loud: true, offered: true})
	x.forDue = x.own(origin[T, R]{loud: true})
	x.forExecute = x.own(origin[T, R]{loud: true, detached: true})
	x.forValues = x.own(origin[T, R]{loud: true, detached: true, shared: true})
	x.apply(&config)
	return nil
}

func (x *Executor[T, R]) apply(config *Config[T]) {
	if config.Timings && x.timings.Load() == nil {
		x.timings.Store(new(timings))
	}
	x.config.Store(config)
	x.hooked.Store(config.BeforeExecute != nil || config.AfterExecute != nil || config.Timings)
	x.configure(&config.Settings)
}

// Config returns the current configuration.
func (x *Executor[T, R]) Config() Config[T] { return *x.config.Load() }

// ErrNilFunc is the error of a call that was given a nil function.
var ErrNilFunc = errors.New("executor: nil function")

// Reconfigure applies an edit whole or not at all. The edit runs unlocked, so
// it runs again if another Reconfigure has come between.
func (x *Executor[T, R]) Reconfigure(edit func(Config[T]) Config[T]) error {
	x.survey()
	for {
		old := x.config.Load()
		config := edit(*old)
		if config.Name != old.Name {
			return &executor.ConfigError{Field: "Name", Problem: "cannot change once the pool exists"}
		}
		if err := config.validate(x.kind); err != nil {
			return err
		}
		x.lock()
		current := x.config.Load() == old
		if current {
			x.apply(&config)
			x.dropUnwantedTimers()
			x.staff()
		}
		x.unlock()
		if current {
			return nil
		}
	}
}

// report passes a task's failure to OnError.
func (x *Executor[T, R]) report(ctx context.Context, task T, err error) {
	if hook := x.config.Load().OnError; hook != nil {
		x.runHook(ctx, "OnError", func() { hook(ctx, task, err) })
	} else {
		x.log(ctx, "task failed", err)
	}
}

// Clock returns the pool's clock, for its delay queue.
func (x *Executor[T, R]) Clock() *Clock { return &x.clock }
