package conformance

import "github.com/poolgen/poolgen/internal/verify/harness"

// Traits is what a spec fixes about a pool. It decides which behaviours apply.
type Traits struct {
	Name    string // the pool's name in the spec
	Kind    Kind   // the pool's kind, with its admission order
	Ordered bool   // whether the spec has an order, and so the pool a priority queue
	Context bool   // whether the handler takes a context
	Error   bool   // whether the handler returns an error
}

// Kind is the kind that a spec names.
type Kind string

// The kinds. Eager is the elastic kind with "admission: eager".
const (
	Fixed     = Kind(harness.Fixed)
	Cached    = Kind(harness.Cached)
	Single    = Kind(harness.Single)
	Scheduled = Kind(harness.Scheduled)
	Elastic   = Kind(harness.Elastic)
	Eager     = Kind(harness.Eager)
)

func (t Traits) forHarness() harness.Traits {
	return harness.Traits{Name: t.Name, Kind: harness.Kind(t.Kind), Ordered: t.Ordered, Context: t.Context, Error: t.Error}
}
