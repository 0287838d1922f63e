package variants

import (
	"cmp"
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

const year = 365 * 24 * time.Hour

// drawDelay is spread evenly over the orders of magnitude, with many repeats.
func drawDelay(t *rapid.T, longest time.Duration) time.Duration {
	base := time.Duration(1) << rapid.IntRange(0, 62).Draw(t, "magnitude")
	if rapid.Bool().Draw(t, "round") {
		return min(base, longest)
	}
	return min(base+time.Duration(rapid.Int64Range(0, int64(base)-1).Draw(t, "rest")), longest)
}

func TestTimersFireLikeASortedList(t *testing.T) {
	type firing struct {
		id int
		at time.Duration
	}
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			p, err := Scheduled.New(harness.Config{Core: 1, Queue: executor.Unbounded, RunDelayedAfterShutdown: true})
			require.NoError(t, err)
			defer p.ShutdownNow()
			start := time.Now()
			var list, fired []firing // every arming that stands, and what the pool did
			var timers []harness.Timer

			arm := func(id int, delay time.Duration) { list = append(list, firing{id, time.Since(start) + delay}) }
			disarm := func(t *rapid.T) (id int, wasPending bool) {
				id = rapid.IntRange(0, len(timers)-1).Draw(t, "timer")
				before := len(list)
				list = slices.DeleteFunc(list, func(f firing) bool { return f.id == id && f.at > time.Since(start) })
				return id, len(list) < before
			}
			schedule := func(delay time.Duration) {
				id := len(timers)
				timer, err := p.Schedule(delay, &harness.Task{Do: func(context.Context) (int, error) {
					fired = append(fired, firing{id, time.Since(start)})
					return 0, nil
				}})
				require.NoError(t, err)
				timers = append(timers, timer)
				arm(id, delay)
			}
			schedule(200 * year)
			t.Repeat(map[string]func(*rapid.T){
				"schedule": func(t *rapid.T) { schedule(drawDelay(t, 200*year)) },
				"cluster": func(t *rapid.T) { // sometimes more than one cascade step
					delay, spread := drawDelay(t, 200*year), drawDelay(t, time.Second)
					for i := range rapid.SampledFrom([]int{3, 10, 10, 40, 1100}).Draw(t, "count") {
						schedule(delay + time.Duration(i*7919%31)*spread/31)
					}
				},
				"cancel": func(t *rapid.T) {
					id, pending := disarm(t)
					require.Equal(t, pending, timers[id].Cancel())
				},
				"reschedule": func(t *rapid.T) {
					delay := drawDelay(t, 200*year)
					id, pending := disarm(t)
					require.Equal(t, pending, timers[id].Reschedule(delay))
					if pending {
						arm(id, delay)
					}
				},
				"wait": func(t *rapid.T) {
					synctest.Sleep(drawDelay(t, max(50*year-time.Since(start), 0))) // the fake clock ends in 262 years
				},
			})
			require.NoError(t, p.Close())
			slices.SortStableFunc(list, func(a, b firing) int { return cmp.Compare(a.at, b.at) })
			require.True(t, slices.Equal(list, fired), "want %v\ngot %v", list, fired)
		})
	})
}

func TestOverdueTimersKeepTheirOrder(t *testing.T) {
	eachVariant(t, []harness.Variant{Scheduled}, func(t *testing.T, p harness.Pool, release func()) {
		var fired []time.Duration
		for _, delay := range []time.Duration{time.Microsecond, 3 * time.Second, 2 * time.Second, time.Second} {
			_, err := p.Schedule(delay, &harness.Task{Do: func(context.Context) (int, error) {
				fired = append(fired, delay)
				return 0, nil
			}})
			require.NoError(t, err)
		}
		time.Sleep(time.Minute)
		release()
		require.Equal(t, []time.Duration{time.Microsecond, time.Second, 2 * time.Second, 3 * time.Second}, fired)
	})
}
