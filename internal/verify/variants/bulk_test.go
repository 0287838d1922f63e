package variants

import (
	"context"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/internal/verify/harness"
)

// removeLetsOthersIn queues many tasks, and checks that another caller is served before Remove has seen the last.
func removeLetsOthersIn(t *testing.T, p harness.Pool, queue func(*harness.Task) error) {
	const n = 100_000
	task := new(harness.Task)
	for range n {
		err := queue(task)
		if err != nil {
			t.Fatal(err)
		}
	}
	var served atomic.Bool
	calls, callsBeforeServed := 0, 0
	removed := p.Remove(func(queued *harness.Task) bool {
		calls++
		if calls == 1 {
			go func() {
				assert.NoError(t, p.Execute(new(harness.Task)))
				p.Stats() // Unlike Execute, this is sure to need the pool's lock.
				served.Store(true)
			}()
		}
		if !served.Load() {
			callsBeforeServed++
			runtime.Gosched()
		}
		return queued == task
	})
	synctest.Wait()
	assert.Less(t, callsBeforeServed, n)
	assert.Equal(t, n, len(removed))
	assert.Equal(t, 1, p.Stats().Queued)
}

func TestALongRemoveLetsOthersIn(t *testing.T) {
	// On one thread each yield runs the other caller, however busy the machine is.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	eachVariant(t, eachQueue, func(t *testing.T, p harness.Pool, release func()) {
		defer release()
		removeLetsOthersIn(t, p, p.Execute)
	})
	t.Run("timers", func(t *testing.T) {
		eachVariant(t, []harness.Variant{Scheduled}, func(t *testing.T, p harness.Pool, release func()) {
			defer release()
			removeLetsOthersIn(t, p, func(task *harness.Task) error { _, err := p.Schedule(time.Hour, task); return err })
		})
	})
}

// The contexts end during a Remove, when a goroutine for each would be waiting for the pool's lock.
func TestCancelingManyContextsLeavesNoPileOfGoroutines(t *testing.T) {
	// On one thread each yield runs what the cancel has started, however busy the machine is.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	eachVariant(t, eachQueue, func(t *testing.T, p harness.Pool, release func()) {
		defer release()
		const n = 3000
		var cancels []context.CancelFunc
		for range n {
			ctx, cancel := context.WithCancel(context.Background())
			cancels = append(cancels, cancel)
			_, err := p.Submit(ctx, new(harness.Task))
			require.NoError(t, err)
		}
		time.Sleep(time.Second)
		before, peak := runtime.NumGoroutine(), 0
		p.Remove(func(*harness.Task) bool {
			for _, cancel := range cancels {
				cancel()
				runtime.Gosched()
				peak = max(peak, runtime.NumGoroutine())
			}
			cancels = nil
			return false
		})
		assert.Less(t, peak-before, n/10)
		time.Sleep(time.Second)
		assert.EqualValues(t, n, p.Stats().Canceled)
	})
}
