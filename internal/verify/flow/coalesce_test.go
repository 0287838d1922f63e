package flow

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/harness"
	"github.com/poolgen/poolgen/pools/typed"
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

func TestATaskThatHasReplacedARetryIsTheNewestOfItsKey(t *testing.T) {
	for name, c := range map[string]struct{ failures, retried []int }{
		"the older fails first": {[]int{2, 3}, []int{2, 3}},
		"the newer fails first": {[]int{3, 2}, []int{3}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				fail := map[int]chan struct{}{1: make(chan struct{}), 2: make(chan struct{}), 3: make(chan struct{})}
				retried := make(chan int, len(fail))
				p, err := typed.NewKeyed(func(ctx context.Context, id int) (int, error) {
					if executor.Attempt(ctx) > 1 {
						retried <- id
						return id, nil
					}
					<-fail[id]
					return 0, executor.RetryAfter(errPlanned, time.Second)
				}, func(int) string { return "a" }, 2, 10, func(c *typed.KeyedConfig[int]) {
					c.Coalesce, c.PerKey, c.Retry.Attempts = true, 2, 2
				})
				require.NoError(t, err)
				submit := func(id int) {
					_, err := p.Submit(t.Context(), id)
					require.NoError(t, err)
					synctest.Wait()
				}
				end := func(id int) {
					close(fail[id])
					synctest.Sleep(ms)
				}
				submit(1)
				submit(2)
				end(1)
				submit(3)
				for _, id := range c.failures {
					end(id)
				}
				require.NoError(t, p.Close())
				close(retried)
				var got []int
				for id := range retried {
					got = append(got, id)
				}
				assert.Equal(t, c.retried, got)
			})
		})
	}
}
