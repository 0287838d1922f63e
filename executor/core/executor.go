package core

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/ctl"
	"github.com/poolgen/poolgen/internal/kinds"
	"github.com/poolgen/poolgen/internal/layout"
	"github.com/poolgen/poolgen/internal/sched"
)

// ErrNilFunc is the error of a call that was given a nil function.
var ErrNilFunc = errors.New("executor: nil function")

// Parts is the specialized code of one generated pool.
type Parts[T, R any] struct {
	Shape     Shape
	Queue     queue.Queue[T]
	Layers    []queue.Layer[T]                    // around the queue, the innermost first
	RunWorker func(*Worker[T, R])                 // runs the worker's task, and more while it can take them without the lock
	Handle    func(context.Context, T) (R, error) // for tasks that run in place; nil with batches or state
	IsNil     func(T) bool                        // nil if T has no nil to refuse

	// OpenState, if not nil, makes one worker's state. That takes the place of RunWorker.
	OpenState func(context.Context) (WorkerState[T, R], error)
}

// Executor is everything in a pool but its queue and its hot paths.
type Executor[T, R any] struct {
	// Fixed by Init.
	parts  Parts[T, R]
	queue  queue.Queue[T] // the outermost layer
	traits queue.Traits
	name   string
	ctx    context.Context // of the tasks that bring none

	// Each is nil unless the queue, or one of its layers, is one.
	leaser   queue.Leaser[T]
	gate     queue.Gate
	ticketer queue.Ticketer[T]
	batcher  queue.Batcher[T]

	needsWorker bool // no task can run on its caller's goroutine

	// Written under the lock by Init and Reconfigure. It publishes a Config that never changes.
	config atomic.Pointer[Config[T]]
	// Written after config, of which they are a summary. They order nothing: a stale value
	// is as if the change had come a moment later.
	hooked, timed atomic.Bool
	// Set once, under the lock, before the config that turns timings on, which it is published by.
	timings atomic.Pointer[timings[T]]
	// See shed.go.
	shedder shedder

	home    cell.Home
	origins [cell.Called + 1]cell.Origin // for the kinds of job that belong to no set

	sched sched.Scheduler

	// Under the scheduler's lock.
	scratch  queue.Entry[T] // for an entry on its way into or out of the queue; empty between holds
	closing  closing[T]
	arrivals arrivals
	states   states

	// Added to by whoever ends a task. It orders nothing.
	late atomic.Uint64

	// Stored by ExecuteContext, and cleared by whoever has done with a task that has it.
	// It publishes a job of the kind Values, which never changes.
	lastValues atomic.Pointer[cell.Job]

	walking    sync.Mutex // taken before the scheduler's lock; a queue can have one Walk at a time
	streams    streams
	submitters sync.Pool // of *blockedSubmitter[T]
	offered    sync.Pool // of *Worker[T, R] that may be on offer, which keeps each with one processor
	guests     sync.Pool // of *Worker[T, R]
	batches    sync.Pool // of *batch[T, R]
}

// Init prepares the Executor of a new pool.
func (x *Executor[T, R]) Init(parts Parts[T, R], config Config[T]) error {
	err := config.validate(parts.Shape, goName)
	if err != nil {
		return err
	}
	x.parts, x.name = parts, config.Name
	x.stackQueues()
	x.home.Init((*futures[T, R])(x), x.name)
	x.ctx = x.home.Stopper.Context()
	for kind := range x.origins {
		x.origins[kind] = cell.Origin{Kind: cell.Kind(kind), Home: &x.home}
	}
	x.closing.until = queue.Never
	x.sched.Init(x.queue, (*host[T, R])(x))
	x.apply(&config)
	return nil
}

func (x *Executor[T, R]) apply(config *Config[T]) {
	if config.Timings && x.timings.Load() == nil {
		x.timings.Store(new(timings[T]))
	}
	x.config.Store(config)
	x.hooked.Store(config.BeforeExecute != nil || config.AfterExecute != nil || config.Timings || config.Shed || config.Timeout > 0)
	x.shedder.configure(config.Shed)
	x.timed.Store(config.Timings)
	x.sched.Configure(x.schedulerLimits(config))
	if x.gate != nil {
		x.gate.Configure(config.flow(x.parts.Shape))
	}
	x.discardOverdue()
}

// Config returns the current configuration.
func (x *Executor[T, R]) Config() Config[T] { return *x.config.Load() }

// Reconfigure applies an edit whole or not at all. The edit runs unlocked, so
// it runs again if another Reconfigure has come between.
func (x *Executor[T, R]) Reconfigure(edit func(Config[T]) Config[T]) error {
	return x.reconfigure(edit, goName)
}

func (x *Executor[T, R]) reconfigure(edit func(Config[T]) Config[T], nameOf func(*kinds.Field) string) error {
	for {
		old := x.config.Load()
		config := edit(*old)
		if config.Name != old.Name {
			return &executor.ConfigError{Field: "Name", Problem: "cannot change once the pool exists"}
		}
		err := config.validate(x.parts.Shape, nameOf)
		if err != nil {
			return err
		}
		x.sched.LockAfterExpiry()
		if x.config.Load() != old {
			x.sched.Unlock()
			continue
		}
		x.apply(&config)
		if x.sched.State() == ctl.Shutdown {
			x.closeQueue()
		}
		x.sched.StartNeededWorkers()
		x.sched.Unlock()
		return nil
	}
}

// Prestart starts up to n core workers and returns how many it started.
func (x *Executor[T, R]) Prestart(n int) int {
	x.sched.Lock()
	started := x.sched.Prestart(n)
	x.sched.Unlock()
	return started
}

// SetPaused keeps tasks from starting, or lets them start again.
func (x *Executor[T, R]) SetPaused(paused bool) {
	x.sched.LockAfterExpiry()
	x.sched.SetPaused(paused)
	x.sched.Unlock()
}

// Name returns the pool's name.
func (x *Executor[T, R]) Name() string { return x.name }

// State returns the pool's state.
func (x *Executor[T, R]) State() executor.State { return publicState(x.sched.State()) }

func publicState(state ctl.State) executor.State { return executor.State(state - ctl.Running) }

// Stats returns a snapshot.
func (x *Executor[T, R]) Stats() executor.Stats {
	x.sched.LockAfterExpiry()
	s := x.sched.Snapshot()
	_, most, capacity := x.config.Load().sizes(x.parts.Shape.Kind)
	x.sched.Unlock()
	return executor.Stats{
		State: publicState(s.State), Paused: s.Paused, Workers: s.Workers, Busy: s.Busy, Active: s.Active, Largest: s.Largest,
		Queued: s.Queued, Blocked: s.Blocked, MaxWorkers: most, Capacity: capacity,
		Accepted: s.Accepted, Completed: s.Completed, Failed: s.Failed, Rejected: s.Rejected,
		Discarded: s.Discarded, Canceled: s.Canceled, Returned: s.Returned, CallerRan: s.CallerRan,
		Retried: s.Retried, Late: x.late.Load(),
	}
}

// Clock returns the pool's clock, for its queue.
func (x *Executor[T, R]) Clock() *queue.Clock { return x.sched.Clock() }

// Context returns what the handler of a task with no job gets.
func (x *Executor[T, R]) Context() context.Context { return x.ctx }

// Hooked reports whether even a task with no job needs Begin and End.
func (x *Executor[T, R]) Hooked() bool { return x.hooked.Load() }

// Timed reports whether each task must note when it came.
func (x *Executor[T, R]) Timed() bool { return x.timed.Load() }

// newJob returns a job with a result of type V, and with no parent yet. V is the pool's own
// result type, or any type if that is empty.
func newJob[V, T, R any](x *Executor[T, R], origin *cell.Origin) (job *cell.Job) {
	if x.traits.Timed {
		job = layout.NewJobWithTask[T, V]()
	} else {
		job = layout.NewJob[V]()
	}
	job.Origin = origin
	return job
}

// host is the Executor as the scheduler sees it.
type host[T, R any] Executor[T, R]

func (h *host[T, R]) NewWorker() *sched.Worker { return &(*Executor[T, R])(h).newWorker().record }

func (h *host[T, R]) FailQueued(cause error) {
	x := (*Executor[T, R])(h)
	x.sched.Later(func() { x.failQueued(cause, x.sched.Unattended) })
}

func (h *host[T, R]) Tend() {
	h.queue.Tend()
	(*Executor[T, R])(h).discardOverdue()
}

func (h *host[T, R]) Terminating() {
	x := (*Executor[T, R])(h)
	x.sched.Lock()
	x.arrivals = arrivals{} // the alarm that would let go of them has been stopped
	x.sched.Unlock()
	x.runHook(x.ctx, "OnTerminated", x.config.Load().OnTerminated)
}
