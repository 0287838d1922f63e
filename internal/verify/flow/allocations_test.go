//go:build !race

// Under the race detector, a sync.Pool drops a part of what it is given.

package flow

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

func TestExecuteDoesNotAllocate(t *testing.T) {
	const batchSize, burst = 10, 1000
	results := make([]int, batchSize)
	tasks := make([]harness.Task, burst)
	for i := range tasks {
		tasks[i].Key = i % 100
	}
	for name, perKeyQueue := range map[string]int{"on the lease": executor.Unbounded, "through the lock": burst} {
		config := harness.Config{
			Queue: burst, PerKeyQueue: perKeyQueue, BatchSize: batchSize, Rate: 1e6, Burst: 1000 * burst,
			HandleBatch: func(_ context.Context, tasks []*harness.Task) ([]int, error) { return results[:len(tasks)], nil },
		}
		for _, v := range []harness.Variant{Keyed, Rated, Retried, Batched, Stateful, EagerKeyRateRetry, ElasticBatchRateRetry, Everything} {
			inBubble(t, v.Name+"/"+name, v, config, func(t *testing.T, p harness.Pool) {
				perBurst := testing.AllocsPerRun(20, func() {
					for i := range tasks {
						mustExecute(t, p, &tasks[i])
					}
					synctest.Wait()
				})
				assert.EqualValues(t, 21*burst, p.Stats().Completed)
				assert.Less(t, perBurst, burst/50.0, "allocations for %d tasks", burst)
			})
		}
	}
}
