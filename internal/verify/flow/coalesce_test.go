package flow

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

func TestAnOlderRetryDoesNotSupersedeANewerOne(t *testing.T) {
	config := harness.Config{
		Queue: 10, PerKey: 2, Coalesce: true, Retry: executor.Retry{Attempts: 2, Backoff: time.Second},
		OnError: func(context.Context, *harness.Task, error) {},
	}
	inBubble(t, "two at once", EagerKeyRateRetry, config, func(t *testing.T, p harness.Pool) {
		older, newer := failing("a", ms), failing("a", 2*ms)
		mustExecute(t, p, older)
		synctest.Wait()
		mustExecute(t, p, newer)
		assert.NoError(t, p.WaitIdle(t.Context()))
		assert.Equal(t, 2, newer.Runs())
	})
}
