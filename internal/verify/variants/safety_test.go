package variants

import (
	"context"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/harness"
	"github.com/poolgen/poolgen/pools"
)

// copyOf is generic so that go vet does not see what it copies.
func copyOf[T any](original *T) *T {
	duplicate := *original
	return &duplicate
}

func TestACopyOfAFutureActsAsTheOriginal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, err := pools.NewFixedPool(1, 10)
		require.NoError(t, err)
		defer p.ShutdownNow()
		call := func() *executor.Future[string] {
			future, err := pools.Call(t.Context(), p, func(ctx context.Context) (string, error) {
				select {
				case <-ctx.Done():
				case <-time.After(time.Second):
				}
				return "result", nil
			})
			require.NoError(t, err)
			synctest.Wait()
			return future
		}
		running, stopped, canceled, finishing := call(), call(), call(), copyOf(call())
		assert.True(t, copyOf(stopped).Stop())
		assert.True(t, copyOf(canceled).Cancel())
		assert.True(t, copyOf(running).Cancel())
		for _, original := range []*executor.Future[string]{running, stopped, canceled} {
			_, err = original.Get(t.Context())
			require.ErrorIs(t, err, executor.ErrCanceled)
		}
		<-finishing.Done()
		result, err := finishing.Get(t.Context())
		require.NoError(t, err)
		assert.Equal(t, "result", result)
		assert.False(t, finishing.Cancel())
		assert.EqualValues(t, 2, p.Stats().Canceled)
	})
}

func TestACopyOfATimerActsAsTheOriginal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, err := newScheduled()
		require.NoError(t, err)
		defer p.ShutdownNow()
		original, err := p.Schedule(time.Hour, &harness.Task{ID: 7})
		require.NoError(t, err)
		timer := copyOf(original)
		require.True(t, timer.Reschedule(time.Minute))
		require.Equal(t, time.Minute, original.Delay())
		assert.Equal(t, time.Minute, timer.Delay())
		result, err := timer.Get(t.Context())
		require.NoError(t, err)
		assert.Equal(t, 7, result)

		series, err := p.ScheduleAtFixedRate(time.Hour, time.Hour, new(harness.Task))
		require.NoError(t, err)
		assert.True(t, copyOf(series).Stop())
		assert.False(t, series.Stop())
		assert.Zero(t, p.Stats().Queued)
	})
}

func TestACopyOfAGroupActsAsTheOriginal(t *testing.T) {
	p, err := newFixed()
	require.NoError(t, err)
	defer p.ShutdownNow()
	original := p.Group(t.Context())
	g := copyOf(original)
	require.NoError(t, g.Go(&harness.Task{Do: func(context.Context) (int, error) { return 0, os.ErrClosed }}))
	require.ErrorIs(t, original.Wait(), os.ErrClosed)
	require.ErrorIs(t, g.Wait(), os.ErrClosed)
}

func TestVetFlagsACopy(t *testing.T) {
	report, err := exec.CommandContext(t.Context(), "go", "vet", "./testdata/copies").CombinedOutput()
	require.Error(t, err)
	for _, variable := range []string{"future", "timer", "group"} {
		assert.Contains(t, string(report), "copies lock value to "+variable)
	}
}

func TestANilOrZeroFutureGivesAnErrorOrFalse(t *testing.T) {
	for _, future := range []*executor.Future[int]{nil, {}} {
		require.NotPanics(t, func() {
			assert.False(t, future.Cancel())
			assert.False(t, future.Stop())
			select {
			case <-future.Done():
			default:
				require.Fail(t, "Done is open although Get does not wait")
			}
			_, err := future.Get(t.Context())
			assert.Error(t, err)
			_, err = future.Join(t.Context())
			assert.Error(t, err)
			assert.False(t, future.Started())
			future.OnDone(func(int, error) {})
		})
	}
}

func TestANilOrZeroGroupGivesAnError(t *testing.T) {
	for _, g := range []*executor.Group[int]{nil, {}} {
		require.NotPanics(t, func() {
			g.SetLimit(1)
			assert.Error(t, g.Go(1))
			assert.Error(t, g.TryGo(1))
			assert.Error(t, g.Wait())
		})
	}
}

// breakingContext has an Err method that panics at its first call after broken is set.
// It panics only once, so that a pool that recovers is not rescued by a second panic.
type breakingContext struct {
	context.Context
	broken atomic.Bool
}

func (c *breakingContext) Err() error {
	broken := c.broken.Swap(false)
	if broken {
		panic("the context is broken")
	}
	return c.Context.Err()
}

// breakAQueuedContext makes no call after the context breaks, so that the panic is on one of the pool's goroutines.
func breakAQueuedContext(t *testing.T, p harness.Pool, release func()) {
	parent, cancel := context.WithCancel(t.Context())
	defer cancel()
	ctx := &breakingContext{Context: parent}
	_, err := p.Submit(ctx, new(harness.Task))
	require.NoError(t, err)
	ctx.broken.Store(true)
	cancel()
	release()
	time.Sleep(time.Minute)
}

func TestAPanicOutsideHandlersAndHooksEndsTheProcess(t *testing.T) {
	const inSubprocess = "POOLGEN_TEST_SUBPROCESS"
	if os.Getenv(inSubprocess) != "" {
		eachVariant(t, eachQueue, breakAQueuedContext)
		return
	}
	self, err := os.Executable()
	require.NoError(t, err)
	test := t.Name()
	for _, v := range eachQueue {
		t.Run(v.Name, func(t *testing.T) {
			cmd := exec.CommandContext(t.Context(), self, "-test.run", "^"+test+"$/^"+v.Name+"$", "-test.timeout", "10s")
			cmd.Env = append(cmd.Environ(), inSubprocess+"=1")
			output, err := cmd.CombinedOutput()
			require.Error(t, err, "the process has gone on")
			assert.Contains(t, string(output), "panic: the context is broken")
		})
	}
}
