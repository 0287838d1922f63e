package typed_test

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/pools/typed"
)

// sleep returns the time at which it began.
func sleep(_ context.Context, d time.Duration) (time.Time, error) {
	began := time.Now()
	time.Sleep(d)
	return began, nil
}

func call(ctx context.Context, f func(context.Context)) (struct{}, error) {
	f(ctx)
	return struct{}{}, nil
}

func TestDoLeavesATimerItsWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, err := typed.NewScheduled(sleep, 4)
		require.NoError(t, err)
		defer func() { assert.NoError(t, p.Close()) }()
		start := time.Now()
		timer, err := p.Schedule(time.Second, 0)
		require.NoError(t, err)
		synctest.Wait()
		_, err = p.Do(t.Context(), time.Hour)
		require.NoError(t, err)
		began, err := timer.Get(t.Context())
		require.NoError(t, err)
		assert.Equal(t, time.Second, began.Sub(start))
	})
}

func TestAnElasticPoolGrowsUnderAStream(t *testing.T) {
	for capacity, want := range map[int]int{0: 8, 4: 8, 8: 8, 16: 8, 100: 8, executor.Unbounded: 1} {
		synctest.Test(t, func(t *testing.T) {
			p, err := typed.NewElastic(sleep, 1, want, capacity)
			require.NoError(t, err)
			defer func() { assert.NoError(t, p.Close()) }()
			for _, err := range p.Map(t.Context(), slices.Values(slices.Repeat([]time.Duration{time.Second}, 300))) {
				require.NoError(t, err)
			}
			assert.Equal(t, want, p.Stats().Largest, "queue %d", capacity)
		})
	}
}

func TestStreamsThatWaitedForTheirInputStayWithinTheirShare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const workers, capacity, late, prompt = 32, 64, 12, 2
		p, err := typed.NewFixed(sleep, workers, capacity)
		require.NoError(t, err)
		defer func() { assert.NoError(t, p.Close()) }()
		var streams sync.WaitGroup
		for i := range late + prompt {
			input := func(yield func(time.Duration) bool) {
				more := yield(0)
				if i < late {
					time.Sleep(time.Second)
				}
				for n := 0; more && n < 50; n++ {
					more = yield(time.Hour)
				}
			}
			streams.Go(func() {
				for _, err := range p.Map(t.Context(), input) {
					assert.NoError(t, err)
				}
			})
			synctest.Wait()
		}
		time.Sleep(time.Minute)
		stats := p.Stats()
		assert.Equal(t, workers, stats.Active)
		assert.LessOrEqual(t, stats.Queued, capacity/2+late+prompt)
		streams.Wait()
	})
}

func TestALimitedForkKeepsItsOrderOnAFullPool(t *testing.T) {
	p, err := typed.NewSingle(call, 1)
	require.NoError(t, err)
	defer func() { assert.NoError(t, p.Close()) }()
	var order []int
	_, err = p.Do(t.Context(), func(ctx context.Context) {
		fork := p.Fork(ctx)
		fork.SetLimit(1)
		for i := range 4 {
			assert.NoError(t, fork.Go(func(context.Context) {
				order = append(order, i)
				if i == 0 {
					assert.NoError(t, p.Execute(func(context.Context) {}))
				}
			}))
		}
		assert.NoError(t, fork.Wait())
	})
	require.NoError(t, err)
	assert.Equal(t, []int{0, 1, 2, 3}, order)
}

func TestAGoexitInSpawnForAHeldBackTaskCostsNoWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var spawns atomic.Int32
		p, err := typed.NewFixed(sleep, 2, 8, func(c *typed.FixedConfig[time.Duration]) {
			c.Spawn = func(run func()) error {
				nth := spawns.Add(1)
				if nth == 2 {
					runtime.Goexit()
				}
				go run()
				return nil
			}
		})
		require.NoError(t, err)
		defer func() { assert.NoError(t, p.Close()) }()
		fork := p.Fork(t.Context())
		fork.SetLimit(1)
		require.NoError(t, fork.Go(time.Second))
		require.NoError(t, fork.Go(0))
		time.Sleep(time.Minute)
		require.Error(t, fork.Wait())
		for range 2 {
			start := time.Now()
			for range 4 {
				require.NoError(t, p.Execute(time.Second))
			}
			require.NoError(t, p.WaitIdle(t.Context()))
			assert.Equal(t, 2*time.Second, time.Since(start))
		}
	})
}

func TestDoStartsNoTaskWhoseContextEndedBeforeThePlaceWasFree(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that the holder goes on only once the second call waits
	for range 5 {
		synctest.Test(t, func(t *testing.T) {
			p, err := typed.NewFixed(call, 1, 8)
			require.NoError(t, err)
			ctx, cancel := context.WithCancel(t.Context())
			release := make(chan struct{})
			go func() { _, _ = p.Do(t.Context(), func(context.Context) { <-release; cancel() }) }()
			synctest.Wait()
			close(release)
			_, err = p.Do(ctx, func(context.Context) { t.Error("the task ran") })
			require.ErrorIs(t, err, executor.ErrCanceled)
			require.NoError(t, p.Close())
		})
	}
}
