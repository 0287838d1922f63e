package core_test

import (
	"cmp"
	"context"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/pools/typed"
)

// These are single cases. The tests of internal/shed put pools under load.

const usualRun = 10 * time.Millisecond

func sleepFor(_ context.Context, d time.Duration) (none struct{}, err error) {
	time.Sleep(d)
	return none, nil
}

type sleepingPool interface {
	Submit(context.Context, time.Duration) (*executor.Future[struct{}], error)
	Do(context.Context, time.Duration) (struct{}, error)
}

func newSheddingPool(t *testing.T) *typed.Fixed[time.Duration, struct{}] {
	t.Helper()
	p, err := typed.NewFixed(sleepFor, 1, 100, func(c *typed.FixedConfig[time.Duration]) { c.Shed = true })
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, p.Close()) })
	return p
}

func showPace(t *testing.T, p sleepingPool, run time.Duration) {
	t.Helper()
	for range 10 {
		_, err := p.Do(t.Context(), run)
		require.NoError(t, err)
	}
}

func submitWithin(t *testing.T, p sleepingPool, task, allowed time.Duration) error {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), allowed)
	t.Cleanup(cancel)
	_, err := p.Submit(ctx, task)
	synctest.Wait()
	return err
}

func TestShedAcceptsExactlyWhatFits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newSheddingPool(t)
		showPace(t, p, usualRun)
		const allowed = 5*usualRun + 1
		for range 5 {
			require.NoError(t, submitWithin(t, p, usualRun, allowed))
		}
		require.ErrorIs(t, submitWithin(t, p, usualRun, allowed), executor.ErrOverloaded)

		ctx, cancel := context.WithTimeout(t.Context(), allowed)
		defer cancel()
		_, err := p.Do(ctx, usualRun)
		require.ErrorIs(t, err, executor.ErrOverloaded)
		assert.EqualValues(t, 2, p.Stats().Rejected)

		require.NoError(t, submitWithin(t, p, usualRun, allowed+usualRun), "with a later deadline")
		_, err = p.Submit(t.Context(), usualRun)
		require.NoError(t, err, "with no deadline")
		require.NoError(t, p.ExecuteContext(ctx, usualRun), "with a context that gives only values")
	})
}

func TestShedDoesNotLockItselfOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newSheddingPool(t)
		showPace(t, p, time.Minute)
		require.NoError(t, submitWithin(t, p, usualRun, time.Second))
		require.ErrorIs(t, submitWithin(t, p, usualRun, time.Second), executor.ErrOverloaded)
		synctest.Sleep(usualRun)
		for range 50 {
			require.NoError(t, submitWithin(t, p, usualRun, time.Second))
		}
	})
}

// Calls that find the worker free are not judged. They keep it as busy as an overload would, and must still end one.
func TestShedIsLenientAgainAfterCallsThatRanInPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const allowed = 5*usualRun + 1
		p := newSheddingPool(t)
		acceptedOfABurst := func() (accepted int) {
			require.NoError(t, p.WaitIdle(t.Context()))
			synctest.Wait()
			for submitWithin(t, p, usualRun, allowed) == nil {
				accepted++
			}
			require.NoError(t, p.WaitIdle(t.Context()))
			synctest.Wait()
			return accepted
		}
		for range 500 {
			_ = submitWithin(t, p, usualRun, allowed)
			time.Sleep(usualRun / 5)
		}
		require.Less(t, acceptedOfABurst(), 5, "an overloaded pool wants time to spare")
		for range 10 {
			showPace(t, p, usualRun)
		}
		assert.Equal(t, 5, acceptedOfABurst())
	})
}

func TestShedFollowsTheSwitch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newSheddingPool(t)
		showPace(t, p, usualRun)
		for i, on := range []bool{true, false, true} {
			require.NoError(t, p.Reconfigure(func(c *typed.FixedConfig[time.Duration]) { c.Shed = on }))
			require.NoError(t, p.Execute(usualRun))
			err := submitWithin(t, p, usualRun, usualRun)
			assert.Equal(t, i == 0, err != nil, "a pool that sheds again has forgotten its pace: step %d gave %v", i, err)
		}
	})
}

func TestShedExpectsAPauseToEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newSheddingPool(t)
		showPace(t, p, usualRun)
		p.Pause()
		time.Sleep(time.Hour)
		for range 5 {
			require.NoError(t, submitWithin(t, p, usualRun, 5*usualRun+1))
		}
		require.ErrorIs(t, submitWithin(t, p, usualRun, 5*usualRun+1), executor.ErrOverloaded)
	})
}

func TestShedSurvivesAnOrderThatFails(t *testing.T) {
	const poison = time.Nanosecond
	for name, fail := range map[string]func(){"panic": func() { panic("broken") }, "Goexit": runtime.Goexit} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				order := func(a, b time.Duration) int {
					if a == poison || b == poison {
						fail()
					}
					return cmp.Compare(a, b)
				}
				p, err := typed.NewPriority(sleepFor, order, 1, 100, func(c *typed.PriorityConfig[time.Duration]) { c.Shed = true })
				require.NoError(t, err)
				for range 3 {
					require.NoError(t, submitWithin(t, p, usualRun, time.Hour))
				}
				ended := make(chan struct{})
				go func() {
					defer close(ended)
					var panicked *executor.PanicError
					assert.ErrorAs(t, submitWithin(t, p, poison, time.Hour), &panicked)
				}()
				<-ended
				require.NoError(t, submitWithin(t, p, usualRun, time.Hour))
				require.NoError(t, p.Close())
				assert.EqualValues(t, 4, p.Stats().Completed)
				assert.EqualValues(t, 1, p.Stats().Rejected)
			})
		})
	}
}

func BenchmarkShed(b *testing.B) {
	for name, on := range map[string]bool{"off": false, "on": true} {
		b.Run(name, func(b *testing.B) {
			p, err := typed.NewFixed(sleepFor, 8, 4096, func(c *typed.FixedConfig[time.Duration]) { c.Shed, c.WhenFull = on, executor.Block })
			require.NoError(b, err)
			ctx, cancel := context.WithTimeout(b.Context(), time.Hour)
			defer cancel()
			b.ReportAllocs()
			for range b.N {
				_, _ = p.Submit(ctx, 0)
			}
			require.NoError(b, p.Close())
		})
	}
}
