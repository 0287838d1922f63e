package kinds

import (
	"slices"
	"sync"
	"time"
)

// Field is one entry in the table of config fields.
type Field struct {
	Name string // in the config structs
	Key  string // in a spec and in Settings; empty for a field that only a program can set
	Type Type
	Doc  string // follows the name in the doc comment of a generated field
	Help string // describes the key in the schema

	Default   Value  // the kind gives that of a size
	Signature string // of a Hook, with T for the task type

	// Only reports whether a pool has the field. If it is nil every pool does, except that
	// the table of kinds says who has which size.
	Only func(Shape) bool
	// InEverySpec lets a spec have the key even if its pool lacks the field.
	InEverySpec bool
}

// Fields is the table of config fields, in the order of the generated structs.
var Fields = []*Field{
	{
		Name: "Name", Type: PoolName,
		Doc: "labels the pool in logs, profiles and metrics. Reconfigure cannot change it.",
	},
	{
		Name: "Workers", Key: "workers", Type: WorkerCount,
		Doc:  "is how many tasks run at once.",
		Help: "The number of workers, or cpus.",
	},
	{
		Name: "Core", Key: "core", Type: WorkerCount,
		Doc:  "is how many workers stay while idle.",
		Help: "The workers kept while idle, or cpus.",
	},
	{
		Name: "Max", Key: "max", Type: WorkerCount,
		Doc:  "is the most workers there can be.",
		Help: "The most workers, or cpus.",
	},
	{
		Name: "Queue", Key: "queue", Type: Capacity,
		Doc:  "is how many tasks can wait: a capacity, or executor.Unbounded.",
		Help: "The queue's capacity, 0 for hand-off, or unbounded.",
	},
	{
		Name: "KeepAlive", Key: "keep_alive", Type: Duration, Default: Value{N: int64(time.Minute)},
		Doc:  "is how long a worker that may expire stays idle.",
		Help: "How long a worker above core stays idle, as a Go duration. The default is 60s.",
	},
	{
		// A cached pool has no core workers, so either value in its spec is true of it.
		Name: "CoreTimeout", Key: "core_timeout", Type: Bool, Only: hasCoreWorkers, InEverySpec: true,
		Doc:  "lets every worker expire, core workers included.",
		Help: "Whether core workers expire too.",
	},
	{
		Name: "WhenFull", Key: "when_full", Type: PolicyName, Default: Value{N: int64(Abort)},
		Doc:  "is what a full pool does with one more task.",
		Help: "What a full pool does with one more task. The default is abort.",
	},
	{
		Name: "Timings", Key: "timings", Type: Bool,
		Doc:  "records histograms of time queued and time running.",
		Help: "Whether to record histograms of time queued and time running.",
	},
	{
		Name: "RunDelayedAfterShutdown", Key: "run_delayed_after_shutdown", Type: Bool, Only: isScheduled, Default: Value{N: 1},
		Doc:  "keeps one-shots that are not yet due at Shutdown.",
		Help: "Whether to keep one-shots that are not yet due at shutdown. The default is true.",
	},
	{
		Name: "ContinuePeriodicAfterShutdown", Key: "continue_periodic_after_shutdown", Type: Bool, Only: isScheduled,
		Doc:  "keeps periodic tasks going after Shutdown.",
		Help: "Whether periodic tasks go on after shutdown.",
	},
	{
		Name: "CatchUp", Key: "catch_up", Type: Bool, Only: isScheduled,
		Doc:  "makes up for every missed run, instead of making one late run.",
		Help: "Whether to make up for every missed run, instead of making one late run.",
	},
	{
		Name: "StopOnError", Key: "stop_on_error", Type: Bool, Only: isScheduled,
		Doc:  "ends a periodic task at its first failure.",
		Help: "Whether a periodic task ends at its first failure.",
	},
	{
		Name: "OnReject", Type: Hook, Signature: "func(ctx context.Context, task T, reason error) error",
		Doc: "replaces WhenFull, and also sees tasks refused after shutdown. The submitter gets its error.",
	},
	{
		Name: "BeforeExecute", Type: Hook, Signature: "func(ctx context.Context, task T) context.Context",
		Doc: "runs on the worker before each task, and returns the task's context.",
	},
	{
		Name: "AfterExecute", Type: Hook, Signature: "func(ctx context.Context, task T, err error)",
		Doc: "runs on the worker after each task.",
	},
	{
		Name: "OnError", Type: Hook, Signature: "func(ctx context.Context, task T, err error)",
		Doc: "gets every panic, and each error that no future gets. Nil logs them through log/slog.",
	},
	{
		Name: "OnShutdown", Type: Hook, Signature: "func()",
		Doc: "runs once, in the first Shutdown, Close or Drain.",
	},
	{
		Name: "OnTerminated", Type: Hook, Signature: "func()",
		Doc: "runs once, after the last worker has left.",
	},
	{
		Name: "Spawn", Type: Hook, Signature: "func(run func()) error",
		Doc: "starts a worker: it must call run on another goroutine, or return an error. Nil uses a go statement.",
	},
}

func isScheduled(s Shape) bool    { return s.Kind == Scheduled }
func hasCoreWorkers(s Shape) bool { return s.Kind != Cached }

// Keyed is the fields that have a key.
var Keyed = slices.DeleteFunc(slices.Clone(Fields), func(f *Field) bool { return f.Key == "" })

// IsSize reports whether the field is one that the table of kinds hands out.
func (f *Field) IsSize() bool {
	return slices.ContainsFunc(All, f.isSizeOf)
}

func (f *Field) isSizeOf(d *Definition) bool {
	_, has := d.Sizes[f.Name]
	return has
}

// Has reports whether a pool of this shape has the field.
func (s Shape) Has(f *Field) bool {
	if f.IsSize() {
		return f.isSizeOf(s.Kind.Definition())
	}
	return f.Only == nil || f.Only(s)
}

// Filter returns those of the fields that a pool of this shape has.
func (s Shape) Filter(fields []*Field) []*Field {
	return slices.DeleteFunc(slices.Clone(fields), func(f *Field) bool { return !s.Has(f) })
}

// keyedByShape spares each new pool the search for its fields. It maps a Shape to a []*Field.
var keyedByShape sync.Map

// Keyed returns the keyed fields that a pool of this shape has. The caller must not change the slice.
func (s Shape) Keyed() []*Field {
	fields, known := keyedByShape.Load(s)
	if !known {
		fields, _ = keyedByShape.LoadOrStore(s, s.Filter(Keyed))
	}
	return fields.([]*Field)
}

// Defaults returns the default of each keyed field that the pool has. It leaves out the
// sizes that have none.
func (s Shape) Defaults() Values {
	values := Values{}
	for _, f := range s.Keyed() {
		size, isSize := s.Kind.Definition().Sizes[f.Name]
		switch {
		case !isSize:
			values[f.Name] = f.Default
		case size.Default != Value{}:
			values[f.Name] = size.Default
		}
	}
	return values
}
