package pools

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
)

func TestCallOnEveryPool(t *testing.T) {
	fixed, err1 := NewFixedPool(1, 1)
	cached, err2 := NewCachedPool()
	single, err3 := NewSinglePool(1)
	scheduled, err4 := NewScheduledPool(1)
	elastic, err5 := NewElasticPool(1, 2, 1)
	require.NoError(t, errors.Join(err1, err2, err3, err4, err5))
	for _, p := range []interface {
		Pool
		io.Closer
		executor.Observable
	}{fixed, cached, single, scheduled, elastic} {
		future, err := Call(t.Context(), p, func(context.Context) (string, error) { return "partial", io.EOF })
		require.NoError(t, err)
		result, err := future.Get(t.Context())
		assert.Equal(t, "partial", result)
		require.ErrorIs(t, err, io.EOF)
		assert.EqualValues(t, 1, p.Stats().Failed)

		_, err = Call[int](t.Context(), p, nil)
		require.ErrorIs(t, err, executor.ErrNilTask)
		require.NoError(t, p.Close())
	}
}

func TestCallHandedBackOrRunByTheCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, err := NewFixedPool(1, 1, func(c *FixedPoolConfig) { c.WhenFull = executor.CallerRuns })
		require.NoError(t, err)
		call := func(f func(context.Context) (int, error)) *executor.Future[int] {
			future, err := Call(t.Context(), p, f)
			require.NoError(t, err)
			synctest.Wait()
			return future
		}
		ran := 0
		count := func(context.Context) (int, error) { ran++; return ran, io.EOF }
		call(func(ctx context.Context) (int, error) { <-ctx.Done(); return 7, nil })
		queued, inline := call(count), call(count)
		p.ShutdownNow()[0](t.Context())

		result, err := inline.Get(t.Context())
		assert.Equal(t, 1, result)
		require.ErrorIs(t, err, io.EOF)
		result, err = queued.Get(t.Context())
		assert.Zero(t, result)
		require.ErrorIs(t, err, executor.ErrShutdown)
		assert.Equal(t, 2, ran)
	})
}

func TestOnErrorLogsByDefault(t *testing.T) {
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	p, err := NewSinglePool(1, func(c *SinglePoolConfig) { c.Name = "mail" })
	require.NoError(t, err)
	require.NoError(t, p.Execute(func(context.Context) { panic("boom") }))
	require.NoError(t, p.Close())
	assert.Regexp(t, `level=ERROR msg="task failed" pool=mail error.message="executor: panic: boom" error.stack=.*call_test.go`, log.String())
	assert.ErrorContains(t, p.Reconfigure(func(c *SinglePoolConfig) { c.Name = "other" }), "Name cannot change")
}

func TestRetryingACallLeavesItsFutureAlone(t *testing.T) {
	var runs atomic.Int32
	p, err := NewCachedPool(func(c *CachedPoolConfig) {
		c.OnError = func(ctx context.Context, task Task, _ error) { task(ctx) }
	})
	require.NoError(t, err)
	future, err := Call(t.Context(), p, func(context.Context) (int, error) {
		if runs.Add(1) == 1 {
			panic(io.EOF)
		}
		return 7, nil
	})
	require.NoError(t, err)
	require.NoError(t, p.Close())
	result, err := future.Get(t.Context())
	require.ErrorIs(t, err, io.EOF)
	assert.Zero(t, result)
	assert.EqualValues(t, 2, runs.Load())
}

func TestCallOnANilPool(t *testing.T) {
	_, err := Call(t.Context(), nil, func(context.Context) (int, error) { return 0, nil })
	require.EqualError(t, err, "pools: nil pool")
}

// A call's result lies in front of its job, wherever the result's size and alignment put that.
func TestCallWithResultsOfEveryShape(t *testing.T) {
	callReturns(t, func() struct{} { return struct{}{} })
	callReturns(t, func() byte { return 7 })
	callReturns(t, func() [3]uint16 { return [3]uint16{1, 2, 3} })
	callReturns(t, func() complex128 { return 1i })
	callReturns(t, func() [300]string { return [300]string{299: strings.Repeat("ab", 50)} })
}

func callReturns[V any](t *testing.T, value func() V) {
	t.Helper()
	p, err := NewFixedPool(1, 1)
	require.NoError(t, err)
	future, err := Call(t.Context(), p, func(context.Context) (V, error) { return value(), nil })
	require.NoError(t, err)
	require.NoError(t, p.Close())
	runtime.GC()
	result, err := future.Get(t.Context())
	require.NoError(t, err)
	assert.Equal(t, value(), result)
	assert.False(t, future.Cancel())
}
