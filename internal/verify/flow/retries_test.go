package flow

import (
	"context"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

// failingOnce returns a task whose first attempt fails. Each attempt takes so long.
func failingOnce(takes time.Duration) *harness.Task {
	task := new(harness.Task)
	task.Do = func(context.Context) (int, error) {
		time.Sleep(takes)
		if task.Runs() == 1 {
			return 0, errPlanned
		}
		return 0, nil
	}
	return task
}

func TestTheRetriesOfABatchGetBackTheWorkersThatHaveLeft(t *testing.T) {
	spawns := map[string]func(func()) error{"no Spawn": nil, "a Spawn": func(run func()) error { go run(); return nil }}
	leavings := map[string]func(harness.Pool){
		"expired": func(p harness.Pool) {
			_ = p.Reconfigure(func(c *harness.Config) { c.CoreTimeout, c.KeepAlive = true, ms })
		},
		"shut down": harness.Pool.Shutdown,
	}
	for spawnName, spawn := range spawns {
		for name, leave := range leavings {
			for _, v := range []harness.Variant{ElasticBatchRateRetry, Everything} {
				config := harness.Config{Queue: 10, BatchSize: 2, BatchWait: time.Hour, Retry: executor.Retry{Attempts: 2, Backoff: ms}, Spawn: spawn}
				inBubble(t, spawnName+"/"+name+"/"+v.Name, v, config, func(t *testing.T, p harness.Pool) {
					mustExecute(t, p, failingOnce(time.Second))
					mustExecute(t, p, failingOnce(time.Second))
					leave(p)
					time.Sleep(time.Second)
					require.Equal(t, 1, p.Stats().Workers)
					time.Sleep(time.Second + 2*ms)
					assert.Equal(t, 2, p.Stats().Active)
				})
			}
		}
	}
}

func TestABatchStartsWhenRetriesHaveHelpedToFillTheQueue(t *testing.T) {
	for _, v := range With(batch, retry) {
		config := harness.Config{Queue: 4, BatchSize: 3, BatchWait: time.Minute, Retry: executor.Retry{Attempts: 2, Backoff: time.Hour}}
		inBubble(t, v.Name, v, config, func(t *testing.T, p harness.Pool) {
			for range 3 {
				mustExecute(t, p, failingOnce(0))
			}
			synctest.Wait()
			last := new(harness.Task)
			mustExecute(t, p, last)
			synctest.Wait()
			assert.Equal(t, 1, last.Runs())

			require.Len(t, p.Remove(func(*harness.Task) bool { return true }), 3)
			mustExecute(t, p, last)
			synctest.Wait()
			assert.Equal(t, 1, last.Runs(), "the queue has room again")
		})
	}
}

// slowContext holds up whoever asks for its channel while it is armed, as the scheduler might at any time.
type slowContext struct {
	context.Context
	armed atomic.Bool
}

func (c *slowContext) Done() <-chan struct{} {
	if c.armed.Swap(false) {
		time.Sleep(time.Minute)
	}
	return c.Context.Done()
}

// A worker watches a retry's context only after it has let go of the lock. By then the retry may have
// succeeded, and its stream may be waiting for room for a later task. Which one depends on the stream's window.
func TestALateWatchOnARetryEndsNoLaterTaskOfItsStream(t *testing.T) {
	for later := 1; later <= 64; later *= 2 {
		config := harness.Config{Queue: 2, BatchSize: 2, BatchWait: ms, Retry: executor.Retry{Attempts: 2}}
		inBubble(t, strconv.Itoa(later), ElasticBatchRateRetry, config, func(t *testing.T, p harness.Pool) {
			slow := &slowContext{Context: t.Context()}
			_, err := p.Submit(slow, &harness.Task{Do: func(ctx context.Context) (int, error) {
				if executor.Attempt(ctx) > 1 { // its worker would otherwise make room
					time.Sleep(2 * time.Hour)
				}
				return 0, errPlanned
			}})
			require.NoError(t, err)
			inputs := func(yield func(*harness.Task) bool) {
				yield(failingOnce(ms))
				p.Stats() // so that the first attempt is watched already
				slow.armed.Store(true)
				for range later - 1 {
					yield(new(harness.Task))
				}
				time.Sleep(time.Second)
				p.Pause()
				for p.TryExecute(new(harness.Task)) == nil {
					continue // until the queue is full
				}
				yield(new(harness.Task))
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()
			for range p.Map(ctx, inputs) { //nolint:errcheck // only the counts matter
			}
			synctest.Wait()
			assert.Zero(t, p.Stats().Canceled)
		})
	}
}
