// Package variants is the generated pools that the project's own checks run on.
package variants

import (
	"context"

	"github.com/poolgen/poolgen/internal/verify/harness"
)

func full(ctx context.Context, t *harness.Task) (int, error)   { return t.Run(ctx) }
func contextAndValue(ctx context.Context, t *harness.Task) int { return t.MustRun(ctx) }
func valueAndError(t *harness.Task) (int, error)               { return t.Run(context.Background()) }
func valueOnly(t *harness.Task) int                            { return t.MustRun(context.Background()) }
func errorOnly(t *harness.Task) error                          { return new(service).contextAndError(context.Background(), t) }
func bare(t *harness.Task)                                     { t.MustRun(context.Background()) }
func byRank(a, b *harness.Task) int                            { return a.Compare(b) }

type service struct{}

func (service) contextOnly(ctx context.Context, t *harness.Task) { t.MustRun(ctx) }

func (*service) contextAndError(ctx context.Context, t *harness.Task) error {
	_, err := t.Run(ctx)
	return err
}

// given supplies a constructor's first argument.
func given[A, C, P any](first A, newPool func(A, ...func(*C)) (P, error)) func(...func(*C)) (P, error) {
	return func(options ...func(*C)) (P, error) { return newPool(first, options...) }
}

// The typed variants.
var (
	Fixed         = harness.Typed(harness.Traits{Name: "fixed", Kind: harness.Fixed, Context: true, Error: true}, newFixed)
	Single        = harness.Typed(harness.Traits{Name: "single", Kind: harness.Single, Error: true}, newSingle)
	Cached        = harness.Typed(harness.Traits{Name: "cached", Kind: harness.Cached, Context: true, Error: true}, given(new(service), newCached))
	Elastic       = harness.Typed(harness.Traits{Name: "elastic", Kind: harness.Elastic, Context: true}, newElastic)
	Eager         = harness.Typed(harness.Traits{Name: "eager", Kind: harness.Eager, Context: true}, given(service{}, newEager))
	Scheduled     = harness.Typed(harness.Traits{Name: "scheduled", Kind: harness.Scheduled, Context: true, Error: true}, newScheduled)
	FixedByRank   = harness.Typed(harness.Traits{Name: "fixedByRank", Kind: harness.Fixed, Ordered: true, Context: true, Error: true}, newFixedByRank)
	SingleByRank  = harness.Typed(harness.Traits{Name: "singleByRank", Kind: harness.Single, Ordered: true}, newSingleByRank)
	ElasticByRank = harness.Typed(harness.Traits{Name: "elasticByRank", Kind: harness.Elastic, Ordered: true}, newElasticByRank)
	EagerByRank   = harness.Typed(harness.Traits{Name: "eagerByRank", Kind: harness.Eager, Ordered: true, Error: true}, newEagerByRank)

	Typed = []harness.Variant{Fixed, Single, Cached, Elastic, Eager, Scheduled, FixedByRank, SingleByRank, ElasticByRank, EagerByRank}
)
