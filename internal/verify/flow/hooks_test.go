package flow

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/sizes"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

// This file tests an OnError that is slow, or calls runtime.Goexit, where a pool ends tasks outside the usual path.

func failing(key any, after time.Duration) *harness.Task {
	return &harness.Task{Key: key, Do: func(context.Context) (int, error) { time.Sleep(after); return 0, errPlanned }}
}

// exits is an OnError that calls runtime.Goexit. Each such call takes time in proportion to the depth of its stack.
type exits struct{ calls, deep atomic.Int32 }

func (e *exits) onError(context.Context, *harness.Task, error) {
	var frames [100]uintptr
	if runtime.Callers(0, frames[:]) == len(frames) {
		e.deep.Add(1)
	}
	e.calls.Add(1)
	runtime.Goexit()
}

func (e *exits) check(t *testing.T, calls int) {
	t.Helper()
	synctest.Wait()
	assert.EqualValues(t, calls, e.calls.Load())
	assert.Zero(t, e.deep.Load(), "calls on a stack that has grown with each one before")
}

func TestManyHooksThatExitDoNotPileUpOnOneStack(t *testing.T) {
	const tasks = 200
	for name, config := range map[string]harness.Config{
		"overdue tasks":  {MaxWait: ms},
		"a failed batch": {BatchSize: tasks},
	} {
		var hook exits
		config.Queue, config.OnError = tasks, hook.onError
		inBubble(t, name, Batched, config, func(t *testing.T, p harness.Pool) {
			p.Pause()
			for range tasks {
				mustExecute(t, p, failing(nil, 0))
			}
			time.Sleep(2 * ms)
			p.Resume()
			hook.check(t, tasks)
		})
	}
}

func TestAHookThatExitsStrandsNoTaskOfAPoolWithNoWorker(t *testing.T) {
	const tasks = sizes.BulkStep + 1
	var hook exits
	inBubble(t, "a failed Spawn", Retried, harness.Config{Queue: tasks, OnError: hook.onError}, func(t *testing.T, p harness.Pool) {
		require.NoError(t, p.Reconfigure(func(c *harness.Config) { c.Core, c.Max = 1, 1 }))
		mustExecute(t, p, &harness.Task{Do: func(context.Context) (int, error) { time.Sleep(ms); runtime.Goexit(); return 0, nil }})
		for range tasks {
			mustExecute(t, p, &harness.Task{})
		}
		require.NoError(t, p.Reconfigure(func(c *harness.Config) { c.Spawn = func(func()) error { return errPlanned } }))
		time.Sleep(2 * ms)
		hook.check(t, 1+tasks)
		assert.Zero(t, p.Stats().Queued)
	})
}

func TestASlowHookHoldsUpNoWaiterOfAnotherTask(t *testing.T) {
	config := harness.Config{Queue: 10, MaxWait: ms, OnError: func(context.Context, *harness.Task, error) { time.Sleep(time.Hour) }}
	inBubble(t, "overdue tasks", Keyed, config, func(t *testing.T, p harness.Pool) {
		began := time.Now()
		p.Pause()
		mustExecute(t, p, &harness.Task{})
		_, err := p.Submit(t.Context(), &harness.Task{})
		require.NoError(t, err)
		_, err = p.Do(t.Context(), &harness.Task{})
		require.ErrorIs(t, err, executor.ErrOverloaded)
		assert.Equal(t, ms, time.Since(began))
	})
}

// A pool finds out that a newer task has taken the place of a retry only as the worker comes for its next task.
func TestTheHookOfASupersededRetryHoldsUpNoTask(t *testing.T) {
	for name, hook := range map[string]func(){"slow": func() { time.Sleep(time.Hour) }, "Goexit": runtime.Goexit} {
		for _, v := range With(key, retry) {
			var reports atomic.Int32
			config := harness.Config{
				Queue: 10, Coalesce: true, Retry: executor.Retry{Attempts: 2},
				OnError: func(_ context.Context, _ *harness.Task, err error) {
					if errors.Is(err, errPlanned) {
						reports.Add(1)
					}
					hook()
				},
			}
			inBubble(t, name+"/"+v.Name, v, config, func(t *testing.T, p harness.Pool) {
				p.Prestart(2)
				mustExecute(t, p, failing("a", ms))
				synctest.Wait()
				newer := &harness.Task{Key: "a"}
				mustExecute(t, p, newer)
				synctest.Sleep(2 * ms)
				assert.Equal(t, 1, newer.Runs())
				assert.EqualValues(t, 1, reports.Load())
			})
		}
	}
}
