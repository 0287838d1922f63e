package harness

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/kinds"
)

// Kind is a spec's kind. Eager is the elastic kind with eager admission.
type Kind = kinds.Kind

// The kinds.
const (
	Fixed     = kinds.Fixed
	Cached    = kinds.Cached
	Single    = kinds.Single
	Scheduled = kinds.Scheduled
	Elastic   = kinds.Elastic
	Eager     = kinds.Eager
)

// Traits is the structure that a spec fixes.
type Traits struct {
	Name    string
	Kind    Kind
	Ordered bool // it has a priority queue
	Context bool // its handler takes a context
	Error   bool // its handler returns an error
	Flow    []Feature
}

// Feature is a part of flow control.
type Feature = kinds.Feature

// The features.
const (
	Key   = kinds.Key
	Rate  = kinds.Rate
	Retry = kinds.Retry
	Batch = kinds.Batch
	State = kinds.State
)

func (t Traits) shape() kinds.Shape {
	shape := kinds.Shape{Kind: t.Kind}
	for _, f := range t.Flow {
		shape = shape.With(f)
	}
	return shape
}

// Has reports whether the spec names all of these features.
func (t Traits) Has(features ...Feature) bool {
	return !slices.ContainsFunc(features, func(f Feature) bool { return !slices.Contains(t.Flow, f) })
}

// Variant is a pool factory for the harness. Make one with [Typed], [Closures] or [Adapt].
type Variant struct {
	Traits
	Result bool // its handler returns a result
	New    func(Config) (Pool, error)
}

// Config is every kind's config in one. A field that a kind lacks is ignored, and Core is also Workers.
type Config struct {
	Core, Max, Queue int
	KeepAlive        time.Duration
	CoreTimeout      bool
	WhenFull         executor.Policy
	Timings          bool
	Timeout, MaxWait time.Duration
	Shed             bool

	// A new pool keeps its spec's value for each of these that is zero. The variants' specs are such that nothing binds.
	PerKey, PerKeyQueue int
	Coalesce            bool
	Rate, PerKeyRate    float64
	Burst, PerKeyBurst  int
	Retry               executor.Retry
	BatchSize           int
	BatchWait           time.Duration

	// These are the bodies of a new pool's batch handler and state function. Nil means [RunAll], and a state that does nothing.
	HandleBatch func(context.Context, []*Task) ([]int, error)
	OpenState   func(context.Context) (WorkerState, error)

	RunDelayedAfterShutdown, ContinuePeriodicAfterShutdown, CatchUp, StopOnError bool

	// A nil hook leaves the pool's own in place.
	OnReject                 func(context.Context, *Task, error) error
	BeforeExecute            func(context.Context, *Task) context.Context
	AfterExecute, OnError    func(context.Context, *Task, error)
	OnShutdown, OnTerminated func()
	Spawn                    func(func()) error
}

// WorkerState is what a worker's state does. Either function may be nil.
type WorkerState struct {
	Use   func(*Task) // before the task runs
	Close func(context.Context) error
}

// Submitter is the methods of a pool that mention only its tasks.
type Submitter[T any] interface {
	Execute(T) error
	TryExecute(T) error
	ExecuteContext(context.Context, T) error
	ExecuteAll(context.Context, []T) (int, error)
	ShutdownNow() []T
	Drain(context.Context) ([]T, error)
	Remove(func(T) bool) []T
}

// Generated is a generated pool with tasks T, results R and config C.
type Generated[T, R, C any] interface {
	executor.Managed
	Submitter[T]
	Submit(context.Context, T) (*executor.Future[R], error)
	InvokeAll(context.Context, []T) ([]*executor.Future[R], error)
	InvokeAny(context.Context, []T) (R, error)
	Map(context.Context, iter.Seq[T]) iter.Seq2[R, error]
	MapUnordered(context.Context, iter.Seq[T]) iter.Seq2[R, error]
	Pipe(context.Context, iter.Seq2[T, error]) iter.Seq2[R, error]
	Do(context.Context, T) (R, error)
	Group(context.Context) *executor.Group[T]
	Fork(context.Context) *executor.Group[T]
	Reconfigure(func(*C)) error
	Config() C
	Running() []executor.RunningTask[T]
}

// Pool is any generated pool behind one set of types. A missing result reads as 0.
type Pool interface {
	executor.Managed
	Submitter[*Task]
	Submit(context.Context, *Task) (TaskFuture, error)
	InvokeAll(context.Context, []*Task) ([]Future, error)
	InvokeAny(context.Context, []*Task) (int, error)
	Map(context.Context, iter.Seq[*Task]) iter.Seq2[int, error]
	MapUnordered(context.Context, iter.Seq[*Task]) iter.Seq2[int, error]
	Pipe(context.Context, iter.Seq2[*Task, error]) iter.Seq2[int, error]
	Do(context.Context, *Task) (int, error)
	Group(context.Context) Group
	Fork(context.Context) Group
	Reconfigure(func(*Config)) error
	Config() Config
	Running() []executor.RunningTask[*Task]

	// This needs a key.
	BusiestKeys(n int) []executor.KeyLoad[any]

	// These need the scheduled kind.
	Schedule(time.Duration, *Task) (Timer, error)
	ScheduleAt(time.Time, *Task) (Timer, error)
	ScheduleAtFixedRate(first, period time.Duration, task *Task) (Timer, error)
	ScheduleWithFixedDelay(first, delay time.Duration, task *Task) (Timer, error)
	ScheduleOn(executor.Schedule, *Task) (Timer, error)
}

// Future is what an [executor.Future] and an [executor.Timer] of any result type have in common.
type Future interface {
	Get(context.Context) (int, error)
	Done() <-chan struct{}
	Cancel() bool
	Stop() bool
}

// TaskFuture is an [executor.Future] of any result type.
type TaskFuture interface {
	Future
	Started() bool
	Join(context.Context) (int, error)
	OnDone(func(int, error))
}

// Timer is an [executor.Timer] of any result type.
type Timer interface {
	Future
	Delay() time.Duration
	Reschedule(time.Duration) bool
}

// Group is an [executor.Group] of any task type.
type Group interface {
	Go(*Task) error
	TryGo(*Task) error
	SetLimit(int)
	Wait() error
}

// Typed returns the variant of a pool whose handler takes a *Task and returns an int, if anything.
func Typed[R, C any, P Generated[*Task, R, C]](traits Traits, newPool func(...func(*C)) (P, error)) Variant {
	same := func(task *Task) *Task { return task }
	return Adapt(traits, newPool, same, same)
}

// probe is the context that makes a closure name its task instead of running it.
type probe struct {
	context.Context
	task *Task
}

// Closures returns the variant of a pool whose tasks are functions.
func Closures[C any, P Generated[func(context.Context), struct{}, C]](traits Traits, newPool func(...func(*C)) (P, error)) Variant {
	traits.Context = true
	return Adapt(traits, newPool, closureOf, taskOf)
}

func closureOf(task *Task) func(context.Context) {
	if task == nil {
		return nil
	}
	return func(ctx context.Context) {
		if asked, ok := ctx.(*probe); ok {
			asked.task = task
		} else {
			task.MustRun(ctx)
		}
	}
}

func taskOf(closure func(context.Context)) *Task {
	var asked probe
	closure(&asked)
	return asked.task
}
