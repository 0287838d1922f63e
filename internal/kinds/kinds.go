package kinds

import "slices"

// Kind is a pool's rule for starting workers.
type Kind string

// The kinds. A spec writes Eager as the elastic kind with eager admission.
const (
	Fixed     Kind = "fixed"
	Cached    Kind = "cached"
	Single    Kind = "single"
	Scheduled Kind = "scheduled"
	Elastic   Kind = "elastic"
	Eager     Kind = "eager elastic"
)

// Shape is what a spec fixes about a pool that decides which config fields the pool has.
type Shape struct {
	Kind Kind

	// Each says that the spec has the key of that name.
	HasKey, HasRate, HasRetry, HasBatch, HasState bool
}

// Definition is one entry in the table of kinds.
type Definition struct {
	Kind     Kind
	GoName   string // of its constant in packages core and conformance
	SpecName string // the value of the key kind that selects it
	Summary  string // completes "X is" in the doc comment of a generated pool

	GrowsFirst bool // it starts workers up to its max before it queues a task
	Sortable   bool // its spec may name an order

	Features []Feature // that its spec may name

	Sizes  map[string]Size    // the size fields that it has, by name
	Limits func(Sizes) Limits // what those fields mean to the scheduler

	RefusedPolicies map[Policy]string // each with the reason why the kind cannot honour it
	NeedsQueue      string            // why its queue cannot be 0, if it cannot
}

// Size is what a kind asks of one of its size fields.
type Size struct {
	Least   int   // the smallest worker count that is valid
	Default Value // if this is zero and the spec is silent, the constructor takes the size
}

// Sizes is the size fields of a config.
type Sizes struct{ Workers, Core, Max, Queue int }

// Limits is the sizes as the scheduler takes them.
type Limits struct{ Core, Max, Capacity int }

// All is the table of kinds.
var All = []*Definition{
	{
		Kind: Fixed, GoName: "Fixed", SpecName: "fixed", Sortable: true, Features: Features,
		Summary: "a pool with a fixed number of workers",
		Sizes:   map[string]Size{"Workers": {Least: 1}, "Queue": {}},
		Limits:  fixedLimits,
	},
	{
		Kind: Cached, GoName: "Cached", SpecName: "cached", GrowsFirst: true, Features: []Feature{Retry, State},
		Summary: "a pool that reuses an idle worker or starts one, and keeps no task waiting",
		Sizes:   map[string]Size{"Max": {Least: 1, Default: Value{N: MaxWorkers}}},
		Limits:  func(s Sizes) Limits { return Limits{Max: s.Max} },
	},
	{
		Kind: Single, GoName: "Single", SpecName: "single", Sortable: true, Features: Features,
		Summary:         "a pool that runs one task at a time",
		Sizes:           map[string]Size{"Queue": {}},
		Limits:          func(s Sizes) Limits { return Limits{Core: 1, Max: 1, Capacity: s.Queue} },
		RefusedPolicies: map[Policy]string{CallerRuns: "two tasks would run at once"},
	},
	{
		Kind: Scheduled, GoName: "Scheduled", SpecName: "scheduled", Features: []Feature{State},
		Summary: "a pool that runs tasks at once, after a delay or periodically",
		Sizes:   map[string]Size{"Workers": {}, "Queue": {Default: Value{N: Unbounded}}},
		Limits:  fixedLimits,
		RefusedPolicies: map[Policy]string{
			CallerRuns:    "a task would start early",
			DiscardOldest: "it would drop the timer most nearly due",
		},
		NeedsQueue: "no timer could wait",
	},
	{
		Kind: Elastic, GoName: "Elastic", SpecName: "elastic", Sortable: true, Features: Features,
		Summary: "a pool that starts core workers, then fills its queue, then grows to max workers",
		Sizes:   map[string]Size{"Core": {}, "Max": {Least: 1}, "Queue": {}},
		Limits:  elasticLimits,
	},
	{
		Kind: Eager, GoName: "Eager", SpecName: "elastic", Sortable: true, GrowsFirst: true, Features: Features,
		Summary: "a pool that grows to max workers, then fills its queue",
		Sizes:   map[string]Size{"Core": {}, "Max": {Least: 1}, "Queue": {}},
		Limits:  elasticLimits,
	},
}

// fixedLimits allows a pool of no workers one, since its tasks could not run otherwise.
func fixedLimits(s Sizes) Limits {
	return Limits{Core: s.Workers, Max: max(s.Workers, 1), Capacity: s.Queue}
}

func elasticLimits(s Sizes) Limits { return Limits{Core: s.Core, Max: s.Max, Capacity: s.Queue} }

// Definition returns the kind's entry in [All]. It panics if there is none.
func (k Kind) Definition() *Definition {
	return All[slices.IndexFunc(All, func(d *Definition) bool { return d.Kind == k })]
}
