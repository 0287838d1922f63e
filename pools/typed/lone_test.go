//go:build !race

// Under the race detector, a sync.Pool drops a part of what it is given.

package typed_test

import (
	"context"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/pools/typed"
)

func TestLoneTasksEndTheStrictnessOfAnOverload(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that each submitter finds the worker that is on offer
	synctest.Test(t, func(t *testing.T) {
		p, err := typed.NewFixed(sleep, 1, 1000, func(c *typed.FixedConfig[time.Duration]) { c.Shed = true })
		require.NoError(t, err)
		submits := 0
		submit := func() (*executor.Future[time.Time], error) {
			ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
			t.Cleanup(cancel)
			submits++
			return p.Submit(ctx, time.Duration(2+submits%2*16)*time.Millisecond)
		}
		for range 1500 {
			_, _ = submit() // most are refused
			time.Sleep(2 * time.Millisecond)
		}
		require.NoError(t, p.WaitIdle(t.Context()))
		for range 1000 {
			future, err := submit()
			require.NoError(t, err)
			_, err = future.Get(t.Context())
			require.NoError(t, err)
		}
		for range 9 {
			assert.NoError(t, errorOf(submit()))
		}
		require.NoError(t, p.Close())
	})
}

// ExecuteContext never takes a worker that is on offer, so the notes of those offers could pile up.
func TestUnusedOffersTakeNoMemory(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	p, err := typed.NewFixed(call, 1, 8)
	require.NoError(t, err)
	ran := make(chan struct{}, 1)
	task := func(context.Context) { ran <- struct{}{} }
	const tasks = 100_000
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range tasks {
		require.NoError(t, p.ExecuteContext(context.Background(), task))
		<-ran
	}
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(4*tasks))
	require.NoError(t, p.Close())
}
