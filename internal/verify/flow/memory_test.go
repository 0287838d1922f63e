package flow

import (
	"context"
	"flag"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

var manyKeys = flag.Int("keys", 100_000, "how many keys pass through a pool whose heap is measured")

func liveBytes() int64 {
	runtime.GC()
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

// inBubble gives check a pool. Package synctest fails the test if a goroutine outlives that pool's Close.
func inBubble(t *testing.T, name string, v harness.Variant, config harness.Config, check func(*testing.T, harness.Pool)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			config.Core, config.Max, config.KeepAlive = 2, 2, time.Hour
			p, err := v.New(config)
			require.NoError(t, err)
			defer func() { p.ShutdownNow(); assert.NoError(t, p.Close()) }()
			check(t, p)
		})
	})
}

func mustExecute(t *testing.T, p harness.Pool, task *harness.Task) {
	err := p.Execute(task)
	if err != nil {
		t.Fatal(err)
	}
}

func TestKeysThatPassThroughLeaveTheHeapAsItWas(t *testing.T) {
	for name, config := range map[string]harness.Config{
		"in a trickle":          {Queue: 100},
		"in one backlog":        {Queue: *manyKeys},
		"with tokens to regain": {Queue: 100, PerKeyRate: 1},
	} {
		config.WhenFull, config.BatchSize = executor.Block, 10
		for _, v := range []harness.Variant{Keyed, Everything} {
			inBubble(t, v.Name+"/"+name, v, config, func(t *testing.T, p harness.Pool) {
				before := liveBytes()
				if config.Queue == *manyKeys {
					p.Pause()
				}
				for k := range *manyKeys {
					mustExecute(t, p, &harness.Task{Key: k})
				}
				p.Resume()
				require.NoError(t, p.WaitIdle(t.Context()))
				synctest.Sleep(2 * time.Second)
				assert.Less(t, liveBytes()-before, int64(256<<10))
				assert.EqualValues(t, *manyKeys, p.Stats().Completed)
			})
		}
	}
}

func TestAnIdlePoolKeepsNoTaskKeyOrError(t *testing.T) {
	type failure struct{ error }
	for _, v := range All {
		config := harness.Config{
			Queue: 100, WhenFull: executor.Block, MaxWait: time.Hour, PerKeyRate: 100, Rate: 1000, BatchSize: 4, BatchWait: ms,
			Retry: executor.Retry{Attempts: 2, Backoff: ms}, OnError: func(context.Context, *harness.Task, error) {},
		}
		inBubble(t, v.Name, v, config, func(t *testing.T, p harness.Pool) {
			var kept []func() bool
			for i := range 30 {
				k, err := new([64]byte), &failure{errPlanned}
				task := &harness.Task{Key: k, Do: func(context.Context) (int, error) { time.Sleep(ms); return 0, err }}
				weakTask, weakKey, weakErr := weak.Make(task), weak.Make(k), weak.Make(err)
				kept = append(kept, func() bool { return weakTask.Value() != nil || weakKey.Value() != nil || weakErr.Value() != nil })
				mustExecute(t, p, task)
				future, refusal := p.Submit(t.Context(), task)
				require.NoError(t, refusal)
				if i%3 == 0 {
					future.Cancel()
				}
			}
			require.NoError(t, p.WaitIdle(t.Context()))
			synctest.Sleep(2 * time.Second)
			runtime.GC()
			for i, isKept := range kept {
				assert.False(t, isKept(), "task %d", i)
			}
		})
	}
}

func TestMaxWaitKeepsNoTaskThatHasEnded(t *testing.T) {
	const tasks = 100
	type valueKey struct{}
	for name, end := range map[string]func(harness.Pool){
		"behind one that waits": harness.Pool.Resume,
		"removed in a pause":    func(p harness.Pool) { p.Remove(func(*harness.Task) bool { return true }) },
		"replaced": func(p harness.Pool) {
			_ = p.Reconfigure(func(c *harness.Config) { c.Queue, c.WhenFull = 1, executor.DiscardOldest })
			for range 2 * tasks {
				_ = p.Execute(new(harness.Task))
			}
		},
		"handed back": func(p harness.Pool) { p.ShutdownNow() },
	} {
		inBubble(t, name, Keyed, harness.Config{Queue: 2 * tasks, MaxWait: time.Hour, PerKeyRate: 1e-6}, func(t *testing.T, p harness.Pool) {
			p.Pause()
			mustExecute(t, p, &harness.Task{Key: "slow"})
			mustExecute(t, p, &harness.Task{Key: "slow"})
			var values []weak.Pointer[[64]byte]
			for range tasks {
				value := new([64]byte)
				values = append(values, weak.Make(value))
				require.NoError(t, p.ExecuteContext(context.WithValue(t.Context(), valueKey{}, value), new(harness.Task)))
			}
			end(p)
			synctest.Sleep(2 * time.Second)
			runtime.GC()
			assert.Empty(t, slices.DeleteFunc(values, func(v weak.Pointer[[64]byte]) bool { return v.Value() == nil }))
		})
	}
}
