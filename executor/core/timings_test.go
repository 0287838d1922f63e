package core_test

import (
	"context"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/pools/typed"
)

// timedTask is a task that can be told from another.
type timedTask struct {
	name string
	run  func(context.Context)
}

func sleepingTask(name string, d time.Duration) *timedTask {
	return &timedTask{name, func(context.Context) { time.Sleep(d) }}
}

type timedPool = typed.Fixed[*timedTask, struct{}]

func newTimedPool(tb testing.TB, workers int) *timedPool {
	tb.Helper()
	handle := func(ctx context.Context, task *timedTask) (none struct{}, err error) {
		task.run(ctx)
		return none, nil
	}
	p, err := typed.NewFixed(handle, workers, executor.Unbounded, func(c *typed.FixedConfig[*timedTask]) {
		c.Timings = true
		c.OnError = func(context.Context, *timedTask, error) {}
	})
	require.NoError(tb, err)
	tb.Cleanup(func() { assert.NoError(tb, p.Close()) })
	return p
}

func runningNames(p *timedPool) (names []string) {
	synctest.Wait()
	for _, running := range p.Running() {
		names = append(names, running.Task.name)
	}
	return names
}

func switchTimings(t *testing.T, p *timedPool, on bool) {
	t.Helper()
	synctest.Wait()
	require.NoError(t, p.Reconfigure(func(c *typed.FixedConfig[*timedTask]) { c.Timings = on }))
}

func TestRunningListsTheOldestFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const workers = 50 // several to a stripe
		p := newTimedPool(t, workers)
		var want []executor.RunningTask[*timedTask]
		for i := range workers {
			// Two in three end early, so that tasks leave each end and the middle of a list.
			task := sleepingTask("", []time.Duration{time.Minute, time.Hour, 2 * time.Minute}[i%3])
			require.NoError(t, p.Execute(task))
			if i%3 == 1 {
				want = append(want, executor.RunningTask[*timedTask]{Task: task, Since: time.Now()})
			}
			time.Sleep(time.Second)
		}
		assert.Len(t, p.Running(), workers)

		time.Sleep(10 * time.Minute)
		got, longest := p.Running(), p.Timings().Longest
		require.Len(t, got, len(want))
		require.Len(t, longest, 10)
		for i := range want {
			assert.Same(t, want[i].Task, got[i].Task)
			assert.WithinDuration(t, want[i].Since, got[i].Since, 0)
		}
		for i, age := range longest {
			assert.Equal(t, time.Since(want[i].Since), age)
		}

		time.Sleep(time.Hour)
		assert.Empty(t, p.Running())
		assert.Empty(t, p.Timings().Longest)
		assert.EqualValues(t, workers, p.Timings().Running.Count())
	})
}

func TestRunningListsTasksInPlaceAndUnderJoin(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newTimedPool(t, 1)
		parent := &timedTask{"parent", func(ctx context.Context) {
			time.Sleep(time.Second)
			assert.NoError(t, p.Execute(sleepingTask("queued", time.Hour)))
			child, err := p.Submit(ctx, sleepingTask("child", time.Minute))
			if assert.NoError(t, err) {
				_, err = child.Join(ctx)
				assert.NoError(t, err)
			}
		}}
		go func() {
			_, err := p.Do(t.Context(), parent)
			assert.NoError(t, err)
		}()
		assert.Equal(t, []string{"parent"}, runningNames(p))
		time.Sleep(time.Second)
		assert.Equal(t, []string{"parent", "child"}, runningNames(p))
		time.Sleep(time.Minute)
		assert.Equal(t, []string{"queued"}, runningNames(p))
	})
}

func TestRunningFollowsTheSwitch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newTimedPool(t, 3)
		require.NoError(t, p.Execute(sleepingTask("on", time.Minute)))
		switchTimings(t, p, false)
		require.NoError(t, p.Execute(sleepingTask("off", 2*time.Minute)))
		assert.Equal(t, []string{"on"}, runningNames(p))
		time.Sleep(time.Minute)
		assert.Empty(t, runningNames(p))

		switchTimings(t, p, true)
		require.NoError(t, p.Execute(sleepingTask("on again", time.Hour)))
		time.Sleep(time.Minute)
		assert.Equal(t, []string{"on again"}, runningNames(p))
		assert.EqualValues(t, 1, p.Timings().Running.Count())
	})
}

func TestRunningKeepsNoTaskThatHasEnded(t *testing.T) {
	for name, end := range map[string]func(){"return": func() {}, "panic": func() { panic("broken") }, "Goexit": runtime.Goexit} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := newTimedPool(t, 1)
				task := &timedTask{name, func(context.Context) {
					assert.Len(t, p.Running(), 1)
					end()
				}}
				kept := weak.Make(task)
				require.NoError(t, p.Execute(task))
				assert.Empty(t, runningNames(p))
				runtime.GC()
				assert.Nil(t, kept.Value())
			})
		})
	}
}

func TestTimingsSumPastTheLongestDuration(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const tasks, year = 100, 365 * 24 * time.Hour
		p := newTimedPool(t, 1)
		require.NoError(t, p.Execute(sleepingTask("", 10*year)))
		for range tasks {
			require.NoError(t, p.Execute(sleepingTask("", 0)))
		}
		require.NoError(t, p.Close())
		queued := p.Timings().Queued
		assert.InEpsilon(t, tasks*10*year.Seconds(), queued.Seconds, 1e-12)
		assert.EqualValues(t, tasks, queued.Counts[len(queued.Bounds)])
	})
}

func TestRunningWhileTasksComeAndGo(t *testing.T) {
	const callers, each = 20, 200
	p := newTimedPool(t, callers/2)
	var wg sync.WaitGroup
	for range callers {
		wg.Go(func() {
			for range each {
				task := new(timedTask)
				task.run = func(context.Context) {
					found := 0
					for _, running := range p.Running() {
						if running.Task == task {
							found++
						}
					}
					assert.Equal(t, 1, found)
					runtime.Gosched()
				}
				_, err := p.Do(t.Context(), task)
				assert.NoError(t, err)
			}
		})
	}
	wg.Wait()
	assert.Empty(t, p.Running())
	assert.EqualValues(t, callers*each, p.Timings().Queued.Count())
	assert.EqualValues(t, callers*each, p.Timings().Running.Count())
}

func BenchmarkTimings(b *testing.B) {
	for name, on := range map[string]bool{"off": false, "on": true} {
		b.Run(name, func(b *testing.B) {
			p, err := typed.NewFixed(func(context.Context, int) (none struct{}, err error) { return none, nil }, 8, 4096,
				func(c *typed.FixedConfig[int]) { c.Timings, c.WhenFull = on, executor.Block })
			require.NoError(b, err)
			b.ReportAllocs()
			for i := range b.N {
				_ = p.Execute(i)
			}
			require.NoError(b, p.Close())
		})
	}
}
