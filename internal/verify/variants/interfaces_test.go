package variants

import (
	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/harness"
	"github.com/poolgen/poolgen/pools"
	"github.com/poolgen/poolgen/pools/typed"
)

// pool is what every pool must be. This file fails to compile if one is not.
type pool[T, R any] interface {
	executor.Executor[T, R]
	executor.Managed
}

var (
	_ pool[pools.Task, struct{}] = (*pools.FixedPool)(nil)
	_ pool[pools.Task, struct{}] = (*pools.CachedPool)(nil)
	_ pool[pools.Task, struct{}] = (*pools.SinglePool)(nil)
	_ pool[pools.Task, struct{}] = (*pools.ElasticPool)(nil)
	_ pool[pools.Task, struct{}] = (*pools.ScheduledPool)(nil)

	_ pool[string, int] = (*typed.Fixed[string, int])(nil)
	_ pool[string, int] = (*typed.Cached[string, int])(nil)
	_ pool[string, int] = (*typed.Single[string, int])(nil)
	_ pool[string, int] = (*typed.Elastic[string, int])(nil)
	_ pool[string, int] = (*typed.Scheduled[string, int])(nil)
	_ pool[string, int] = (*typed.Priority[string, int])(nil)

	_ pool[*harness.Task, int] = (*fixed)(nil)
	_ pool[*harness.Task, int] = (*single)(nil)
	_ pool[*harness.Task, int] = (*elastic)(nil)
	_ pool[*harness.Task, int] = (*scheduled)(nil)
	_ pool[*harness.Task, int] = (*fixedByRank)(nil)
	_ pool[*harness.Task, int] = (*elasticByRank)(nil)

	_ pool[*harness.Task, struct{}] = (*cached)(nil)
	_ pool[*harness.Task, struct{}] = (*eager)(nil)
	_ pool[*harness.Task, struct{}] = (*singleByRank)(nil)
	_ pool[*harness.Task, struct{}] = (*eagerByRank)(nil)

	_ pool[large, struct{}] = (*largeRing)(nil)
	_ pool[large, struct{}] = (*largeByRank)(nil)
	_ pool[large, struct{}] = (*largeScheduled)(nil)
)
