package variants

import (
	"github.com/poolgen/poolgen/internal/verify/harness"
	"github.com/poolgen/poolgen/pools"
)

// ReadyMade is the variants of package pools.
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
}
