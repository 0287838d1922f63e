package kinds

import (
	"slices"
	"strings"
	"sync"
	"time"
)

// Field is one entry in the table of config fields.
type Field struct {
	Name string // in the config structs; Outer.Inner for a field inside another
	Key  string // in a spec and in Settings, as group.key if it is nested; empty for a field that only a program can set
	Type Type
	Doc  string // follows the name in the doc comment of a generated field
	Help string // describes the key in the schema

	Default   Value  // the kind gives that of a size
	Signature string // of a Hook, with T for the task type
	Required  bool   // it has no default, so a spec that names its feature must give it
	Least     int    // the smallest Capacity that is valid
	Most      int    // the largest Count that is valid

	// Needs is the feature without which no pool has the field, if there is one.
	Needs Feature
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
		Name: "Timeout", Key: "timeout", Type: Duration,
		Doc:  "is the deadline of each attempt at a task, from its start, or 0 for none.",
		Help: "The deadline of each attempt at a task, from its start. The default is 0, for none.",
	},
	{
		Name: "MaxWait", Key: "max_wait", Type: Duration, Only: keepsBacklog,
		Doc:  "is how long a task may wait to start before it is discarded with executor.ErrOverloaded, or 0 for no limit.",
		Help: "How long a task may wait to start before it is discarded. The default is 0, for no limit.",
	},
	{
		Name: "Shed", Key: "shed", Type: Bool, Only: keepsBacklog,
		Doc:  "refuses a Submit or a Do with executor.ErrOverloaded if its deadline cannot be met at the pool's recent pace.",
		Help: "Whether to refuse at once a task whose deadline cannot be met.",
	},
	{
		Name: "PerKey", Key: "per_key", Type: Count, Needs: Key, Most: MaxWorkers, Default: Value{N: 1},
		Doc:  "is how many tasks of one key run at once. With 1 they run in strict order.",
		Help: "How many tasks of one key run at once. The default is 1, for strict order.",
	},
	{
		Name: "PerKeyQueue", Key: "per_key_queue", Type: Capacity, Needs: Key, Least: 1, Default: Value{N: Unbounded},
		Doc:  "is how many tasks of one key can wait: 1 or more, or executor.Unbounded. One more meets WhenFull.",
		Help: "How many tasks of one key can wait. The default is unbounded.",
	},
	{
		Name: "Coalesce", Key: "coalesce", Type: Bool, Needs: Key,
		Doc:  "lets a task take the place of the waiting task of its key, which is discarded.",
		Help: "Whether a task takes the place of the waiting task of its key.",
	},
	{
		Name: "PerKeyRate", Key: "per_key_rate", Type: Frequency, Needs: Key,
		Doc:  "is how many tasks of one key may start each second, or 0 for no limit.",
		Help: "How often tasks of one key may start, such as 50/s, 600/m or 1000/h. The default is unlimited.",
	},
	{
		Name: "PerKeyBurst", Key: "per_key_burst", Type: Count, Needs: Key, Most: MaxCapacity, Default: Value{N: 1},
		Doc:  "is how many starts a key can save up under PerKeyRate.",
		Help: "How many starts a key can save up under per_key_rate. The default is 1.",
	},
	{
		Name: "Rate", Key: "rate", Type: Frequency, Needs: Rate,
		Doc:  "is how many attempts or batches may start each second, or 0 for no limit.",
		Help: "How often tasks may start, such as 50/s, 600/m or 1000/h; or unlimited, for a program to set.",
	},
	{
		Name: "Burst", Key: "burst", Type: Count, Needs: Rate, Most: MaxCapacity, Default: Value{N: 1},
		Doc:  "is how many starts the pool can save up under Rate.",
		Help: "How many starts the pool can save up under rate. The default is 1.",
	},
	{
		Name: "Retry", Type: RetryRule, Needs: Retry,
		Doc: "is how often a failed task is tried again, and after what pauses.",
	},
	{
		Name: "Retry.Attempts", Key: "retry.attempts", Type: Count, Needs: Retry, Most: MaxCapacity, Default: Value{N: 3},
		Help: "How often a task may run in all. The default is 3.",
	},
	{
		Name: "Retry.Backoff", Key: "retry.backoff", Type: Duration, Needs: Retry, Default: Value{N: int64(100 * time.Millisecond)},
		Help: "The pause before the second attempt; each later one is twice as long. The default is 100ms.",
	},
	{
		Name: "Retry.MaxBackoff", Key: "retry.max_backoff", Type: Duration, Needs: Retry, Default: Value{N: int64(30 * time.Second)},
		Help: "The longest pause, or 0 for no cap. The default is 30s.",
	},
	{
		Name: "BatchSize", Key: "batch.size", Type: Count, Needs: Batch, Most: MaxBatchSize, Required: true,
		Doc:  "is the most tasks in one call of the handler.",
		Help: "The most tasks in one call of the handler.",
	},
	{
		Name: "BatchWait", Key: "batch.wait", Type: Duration, Needs: Batch, Default: Value{N: int64(10 * time.Millisecond)},
		Doc:  "is how long a task waits for its batch to fill.",
		Help: "How long a task waits for its batch to fill. The default is 10ms.",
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
func keepsBacklog(s Shape) bool   { return s.Kind != Cached && s.Kind != Scheduled }

// Keyed is the fields that have a key.
var Keyed = slices.DeleteFunc(slices.Clone(Fields), func(f *Field) bool { return f.Key == "" })

// Members returns the fields whose keys are nested under a key, such as retry.
func Members(group string) []*Field {
	return slices.DeleteFunc(slices.Clone(Keyed), func(f *Field) bool {
		outer, _, isNested := strings.Cut(f.Key, ".")
		return !isNested || Fold(outer) != Fold(group)
	})
}

// SplitKey returns the key that the field's own is nested under, if there is one, and that own key.
func (f *Field) SplitKey() (group, own string) {
	group, own, isNested := strings.Cut(f.Key, ".")
	if !isNested {
		return "", f.Key
	}
	return group, own
}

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
	return (f.Needs == "" || s.Uses(f.Needs)) && (f.Only == nil || f.Only(s))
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
// sizes and the required fields, which have none.
func (s Shape) Defaults() Values {
	values := Values{}
	for _, f := range s.Keyed() {
		size, isSize := s.Kind.Definition().Sizes[f.Name]
		switch {
		case f.Required:
		case !isSize:
			values[f.Name] = f.Default
		case size.Default != Value{}:
			values[f.Name] = size.Default
		}
	}
	return values
}
