package variants

import (
	"bytes"
	"context"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/pprof"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

func until(gate chan struct{}) *harness.Task {
	return &harness.Task{Do: func(context.Context) (int, error) { <-gate; return 0, nil }}
}

// eachVariant runs a check in a bubble, on a pool of one worker that is held until release.
func eachVariant(t *testing.T, variants []harness.Variant, check func(t *testing.T, p harness.Pool, release func())) {
	t.Helper()
	for _, v := range variants {
		t.Run(v.Name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p, err := v.New(harness.Config{Core: 1, Max: 1, Queue: executor.Unbounded, KeepAlive: time.Hour})
				require.NoError(t, err)
				defer p.ShutdownNow()
				gate := make(chan struct{})
				require.NoError(t, p.Execute(until(gate)))
				synctest.Wait()
				check(t, p, func() { close(gate); synctest.Wait() })
			})
		})
	}
}

var eachQueue = []harness.Variant{Fixed, Single, FixedByRank, Scheduled}

func TestNoReferenceToAFinishedOrCanceledTask(t *testing.T) {
	eachVariant(t, eachQueue, func(t *testing.T, p harness.Pool, release func()) {
		tracked := func() (*harness.Task, weak.Pointer[harness.Task]) {
			task := new(harness.Task)
			return task, weak.Make(task)
		}
		canceled, canceledRef := tracked()
		submitted, submittedRef := tracked()
		executed, executedRef := tracked()
		first, err := p.Submit(t.Context(), canceled)
		require.NoError(t, err)
		second, err := p.Submit(t.Context(), submitted)
		require.NoError(t, err)
		require.NoError(t, p.Execute(executed))

		first.Cancel()
		runtime.GC()
		assert.Nil(t, canceledRef.Value())
		assert.NotNil(t, executedRef.Value())
		release()
		runtime.GC()
		assert.Nil(t, submittedRef.Value())
		assert.Nil(t, executedRef.Value())
		runtime.KeepAlive([]harness.Future{first, second})
	})
}

func TestMemoryFollowsTheBacklog(t *testing.T) {
	eachVariant(t, eachQueue, func(t *testing.T, p harness.Pool, release func()) {
		const n, slack = 50_000, 128 << 10
		before, task := liveBytes(), new(harness.Task)
		for range n {
			future, err := p.Submit(t.Context(), task)
			if err != nil || !future.Cancel() {
				t.Fatal(err)
			}
		}
		assert.Less(t, liveBytes()-before, int64(slack), "after canceling")
		for range n {
			err := p.Execute(task)
			if err != nil {
				t.Fatal(err)
			}
		}
		assert.Greater(t, liveBytes()-before, int64(8*n))
		release()
		time.Sleep(3 * time.Second)
		assert.Less(t, liveBytes()-before, int64(slack), "after the backlog has gone")
	})
}

func TestDerivingAContextStartsNoGoroutine(t *testing.T) {
	eachVariant(t, []harness.Variant{Fixed}, func(t *testing.T, p harness.Pool, release func()) {
		release()
		task := &harness.Task{Do: func(ctx context.Context) (int, error) {
			before := runtime.NumGoroutine()
			for range 100 {
				_, cancel := context.WithCancel(ctx)
				t.Cleanup(cancel)
			}
			assert.LessOrEqual(t, runtime.NumGoroutine(), before)
			return 0, nil
		}}
		_, err := p.Submit(t.Context(), task)
		require.NoError(t, err)
		require.NoError(t, p.ExecuteContext(t.Context(), task))
		require.NoError(t, p.WaitIdle(t.Context()))
		assert.Equal(t, 2, task.Runs())
	})
}

func TestWorkersCarryThePoolsLabelAndNotTheSubmitters(t *testing.T) {
	p, err := newFixed(func(config *fixedConfig) { config.Name = "thumbs" })
	require.NoError(t, err)
	var profile bytes.Buffer
	gate := make(chan struct{})
	pprof.Do(t.Context(), pprof.Labels("request", "7"), func(ctx context.Context) {
		require.NoError(t, p.ExecuteContext(ctx, &harness.Task{Do: func(context.Context) (int, error) {
			<-gate
			return 0, pprof.Lookup("goroutine").WriteTo(&profile, 1)
		}}))
	})
	close(gate)
	require.NoError(t, p.Close())
	assert.Contains(t, profile.String(), `labels: {"pool":"thumbs"}`)
	assert.NotContains(t, profile.String(), `"request"`)
}

func TestAllocations(t *testing.T) {
	p, err := newFixed(func(config *fixedConfig) { config.Queue, config.WhenFull = 16, executor.Block })
	require.NoError(t, err)
	defer p.Shutdown()
	timers, err := newScheduled()
	require.NoError(t, err)
	defer timers.ShutdownNow()
	task := new(harness.Task)
	assert.Zero(t, testing.AllocsPerRun(2000, func() { _ = p.Execute(task) }))
	assert.InDelta(t, 1, testing.AllocsPerRun(2000, func() { _, _ = p.Submit(context.Background(), task) }), 0)
	assert.InDelta(t, 1, testing.AllocsPerRun(2000, func() { _, _ = timers.Schedule(time.Hour, task) }), 0)
}

// On a 32-bit machine atomics are calls, so the question is asked of a 64-bit build.
func TestHotPathInlines(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-m", "../../../pools")
	cmd.Env = append(cmd.Environ(), "GOARCH=amd64")
	report, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", report)
	for _, callee := range []string{
		`ring.\(\*Ends\).Tail`, `ring.\(\*Ends\).Head`, `ring.\(\*Ends\).Claim`, `ring.\(\*Ends\).Advance`,
		`ring.\(\*Segment\[.*\]\).Fill`, `ring.\(\*Segment\[.*\]\).Filled`, `ring.\(\*Slot\[.*\]\).Empty`,
		`.*taskGetter.func1`,
		`core.\(\*Executor\[.*\]\).Hooked`, `core.\(\*Worker\[.*\]\).Publish`, `run`,
	} {
		assert.True(t, regexp.MustCompile(`fixed_pool_gen.go:.* inlining call to `+callee+"\n").Match(report), "%s is no longer inlined", callee)
	}
	assert.Regexp(t, `core/worker.go:.* inlining call to cell.\(\*Job\).Phase\n`, string(report), "see inline.go in the core")
}

func TestMemoryFollowsABacklogThatCancelsHaveThinnedOut(t *testing.T) {
	eachVariant(t, eachQueue, func(t *testing.T, p harness.Pool, release func()) {
		defer release()
		const n, kept = 100_000, 1000
		before, task, futures := liveBytes(), new(harness.Task), make([]harness.Future, n)
		for i := range futures {
			var err error
			futures[i], err = p.Submit(context.Background(), task)
			if err != nil {
				t.Fatal(err)
			}
		}
		for i := range n {
			if i := i * 7919 % n; i%(n/kept) != 0 {
				futures[i].Cancel()
			}
		}
		assert.Less(t, liveBytes()-before, int64(500*kept))
		assert.Equal(t, kept, p.Stats().Queued)
	})
}
