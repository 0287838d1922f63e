package variants

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/internal/verify/harness"
)

func TestStreamsThatWaitForInputLeaveTheWorkersToAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const workers, idleStreams = 8, 40
		p, err := Fixed.New(harness.Config{Core: workers, Max: workers, Queue: 1000})
		require.NoError(t, err)
		gate := make(chan struct{})
		consume := func(tasks func(func(*harness.Task) bool)) {
			for _, err := range p.Map(context.Background(), tasks) {
				assert.NoError(t, err)
			}
		}
		for range idleStreams {
			go consume(func(yield func(*harness.Task) bool) {
				for range 2 {
					if !yield(new(harness.Task)) {
						return
					}
				}
				<-gate
			})
			synctest.Wait()
		}
		go consume(slices.Values(slices.Repeat([]*harness.Task{until(gate)}, 4*workers)))
		synctest.Wait()
		assert.Equal(t, workers, p.Stats().Active)
		close(gate)
		synctest.Wait()
		assert.NoError(t, p.Close())
	})
}
