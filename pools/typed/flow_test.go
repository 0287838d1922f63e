package typed_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/pools/typed"
)

var errBusy = errors.New("busy")

func initial(word string) byte { return word[0] }

// succeedSecond fails each task's first attempt.
func succeedSecond(ctx context.Context, _ string) (int, error) {
	if executor.Attempt(ctx) == 1 {
		return 0, errBusy
	}
	return executor.Attempt(ctx), nil
}

func TestAKeyedPoolRetriesOnlyIfAnOptionSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, err := typed.NewKeyed(succeedSecond, initial, 2, 8)
		require.NoError(t, err)
		defer func() { assert.NoError(t, p.Close()) }()
		_, err = p.Do(t.Context(), "a")
		require.ErrorIs(t, err, errBusy)

		require.NoError(t, p.Reconfigure(func(c *typed.KeyedConfig[string]) { c.Retry.Attempts = 2 }))
		attempt, err := p.Do(t.Context(), "a")
		require.NoError(t, err)
		assert.Equal(t, 2, attempt)
	})
}

func TestABatchPoolTakesItsSizeWaitAndRate(t *testing.T) {
	type start struct {
		after time.Duration
		tasks int
	}
	for rate, want := range map[float64][]start{
		0: {{0, 100}, {0, 100}, {10 * time.Millisecond, 50}},
		2: {{0, 100}, {500 * time.Millisecond, 100}, {time.Second, 50}},
	} {
		synctest.Test(t, func(t *testing.T) {
			var starts []start
			began := time.Now()
			p, err := typed.NewBatch(func(_ context.Context, tasks []int) ([]int, error) {
				starts = append(starts, start{time.Since(began), len(tasks)})
				return make([]int, len(tasks)), nil
			}, 1, 1000, func(c *typed.BatchConfig[int]) { c.Rate = rate })
			require.NoError(t, err)
			_, err = p.InvokeAll(t.Context(), make([]int, 250))
			require.NoError(t, err)
			require.NoError(t, p.Close())
			assert.Equal(t, want, starts)
		})
	}
}

func TestApplyRefusesWhatTheSpecWould(t *testing.T) {
	keyed, err := typed.NewKeyed(parse, initial, 2, 8)
	require.NoError(t, err)
	defer func() { assert.NoError(t, keyed.Close()) }()
	apply := func(text string) error {
		var settings executor.Settings
		require.NoError(t, settings.Set(text))
		return keyed.Apply(settings)
	}
	before := keyed.Settings()
	for text, want := range map[string]string{
		"per_key=2,when_full=caller_runs": "when_full cannot be caller_runs on a pool with key",
		"queue=0":                         "queue cannot be 0 on a pool with key",
		"retry.attempts=0":                "retry.attempts is 0; it must be from 1",
		"batch.size=2":                    "it needs a pool whose spec has batch",
	} {
		require.ErrorContains(t, apply(text), want)
		assert.Equal(t, before, keyed.Settings())
	}
	require.NoError(t, apply("rate=600/m,retry.attempts=5"))
	assert.InDelta(t, 10, keyed.Config().Rate, 0)
	assert.Equal(t, executor.Retry{Attempts: 5, Backoff: 100 * time.Millisecond, MaxBackoff: 30 * time.Second}, keyed.Config().Retry)
}
