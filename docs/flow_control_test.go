package docs

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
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

// This file has the examples of flow-control.md, word for word, and then runs them.

type change struct{ account, text string }

func accountOf(c change) string { return c.account }

func startAccounts(apply func(context.Context, change) (int, error)) (*typed.Keyed[change, int, string], error) {
	return typed.NewKeyed(apply, accountOf, 8, 1000, func(c *typed.KeyedConfig[change]) {
		c.PerKeyQueue = 100 // no account can fill the queue
	})
}

func startSaver(save func(context.Context, change) (int, error)) (*typed.Keyed[change, int, string], error) {
	return typed.NewKeyed(save, accountOf, 8, 1000, func(c *typed.KeyedConfig[change]) { c.Coalesce = true })
}

func startClient(send func(context.Context, change) (int, error)) (*typed.Keyed[change, int, string], error) {
	return typed.NewKeyed(send, accountOf, 8, 1000, func(c *typed.KeyedConfig[change]) {
		c.Rate = 50      // in a spec, rate: 50/s
		c.PerKeyRate = 2 // per_key_rate: 2/s
	})
}

func startSender(post func(context.Context, change) (status int)) (*typed.Keyed[change, int, string], error) {
	send := func(ctx context.Context, c change) (attempts int, err error) {
		status := post(ctx, c)
		err = fmt.Errorf("status %d", status)
		switch {
		case status < 300:
			return executor.Attempt(ctx), nil
		case status == http.StatusTooManyRequests:
			return 0, executor.RetryAfter(err, time.Minute)
		case status < 500:
			return 0, executor.Permanent(err)
		}
		return 0, err
	}
	return typed.NewKeyed(send, accountOf, 8, 1000, func(c *typed.KeyedConfig[change]) {
		c.Retry = executor.Retry{Attempts: 5, Backoff: time.Second, MaxBackoff: 30 * time.Second}
		c.Timeout = 10 * time.Second
	})
}

func startLookups(query func(ctx context.Context, ids []int) (names []string, err error)) (*typed.Batch[int, string], error) {
	return typed.NewBatch(query, 4, 1000, func(c *typed.BatchConfig[int]) {
		c.BatchSize, c.BatchWait = 100, 5*time.Millisecond
	})
}

// Callers that come within 5 ms of the first share one query.
func nameOf(ctx context.Context, p *typed.Batch[int, string], id int) (string, error) {
	return p.Do(ctx, id)
}

func TestTheFlowControlExamplesAreThoseOfThePage(t *testing.T) {
	source, err := os.ReadFile("flow_control_test.go")
	require.NoError(t, err)
	examples := block.FindAllStringSubmatch(pages(t)["flow-control.md"], -1)
	require.NotEmpty(t, examples)
	for _, example := range examples {
		assert.True(t, strings.Contains(strings.ReplaceAll(string(source), "\r\n", "\n"), example[2]), "this file lacks:\n%s", example[2])
	}
}

// startLog is a handler that notes when each change starts, and then takes a while.
type startLog struct {
	began time.Time
	takes time.Duration

	mu sync.Mutex
	at map[string]time.Duration // by text
}

func newStartLog(takes time.Duration) *startLog {
	return &startLog{began: time.Now(), takes: takes, at: map[string]time.Duration{}}
}

func (l *startLog) handle(_ context.Context, c change) (int, error) {
	l.mu.Lock()
	l.at[c.text] = time.Since(l.began)
	l.mu.Unlock()
	time.Sleep(l.takes)
	return 0, nil
}

// submitEach submits a change for each word, whose first letter is its account, and lets it start if it can.
func submitEach(t *testing.T, p *typed.Keyed[change, int, string], words string) (futures []*executor.Future[int]) {
	t.Helper()
	for word := range strings.FieldsSeq(words) {
		future, err := p.Submit(t.Context(), change{word[:1], word})
		require.NoError(t, err)
		futures = append(futures, future)
		synctest.Wait()
	}
	return futures
}

func TestABusyAccountKeepsItsOrderAndItsShareOfTheQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		starts := newStartLog(time.Second)
		p, err := startAccounts(starts.handle)
		require.NoError(t, err)
		want := map[string]time.Duration{"b": 0}
		for i := range 101 {
			submitEach(t, p, fmt.Sprint("a", i))
			want[fmt.Sprint("a", i)] = time.Duration(i) * time.Second
		}
		assert.ErrorIs(t, p.Execute(change{"a", "one too many"}), executor.ErrFull)
		submitEach(t, p, "b")
		assert.Equal(t, []executor.KeyLoad[string]{{Key: "a", Queued: 100, Running: 1}}, p.BusiestKeys(1))
		require.NoError(t, p.Close())
		assert.Equal(t, want, starts.at)
	})
}

func TestTheSaverSkipsAllButTheLatestChange(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		starts := newStartLog(time.Second)
		p, err := startSaver(starts.handle)
		require.NoError(t, err)
		futures := submitEach(t, p, "a1 a2 a3")
		require.NoError(t, p.Close())
		assert.Equal(t, map[string]time.Duration{"a1": 0, "a3": time.Second}, starts.at)
		_, err = futures[1].Get(t.Context())
		assert.ErrorIs(t, err, executor.ErrDiscarded)
	})
}

func TestTheClientKeepsBothRates(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		starts := newStartLog(0)
		p, err := startClient(starts.handle)
		require.NoError(t, err)
		submitEach(t, p, "a1 a2 b1 c1")
		require.NoError(t, p.Close())
		const ms = time.Millisecond
		assert.Equal(t, map[string]time.Duration{"a1": 0, "b1": 20 * ms, "c1": 40 * ms, "a2": 500 * ms}, starts.at)
	})
}

func TestTheSenderRetriesByStatus(t *testing.T) {
	const hangs = 0
	for name, c := range map[string]struct {
		statuses    []int
		deadline    time.Duration
		err         string
		least, most time.Duration
	}{
		"backoff":             {[]int{500, 500, 200}, time.Hour, "", 1500 * time.Millisecond, 3 * time.Second},
		"RetryAfter":          {[]int{429, 200}, time.Hour, "", time.Minute, time.Minute},
		"Permanent":           {[]int{404}, time.Hour, "status 404", 0, 0},
		"no attempt left":     {[]int{500, 500, 500, 500, 503}, time.Hour, "status 503", 7500 * time.Millisecond, 15 * time.Second},
		"timeout":             {[]int{hangs, 200}, time.Hour, "", 10500 * time.Millisecond, 11 * time.Second},
		"beyond the deadline": {[]int{429}, 30 * time.Second, "status 429", 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p, err := startSender(func(ctx context.Context, _ change) int {
					status := c.statuses[executor.Attempt(ctx)-1]
					if status == hangs {
						<-ctx.Done()
						return http.StatusGatewayTimeout
					}
					return status
				})
				require.NoError(t, err)
				ctx, cancel := context.WithTimeout(t.Context(), c.deadline)
				defer cancel()
				began := time.Now()
				attempts, err := p.Do(ctx, change{})
				assert.WithinRange(t, time.Now(), began.Add(c.least), began.Add(c.most))
				require.NoError(t, p.Close())
				assert.EqualValues(t, len(c.statuses)-1, p.Stats().Retried)
				if c.err != "" {
					assert.EqualError(t, err, c.err)
					return
				}
				assert.NoError(t, err)
				assert.Equal(t, len(c.statuses), attempts)
			})
		})
	}
}

func TestCallersShareALookup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var queries atomic.Int32 // the workers add to it, and it orders nothing
		p, err := startLookups(func(_ context.Context, ids []int) (names []string, err error) {
			queries.Add(1)
			for _, id := range ids {
				names = append(names, fmt.Sprint("user ", id))
			}
			return names, nil
		})
		require.NoError(t, err)
		began := time.Now()
		var callers sync.WaitGroup
		for id := range 250 {
			callers.Go(func() {
				name, err := nameOf(t.Context(), p, id)
				assert.NoError(t, err)
				assert.Equal(t, fmt.Sprint("user ", id), name)
			})
		}
		callers.Wait()
		assert.Equal(t, 5*time.Millisecond, time.Since(began))
		assert.EqualValues(t, 3, queries.Load())
		require.NoError(t, p.Close())
	})
}
