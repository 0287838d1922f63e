// Package flow is the generated pools with keys, rates, retries, batches and state that the project's own checks run on.
package flow

import (
	"slices"

	"github.com/poolgen/poolgen/internal/verify/harness"
)

const key, rate, retry, batch, withState = harness.Key, harness.Rate, harness.Retry, harness.Batch, harness.State

// The variants.
var (
	Keyed    = variant("keyed", harness.Fixed, newKeyed, key)
	Rated    = variant("rated", harness.Elastic, newRated, rate)
	Retried  = variant("retried", harness.Fixed, newRetried, retry)
	Batched  = variant("batched", harness.Fixed, newBatched, batch)
	Stateful = variant("stateful", harness.Elastic, newStateful, withState)

	CachedRetryState      = variant("cachedRetryState", harness.Cached, newCachedRetryState, retry, withState)
	ScheduledState        = variant("scheduledState", harness.Scheduled, newScheduledState, withState)
	RankedRateRetry       = ordered(variant("rankedRateRetry", harness.Fixed, newRankedRateRetry, rate, retry))
	RankedBatchRetry      = ordered(variant("rankedBatchRetry", harness.Single, newRankedBatchRetry, batch, retry))
	EagerKeyRateRetry     = variant("eagerKeyRateRetry", harness.Eager, newEagerKeyRateRetry, key, rate, retry)
	ElasticBatchRateRetry = variant("elasticBatchRateRetry", harness.Elastic, newElasticBatchRateRetry, batch, rate, retry)
	Everything            = variant("everything", harness.Fixed, newEverything, key, rate, retry, batch, withState)

	All = []harness.Variant{
		Keyed, Rated, Retried, Batched, Stateful,
		CachedRetryState, ScheduledState, RankedRateRetry, RankedBatchRetry, EagerKeyRateRetry, ElasticBatchRateRetry, Everything,
	}
)

// With returns the variants that have all of these features.
func With(features ...harness.Feature) []harness.Variant {
	return slices.DeleteFunc(slices.Clone(All), func(v harness.Variant) bool { return !v.Has(features...) })
}

// variant gives each new pool a service of its own.
func variant[C any, P harness.Generated[*harness.Task, int, C]](name string, kind harness.Kind, newPool func(*service, ...func(*C)) (P, error), features ...harness.Feature) harness.Variant {
	traits := harness.Traits{Name: name, Kind: kind, Context: true, Error: true, Flow: features}
	return harness.Variant{Traits: traits, Result: true, New: func(config harness.Config) (harness.Pool, error) {
		s := &service{handleBatch: config.HandleBatch, openState: config.OpenState}
		return harness.Typed(traits, func(options ...func(*C)) (P, error) { return newPool(s, options...) }).New(config)
	}}
}

func ordered(v harness.Variant) harness.Variant {
	v.Ordered = true
	return v
}
