package variants

import (
	"context"
	"fmt"
	"runtime"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

func TestAQueueShrinksAlthoughItsWorkerStaysBusy(t *testing.T) {
	for name, emptyTheQueue := range map[string]func(t *testing.T, p harness.Pool, release func(), over chan struct{}){
		"with one long task": func(t *testing.T, p harness.Pool, release func(), over chan struct{}) {
			require.NoError(t, p.Execute(until(over)))
			release()
		},
		"with one short task after another": func(t *testing.T, p harness.Pool, release func(), _ chan struct{}) {
			again := new(harness.Task)
			again.Do = func(context.Context) (int, error) {
				_ = p.Execute(again) // The refusal at shutdown ends the chain.
				time.Sleep(100 * time.Millisecond)
				return 0, nil
			}
			require.NoError(t, p.Execute(again))
			release()
		},
		"while the backlog is removed": func(t *testing.T, p harness.Pool, release func(), _ chan struct{}) {
			t.Cleanup(release)
			p.Remove(func(*harness.Task) bool { return true })
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachVariant(t, eachQueue, func(t *testing.T, p harness.Pool, release func()) {
				const n, slack = 30_000, 128 << 10
				over := make(chan struct{})
				t.Cleanup(func() { close(over); assert.NoError(t, p.Close()) })
				before, task := liveBytes(), new(harness.Task)
				for range n {
					err := p.Execute(task)
					if err != nil {
						t.Fatal(err)
					}
				}
				time.Sleep(time.Minute) // A pool that tries to shrink now finds its queue full, and has to try again.
				emptyTheQueue(t, p, release, over)
				synctest.Sleep(3 * time.Second)
				assert.Equal(t, 1, p.Stats().Active)
				assert.Less(t, liveBytes()-before, int64(slack))
			})
		})
	}
}

type largePool interface {
	Execute(large) error
	Close() error
}

func TestAPoolOfLargeTasksHoldsFewOfThem(t *testing.T) {
	for name, newPool := range map[string]func() (largePool, error){
		"ring": func() (largePool, error) {
			return newLargeRing(func(c *largeRingConfig) { c.Queue = executor.Unbounded })
		},
		"priority": func() (largePool, error) {
			return newLargeByRank(func(c *largeByRankConfig) { c.Queue = executor.Unbounded })
		},
		"scheduled": func() (largePool, error) { return newLargeScheduled() },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				const backlog, limit = 20, int64(8 << 20)
				before := liveBytes()
				p, err := newPool()
				require.NoError(t, err)
				assert.Less(t, liveBytes()-before, limit, "when new")
				runBacklog := func() {
					gate := make(chan struct{})
					defer close(gate)
					for range backlog {
						require.NoError(t, p.Execute(large{gate: gate}))
					}
				}
				runBacklog()
				time.Sleep(3 * time.Second)
				assert.Less(t, liveBytes()-before, limit, "when idle")
				runBacklog()
				require.NoError(t, p.Close())
				assert.Less(t, liveBytes()-before, limit, "when closed")
				runtime.KeepAlive(p)
			})
		})
	}
}

// everyWay adds the ways in that pass on a context's values alone. Their Run does not wait.
var everyWay = append([]harness.Way{
	{Name: "ExecuteContext", Run: func(ctx context.Context, p harness.Pool, task *harness.Task) error {
		return p.ExecuteContext(ctx, task)
	}},
	{Name: "ExecuteAll", Run: func(ctx context.Context, p harness.Pool, task *harness.Task) error {
		_, err := p.ExecuteAll(ctx, []*harness.Task{task})
		return err
	}},
}, harness.Ways...)

// queueWithContexts queues tasks under contexts of several sorts. It returns
// references to values that only those contexts hold.
func queueWithContexts(t *testing.T, p harness.Pool, way harness.Way) (refs []weak.Pointer[[64]byte]) {
	type key struct{}
	other, cancel := context.WithCancel(context.Background())
	t.Cleanup(cancel)
	for _, parent := range []context.Context{t.Context(), other, context.Background()} {
		for _, callsDone := range []bool{false, true} {
			value := new([64]byte)
			refs = append(refs, weak.Make(value))
			go func() {
				assert.NoError(t, way.Run(context.WithValue(parent, key{}, value), p, &harness.Task{Do: func(ctx context.Context) (int, error) {
					if callsDone {
						ctx.Done()
					}
					return 0, nil
				}}))
			}()
			synctest.Wait()
		}
	}
	return refs
}

func TestAPoolKeepsNoFinishedTasksContext(t *testing.T) {
	for _, way := range everyWay {
		for _, busy := range []bool{false, true} {
			// A pool may treat a context differently once its task has waited for a while.
			for _, queuedFor := range []time.Duration{0, time.Second} {
				t.Run(fmt.Sprintf("%s,busy=%v,queued=%v", way.Name, busy, queuedFor), func(t *testing.T) {
					eachVariant(t, eachQueue, func(t *testing.T, p harness.Pool, release func()) {
						refs := queueWithContexts(t, p, way)
						gate := make(chan struct{})
						defer close(gate)
						if busy {
							// The task that stays queued ends with the same channel as some that finish.
							require.NoError(t, p.Execute(until(gate)))
							_, err := p.Submit(t.Context(), new(harness.Task))
							require.NoError(t, err)
						}
						time.Sleep(queuedFor)
						release()
						if busy {
							synctest.Sleep(100 * time.Millisecond)
						}
						runtime.GC()
						for i, ref := range refs {
							assert.True(t, ref.Value() == nil, "context %d is kept", i)
						}
					})
				})
			}
		}
	}
}

func TestTheContextOfDoDoesNotKeepAClosedPool(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, err := newFixed()
		require.NoError(t, err)
		// The first Do borrows under the lock, and the second without it.
		for range 2 {
			_, err = p.Do(t.Context(), &harness.Task{Do: func(ctx context.Context) (int, error) { ctx.Done(); return 0, nil }})
			require.NoError(t, err)
		}
		require.NoError(t, p.Close())
		ref := weak.Make(p)
		synctest.Wait()
		// The runtime knows of each sync.Pool for two collections after its last use.
		for range 3 {
			runtime.GC()
		}
		assert.True(t, ref.Value() == nil, "the closed pool is kept")
	})
}

func TestADiscardedTimerDoesNotKeepItsTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, err := Scheduled.New(harness.Config{Core: 1, Max: 1, Queue: 1, KeepAlive: time.Hour, WhenFull: executor.Discard})
		require.NoError(t, err)
		defer p.ShutdownNow()
		_, err = p.Schedule(time.Hour, new(harness.Task))
		require.NoError(t, err)
		task := new(harness.Task)
		ref := weak.Make(task)
		timer, err := p.Schedule(time.Hour, task)
		require.NoError(t, err)
		runtime.GC()
		assert.True(t, ref.Value() == nil, "the task is kept")
		_, err = timer.Get(t.Context())
		assert.ErrorIs(t, err, executor.ErrDiscarded)
	})
}
