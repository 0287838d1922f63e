package variants

import (
	"github.com/poolgen/poolgen/internal/verify/harness"
	"github.com/poolgen/poolgen/pools"
	"github.com/poolgen/poolgen/pools/typed"
)

// ReadyMade is the variants of packages pools and typed.
var ReadyMade = []harness.Variant{
	harness.Closures(harness.Traits{Name: "FixedPool", Kind: harness.Fixed}, func(options ...func(*pools.FixedPoolConfig)) (*pools.FixedPool, error) {
		return pools.NewFixedPool(1, 1, options...)
	}),
	harness.Closures(harness.Traits{Name: "SinglePool", Kind: harness.Single}, given(1, pools.NewSinglePool)),
	harness.Closures(harness.Traits{Name: "CachedPool", Kind: harness.Cached}, pools.NewCachedPool),
	harness.Closures(harness.Traits{Name: "ElasticPool", Kind: harness.Elastic}, func(options ...func(*pools.ElasticPoolConfig)) (*pools.ElasticPool, error) {
		return pools.NewElasticPool(1, 1, 1, options...)
	}),
	harness.Closures(harness.Traits{Name: "ScheduledPool", Kind: harness.Scheduled}, given(1, pools.NewScheduledPool)),

	harness.Typed(harness.Traits{Name: "typed.Fixed", Kind: harness.Fixed, Context: true, Error: true},
		func(options ...func(*typed.FixedConfig[*harness.Task])) (*typed.Fixed[*harness.Task, int], error) {
			return typed.NewFixed(full, 1, 1, options...)
		}),
	harness.Typed(harness.Traits{Name: "typed.Single", Kind: harness.Single, Context: true, Error: true},
		func(options ...func(*typed.SingleConfig[*harness.Task])) (*typed.Single[*harness.Task, int], error) {
			return typed.NewSingle(full, 1, options...)
		}),
	harness.Typed(harness.Traits{Name: "typed.Cached", Kind: harness.Cached, Context: true, Error: true},
		func(options ...func(*typed.CachedConfig[*harness.Task])) (*typed.Cached[*harness.Task, int], error) {
			return typed.NewCached(full, options...)
		}),
	harness.Typed(harness.Traits{Name: "typed.Elastic", Kind: harness.Elastic, Context: true, Error: true},
		func(options ...func(*typed.ElasticConfig[*harness.Task])) (*typed.Elastic[*harness.Task, int], error) {
			return typed.NewElastic(full, 1, 1, 1, options...)
		}),
	harness.Typed(harness.Traits{Name: "typed.Scheduled", Kind: harness.Scheduled, Context: true, Error: true},
		func(options ...func(*typed.ScheduledConfig[*harness.Task])) (*typed.Scheduled[*harness.Task, int], error) {
			return typed.NewScheduled(full, 1, options...)
		}),
	harness.Typed(harness.Traits{Name: "typed.Priority", Kind: harness.Fixed, Ordered: true, Context: true, Error: true},
		func(options ...func(*typed.PriorityConfig[*harness.Task])) (*typed.Priority[*harness.Task, int], error) {
			return typed.NewPriority(full, byRank, 1, 1, options...)
		}),
}
