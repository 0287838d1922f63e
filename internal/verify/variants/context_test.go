package variants

import (
	"context"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/internal/verify/harness"
)

func TestAnIdlePoolKeepsNoSubmittersContext(t *testing.T) {
	eachVariant(t, eachQueue, func(t *testing.T, p harness.Pool, release func()) {
		type key struct{}
		value := new(harness.Task)
		ref := weak.Make(value)
		require.NoError(t, p.ExecuteContext(context.WithValue(context.Background(), key{}, value), new(harness.Task)))
		release()
		runtime.GC()
		assert.Nil(t, ref.Value())
	})
}

// valueContext cannot be compared: == on two of them panics.
type valueContext struct {
	context.Context
	values []int
}

func (c valueContext) Value(any) any { return c.values[0] }

func TestEachTaskGetsItsOwnSubmittersValues(t *testing.T) {
	eachVariant(t, eachQueue[:1], func(t *testing.T, p harness.Pool, release func()) {
		var got []int
		task := &harness.Task{Do: func(ctx context.Context) (int, error) { got = append(got, ctx.Value(0).(int)); return 0, nil }}
		one, two := valueContext{t.Context(), []int{1}}, valueContext{t.Context(), []int{2}}
		for _, ctx := range []context.Context{one, one, two, &one, &one, &two, one} {
			require.NoError(t, p.ExecuteContext(ctx, task))
		}
		release()
		assert.Equal(t, []int{1, 1, 2, 1, 1, 2, 1}, got)
	})
}

// watchedContext counts the AfterFunc calls on it that have not been stopped.
type watchedContext struct {
	context.Context
	done          chan struct{}
	made, watches atomic.Int32
}

func (c *watchedContext) Done() <-chan struct{} { return c.done }

func (c *watchedContext) AfterFunc(func()) (stop func() bool) {
	c.made.Add(1)
	c.watches.Add(1)
	return func() bool { c.watches.Add(-1); return true }
}

func TestARunOfSubmitsSharesAWatchThatEndsWithThePool(t *testing.T) {
	eachVariant(t, []harness.Variant{Fixed, Single}, func(t *testing.T, p harness.Pool, release func()) {
		ctx := &watchedContext{Context: context.Background(), done: make(chan struct{})}
		for range 1000 {
			_, err := p.Submit(ctx, new(harness.Task))
			require.NoError(t, err)
		}
		time.Sleep(time.Second)
		assert.EqualValues(t, 1, ctx.made.Load())
		release()
		require.NoError(t, p.Close())
		assert.Zero(t, ctx.watches.Load())
	})
}

func TestInterleavedContextsAreEachWatchedOnce(t *testing.T) {
	eachVariant(t, eachQueue, func(t *testing.T, p harness.Pool, release func()) {
		contexts := make([]watchedContext, 10)
		for i := range 1000 {
			ctx := &contexts[i%len(contexts)]
			if ctx.done == nil {
				ctx.Context, ctx.done = context.Background(), make(chan struct{})
			}
			_, err := p.Submit(ctx, new(harness.Task))
			require.NoError(t, err)
		}
		time.Sleep(time.Second)
		release()
		for i := range contexts {
			assert.EqualValues(t, 1, contexts[i].made.Load())
			assert.Zero(t, contexts[i].watches.Load())
		}
	})
}

func TestGetWithTheTasksEndedContextFreesItsRoom(t *testing.T) {
	eachVariant(t, eachQueue, func(t *testing.T, p harness.Pool, release func()) {
		defer release()
		for range 100 {
			ctx, cancel := context.WithCancel(t.Context())
			future, err := p.Submit(ctx, new(harness.Task))
			require.NoError(t, err)
			cancel()
			_, err = future.Get(ctx)
			require.ErrorIs(t, err, context.Canceled)
			require.Zero(t, p.Stats().Queued)
		}
	})
}

func TestCancelingTheContextOfALongRunFreesItsRoom(t *testing.T) {
	eachVariant(t, eachQueue, func(t *testing.T, p harness.Pool, release func()) {
		defer release()
		var cancels []func()
		for range 3 {
			ctx, cancel := context.WithCancel(t.Context())
			cancels = append(cancels, cancel)
			for range 500 {
				_, err := p.Submit(ctx, new(harness.Task))
				require.NoError(t, err)
			}
		}
		for i, which := range []int{2, 0, 1} {
			cancels[which]()
			synctest.Wait()
			assert.Equal(t, 1000-500*i, p.Stats().Queued)
		}
	})
}

func TestABusyPoolKeepsNoContextOfAFinishedRun(t *testing.T) {
	eachVariant(t, []harness.Variant{Fixed}, func(t *testing.T, p harness.Pool, release func()) {
		type key struct{}
		value := new(harness.Task)
		ref, ctx := weak.Make(value), context.WithValue(t.Context(), key{}, value)
		for range 100 {
			_, err := p.Submit(ctx, new(harness.Task))
			require.NoError(t, err)
		}
		for range 5 {
			require.NoError(t, p.Execute(&harness.Task{Do: func(context.Context) (int, error) { time.Sleep(time.Second); return 0, nil }}))
		}
		release()
		defer time.Sleep(time.Minute)
		time.Sleep(2 * time.Second)
		runtime.GC()
		assert.Nil(t, ref.Value())
	})
}

func TestAlternatingRunsLeaveNothingOnAJobThatWaits(t *testing.T) {
	eachVariant(t, []harness.Variant{Fixed}, func(t *testing.T, p harness.Pool, release func()) {
		defer release()
		other, cancel := context.WithCancel(t.Context())
		defer cancel()
		submit := func(ctx context.Context) harness.Future {
			future, err := p.Submit(ctx, new(harness.Task))
			require.NoError(t, err)
			return future
		}
		for range 100 {
			submit(t.Context())
		}
		before := liveBytes()
		for i := range 40_000 {
			submit([]context.Context{other, t.Context()}[i/100%2]).Cancel()
		}
		assert.Less(t, liveBytes()-before, int64(128<<10))
	})
}

func TestCancelingALongRunReachesTheTaskOfASlowSpawn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := make(chan struct{})
		p, err := Elastic.New(harness.Config{Core: 1, Max: 2, Queue: 64, Spawn: func(run func()) error {
			go func() { <-gate; run() }()
			return nil
		}})
		require.NoError(t, err)
		ctx, cancel := context.WithCancel(t.Context())
		for range 2 + 64 {
			_, err := p.Submit(ctx, new(harness.Task))
			require.NoError(t, err)
		}
		cancel()
		synctest.Wait()
		assert.EqualValues(t, 2+64, p.Stats().Canceled)
		close(gate)
		require.NoError(t, p.Close())
	})
}

// A subtask holds its submitter's context open, and one that is refused must let go whatever its hook does.
func TestAPanicInOnRejectLetsTheSubmittersContextEnd(t *testing.T) {
	eachVariant(t, []harness.Variant{Fixed}, func(t *testing.T, p harness.Pool, release func()) {
		release()
		closed, err := Fixed.New(harness.Config{Core: 1, Max: 1, OnReject: func(context.Context, *harness.Task, error) error { panic("refused") }})
		require.NoError(t, err)
		require.NoError(t, closed.Close())
		type key struct{}
		var own context.Context
		future, err := p.Submit(t.Context(), &harness.Task{Do: func(ctx context.Context) (int, error) {
			own = ctx
			_, err := closed.Submit(context.WithValue(ctx, key{}, 1), new(harness.Task))
			return 0, err
		}})
		require.NoError(t, err)
		_, err = future.Get(t.Context())
		require.ErrorContains(t, err, "refused")
		synctest.Wait()
		assert.Error(t, own.Err())
	})
}
