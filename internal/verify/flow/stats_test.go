package flow

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/pools/typed"
)

func TestABatchMakesOneWorkerBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		p, err := typed.NewBatch(func(_ context.Context, tasks []int) ([]int, error) {
			<-release
			return tasks, nil
		}, 3, 100, func(c *typed.BatchConfig[int]) { c.BatchSize = 10 })
		require.NoError(t, err)
		_, err = p.ExecuteAll(t.Context(), make([]int, 10))
		require.NoError(t, err)
		synctest.Wait()
		stats := p.Stats()
		assert.Equal(t, []int{10, 1}, []int{stats.Active, stats.Busy})
		close(release)
		assert.NoError(t, p.Close())
	})
}
