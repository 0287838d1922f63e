// Package variants is the generated pools that the project's own checks run on.
package variants

import (
	"context"

	c "github.com/poolgen/poolgen/conformance"
)

func full(ctx context.Context, t *c.Task) (int, error)   { return t.Run(ctx) }
func contextAndValue(ctx context.Context, t *c.Task) int { return t.MustRun(ctx) }
func valueAndError(t *c.Task) (int, error)               { return t.Run(context.Background()) }
func valueOnly(t *c.Task) int                            { return t.MustRun(context.Background()) }
func errorOnly(t *c.Task) error                          { return new(service).contextAndError(context.Background(), t) }
func bare(t *c.Task)                                     { t.MustRun(context.Background()) }
func byRank(a, b *c.Task) int                            { return a.Compare(b) }

type service struct{}

func (service) contextOnly(ctx context.Context, t *c.Task) { t.MustRun(ctx) }

func (*service) contextAndError(ctx context.Context, t *c.Task) error {
	_, err := t.Run(ctx)
	return err
}

// given supplies a constructor's first argument.
func given[A, C, P any](first A, newPool func(A, ...func(*C)) (P, error)) func(...func(*C)) (P, error) {
	return func(options ...func(*C)) (P, error) { return newPool(first, options...) }
}

// The typed variants.
var (
	Fixed         = c.Typed(c.Traits{Name: "fixed", Kind: c.Fixed, Context: true, Error: true}, newFixed)
	Single        = c.Typed(c.Traits{Name: "single", Kind: c.Single, Error: true}, newSingle)
	Cached        = c.Typed(c.Traits{Name: "cached", Kind: c.Cached, Context: true, Error: true}, given(new(service), newCached))
	Elastic       = c.Typed(c.Traits{Name: "elastic", Kind: c.Elastic, Context: true}, newElastic)
	Eager         = c.Typed(c.Traits{Name: "eager", Kind: c.Eager, Context: true}, given(service{}, newEager))
	Scheduled     = c.Typed(c.Traits{Name: "scheduled", Kind: c.Scheduled, Context: true, Error: true}, newScheduled)
	FixedByRank   = c.Typed(c.Traits{Name: "fixedByRank", Kind: c.Fixed, Ordered: true, Context: true, Error: true}, newFixedByRank)
	SingleByRank  = c.Typed(c.Traits{Name: "singleByRank", Kind: c.Single, Ordered: true}, newSingleByRank)
	ElasticByRank = c.Typed(c.Traits{Name: "elasticByRank", Kind: c.Elastic, Ordered: true}, newElasticByRank)
	EagerByRank   = c.Typed(c.Traits{Name: "eagerByRank", Kind: c.Eager, Ordered: true, Error: true}, newEagerByRank)

	Typed = []c.Variant{Fixed, Single, Cached, Elastic, Eager, Scheduled, FixedByRank, SingleByRank, ElasticByRank, EagerByRank}
)
