package variants

import (
	c "github.com/poolgen/poolgen/conformance"
	"github.com/poolgen/poolgen/pools"
)

// ReadyMade is the variants of package pools.
var ReadyMade = []c.Variant{
	c.Closures(c.Traits{Name: "FixedPool", Kind: c.Fixed}, func(options ...func(*pools.FixedPoolConfig)) (*pools.FixedPool, error) {
		return pools.NewFixedPool(1, 1, options...)
	}),
	c.Closures(c.Traits{Name: "SinglePool", Kind: c.Single}, given(1, pools.NewSinglePool)),
	c.Closures(c.Traits{Name: "CachedPool", Kind: c.Cached}, pools.NewCachedPool),
	c.Closures(c.Traits{Name: "ElasticPool", Kind: c.Elastic}, func(options ...func(*pools.ElasticPoolConfig)) (*pools.ElasticPool, error) {
		return pools.NewElasticPool(1, 1, 1, options...)
	}),
	c.Closures(c.Traits{Name: "ScheduledPool", Kind: c.Scheduled}, given(1, pools.NewScheduledPool)),
}
