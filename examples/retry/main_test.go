package main

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBackoffAndHeartbeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		began, sent, gaveUp := time.Now(), map[string][]time.Duration{}, make(chan string, 2)
		pool, err := start(func(_ context.Context, message string) error {
			mu.Lock()
			defer mu.Unlock()
			sent[message] = append(sent[message], time.Since(began))
			if message == "doomed" || message == "lucky" && len(sent[message]) < 3 {
				return errors.New("down")
			}
			return nil
		}, "*/5 * * * *", func(c *deliveriesConfig) {
			c.OnError = func(_ context.Context, _ attempt, err error) { gaveUp <- err.Error() }
		})
		require.NoError(t, err)
		require.NoError(t, errors.Join(pool.Execute(attempt{message: "doomed"}), pool.Execute(attempt{message: "lucky"})))
		time.Sleep(11 * time.Minute)
		require.NoError(t, pool.Close())

		assert.Equal(t, []time.Duration{5 * time.Minute, 10 * time.Minute}, sent["heartbeat"])
		assert.Len(t, sent["lucky"], 3)
		require.Len(t, sent["doomed"], maxAttempts)
		for i := range maxAttempts - 1 {
			gap, backoff := sent["doomed"][i+1]-sent["doomed"][i], firstBackoff<<i
			assert.True(t, backoff/2 <= gap && gap < backoff, "retry %d came after %v", i+1, gap)
		}
		require.Len(t, gaveUp, 1)
		assert.Equal(t, "doomed: giving up after 5 attempts: down", <-gaveUp)
	})
}
