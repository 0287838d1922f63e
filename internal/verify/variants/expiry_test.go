package variants

import (
	"context"
	"errors"
	"io/fs"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/rt"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

// unwatched is a full pool whose one queued task has a context that nobody has yet had to watch.
type unwatched struct {
	harness.Pool
	future harness.Future
	task   weak.Pointer[harness.Task]
	cancel func()
}

func eachUnwatched(t *testing.T, check func(*testing.T, unwatched)) {
	t.Helper()
	eachVariant(t, append(eachQueue, Elastic, Eager), func(t *testing.T, p harness.Pool, release func()) {
		defer release()
		require.NoError(t, p.Reconfigure(func(config *harness.Config) { config.Queue = 1 }))
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		task := new(harness.Task)
		future, err := p.Submit(ctx, task)
		require.NoError(t, err)
		check(t, unwatched{p, future, weak.Make(task), func() { cancel(); synctest.Wait() }})
	})
}

func TestWhoeverLooksFindsATaskEndedWithItsContext(t *testing.T) {
	for name, look := range map[string]func(*testing.T, unwatched){
		"Stats":       func(t *testing.T, u unwatched) { assert.Zero(t, u.Stats().Queued) },
		"TryExecute":  func(t *testing.T, u unwatched) { assert.NoError(t, u.TryExecute(new(harness.Task))) },
		"Remove":      func(t *testing.T, u unwatched) { assert.Empty(t, u.Remove(func(*harness.Task) bool { return true })) },
		"ShutdownNow": func(t *testing.T, u unwatched) { assert.Empty(t, u.ShutdownNow()) },
		"Done":        func(t *testing.T, u unwatched) { assert.True(t, rt.Closed(u.future.Done())) },
		"Stop":        func(t *testing.T, u unwatched) { assert.False(t, u.future.Stop()) },
		"Cancel":      func(t *testing.T, u unwatched) { assert.False(t, u.future.Cancel()) },
		"Get": func(t *testing.T, u unwatched) {
			ctx, cancel := context.WithTimeout(t.Context(), 0)
			defer cancel()
			_, err := u.future.Get(ctx)
			assert.ErrorIs(t, err, executor.ErrCanceled)
		},
		"Drain": func(t *testing.T, u unwatched) {
			ctx, cancel := context.WithTimeout(t.Context(), 0)
			defer cancel()
			unrun, _ := u.Drain(ctx)
			assert.Empty(t, unrun)
		},
		"a wait for room that is over": func(t *testing.T, u unwatched) {
			ctx, cancel := context.WithCancel(t.Context())
			cancel()
			_, err := u.ExecuteAll(ctx, []*harness.Task{{}})
			assert.NoError(t, err)
		},
		"Reconfigure": func(t *testing.T, u unwatched) {
			require.NoError(t, u.Reconfigure(func(config *harness.Config) { config.Core, config.Max = 2, 2 }))
			assert.Equal(t, 1, u.Stats().Largest)
		},
		"nobody": func(t *testing.T, u unwatched) {
			synctest.Sleep(100 * time.Millisecond)
			runtime.GC()
			assert.Nil(t, u.task.Value())
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachUnwatched(t, func(t *testing.T, u unwatched) {
				u.cancel()
				look(t, u)
			})
		})
	}
}

func TestASleeperWakesWhenAQueuedTasksContextEnds(t *testing.T) {
	for name, sleep := range map[string]func(*testing.T, unwatched){
		"Get":                      func(_ *testing.T, u unwatched) { _, _ = u.future.Get(context.Background()) },
		"Get with another context": func(t *testing.T, u unwatched) { _, _ = u.future.Get(t.Context()) },
		"Done":                     func(_ *testing.T, u unwatched) { <-u.future.Done() },
		"a blocked submitter":      func(t *testing.T, u unwatched) { _, _ = u.ExecuteAll(t.Context(), []*harness.Task{{}}) },
	} {
		t.Run(name, func(t *testing.T) {
			eachUnwatched(t, func(t *testing.T, u unwatched) {
				awake := make(chan struct{})
				go func() { sleep(t, u); close(awake) }()
				synctest.Wait()
				require.False(t, rt.Closed(awake))
				u.cancel()
				assert.True(t, rt.Closed(awake))
			})
		})
	}
}

func TestAnEndedContextsTaskDoesNotMakeAPoolGrow(t *testing.T) {
	eachVariant(t, []harness.Variant{Elastic}, func(t *testing.T, p harness.Pool, release func()) {
		defer release()
		require.NoError(t, p.Reconfigure(func(config *harness.Config) { config.Queue, config.Max = 1, 2 }))
		ctx, cancel := context.WithCancel(t.Context())
		_, err := p.Submit(ctx, new(harness.Task))
		require.NoError(t, err)
		cancel()
		require.NoError(t, p.Execute(new(harness.Task)))
		assert.Equal(t, 1, p.Stats().Workers)
	})
}

// slowToSpawn returns a pool whose one worker does not start until stop.
func slowToSpawn(t *testing.T, queue int) (p harness.Pool, stop func()) {
	t.Helper()
	gate := make(chan struct{})
	p, err := Fixed.New(harness.Config{Core: 1, Max: 1, Queue: queue, Spawn: func(run func()) error {
		go func() { <-gate; run() }()
		return nil
	}})
	require.NoError(t, err)
	return p, func() { close(gate); p.ShutdownNow() }
}

func TestASlowSpawnKeepsNobodyWaitingForAnEndedTask(t *testing.T) {
	for name, wait := range map[string]func(harness.Pool, harness.Future){
		"WaitIdle": func(p harness.Pool, _ harness.Future) { _ = p.WaitIdle(context.Background()) },
		"Done":     func(_ harness.Pool, future harness.Future) { <-future.Done() },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p, stop := slowToSpawn(t, 0)
				defer stop()
				awake := make(chan struct{})
				ctx, cancel := context.WithCancel(t.Context())
				future, err := p.Submit(ctx, new(harness.Task))
				require.NoError(t, err)
				go func() { wait(p, future); close(awake) }()
				synctest.Wait()
				cancel()
				synctest.Wait()
				assert.True(t, rt.Closed(awake))
			})
		})
	}
}

func TestATaskThatStartsSoonCostsItsContextNothing(t *testing.T) {
	eachVariant(t, eachQueue, func(t *testing.T, p harness.Pool, release func()) {
		ctx := &watchedContext{Context: context.Background(), done: make(chan struct{})}
		_, err := p.Submit(ctx, new(harness.Task)) // first and bare, since a wrapper would hide its AfterFunc
		require.NoError(t, err)
		ref := submitValued(ctx, t, p, new(harness.Task))
		release()
		runtime.GC()
		assert.Nil(t, ref.Value(), "an idle pool keeps the context")
		assert.Zero(t, ctx.made.Load())
	})
}

func TestFewTasksWaitForTheirContextsToBeWatched(t *testing.T) {
	eachVariant(t, eachQueue, func(t *testing.T, p harness.Pool, release func()) {
		defer release()
		contexts := make([]watchedContext, 5000)
		for i := range contexts {
			contexts[i].Context, contexts[i].done = context.Background(), make(chan struct{})
			_, err := p.Submit(&contexts[i], new(harness.Task))
			require.NoError(t, err)
			if i >= 1024 {
				require.EqualValues(t, 1, contexts[i-1024].made.Load())
			}
		}
	})
}

// submitValued returns a reference to a value that only the task's context holds.
func submitValued(ctx context.Context, t *testing.T, p harness.Pool, task *harness.Task) weak.Pointer[harness.Task] {
	t.Helper()
	type key struct{}
	value := new(harness.Task)
	_, err := p.Submit(context.WithValue(ctx, key{}, value), task)
	require.NoError(t, err)
	return weak.Make(value)
}

func kept(refs []weak.Pointer[harness.Task]) (n int) {
	runtime.GC()
	for _, ref := range refs {
		if ref.Value() != nil {
			n++
		}
	}
	return n
}

func TestWaitingTasksKeepFewFinishedOnes(t *testing.T) {
	for _, interleaved := range []int{1, 20} {
		eachVariant(t, eachQueue, func(t *testing.T, p harness.Pool, release func()) {
			gate := make(chan struct{})
			defer close(gate)
			var contexts []context.Context
			for range interleaved {
				contexts = append(contexts, &watchedContext{Context: context.Background(), done: make(chan struct{})})
			}
			var refs []weak.Pointer[harness.Task]
			for i := range 1000 {
				if i == 900 {
					require.NoError(t, p.Execute(until(gate)))
				}
				refs = append(refs, submitValued(contexts[i%interleaved], t, p, new(harness.Task)))
			}
			time.Sleep(time.Second)
			release()
			assert.Less(t, kept(refs[interleaved:900]), 32) // each watch keeps its first context
		})
	}
}

func TestALongTaskKeepsNoFinishedOne(t *testing.T) {
	eachVariant(t, []harness.Variant{Fixed}, func(t *testing.T, p harness.Pool, release func()) {
		defer release()
		gate := make(chan struct{})
		defer close(gate)
		submitValued(t.Context(), t, p, until(gate))
		var refs []weak.Pointer[harness.Task]
		for range 20 {
			refs = append(refs, submitValued(t.Context(), t, p, new(harness.Task)))
		}
		require.NoError(t, p.Reconfigure(func(config *harness.Config) { config.Core, config.Max = 3, 3 }))
		synctest.Wait()
		assert.Zero(t, kept(refs))
	})
}

func TestABlockedSubmitterWhoseContextHasEndedIsNotAdmitted(t *testing.T) {
	eachUnwatched(t, func(t *testing.T, u unwatched) {
		ctx, cancel := context.WithCancel(t.Context())
		refusal := make(chan error)
		go func() { _, err := u.ExecuteAll(ctx, []*harness.Task{{}}); refusal <- err }()
		synctest.Wait()
		cancel()
		u.future.Cancel()
		assert.ErrorIs(t, <-refusal, context.Canceled)
	})
}

type countingContext struct {
	context.Context
	looks atomic.Int32
	takes time.Duration // of fake time for each look, which lets every rival reach the same task
}

func (c *countingContext) Err() error {
	c.looks.Add(1)
	time.Sleep(c.takes)
	return c.Context.Err()
}

func TestASleeperCostsEachTaskFewLooksAtItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const n = 8
		p, stop := slowToSpawn(t, n)
		defer stop()
		parent, cancel := context.WithCancel(t.Context())
		ctx := &countingContext{Context: parent, takes: time.Nanosecond}
		for range n {
			_, err := p.Submit(ctx, new(harness.Task))
			require.NoError(t, err)
		}
		cancel()
		ctx.looks.Store(0)
		require.NoError(t, p.WaitIdle(t.Context()))
		synctest.Wait()
		assert.LessOrEqual(t, ctx.looks.Load(), int32(3*n))
	})
}

func TestAGroupsEndedTaskFailsBeforeALaterError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, err := Fixed.New(harness.Config{Core: 1, Max: 1, Queue: 1})
		require.NoError(t, err)
		defer p.ShutdownNow()
		ctx, cancel := context.WithCancel(t.Context())
		g := p.Group(ctx)
		require.NoError(t, g.Go(&harness.Task{Do: func(context.Context) (int, error) { time.Sleep(time.Millisecond); return 0, errors.New("late") }}))
		require.NoError(t, g.Go(new(harness.Task)))
		synctest.Wait()
		cancel()
		time.Sleep(time.Second)
		assert.ErrorIs(t, g.Wait(), executor.ErrCanceled)
	})
}

func TestAnEndedTaskIsNotAbandonedWithItsQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var spawned atomic.Bool
		p, err := Fixed.New(harness.Config{Core: 1, Max: 1, Queue: 2, OnError: func(context.Context, *harness.Task, error) {}, Spawn: func(run func()) error {
			if spawned.Swap(true) {
				return errors.New("no more")
			}
			go run()
			return nil
		}})
		require.NoError(t, err)
		defer p.ShutdownNow()
		require.NoError(t, p.Execute(&harness.Task{Do: func(context.Context) (int, error) { time.Sleep(time.Millisecond); runtime.Goexit(); return 0, nil }}))
		ctx, cancel := context.WithCancel(t.Context())
		ended, err := p.Submit(ctx, new(harness.Task))
		require.NoError(t, err)
		abandoned, err := p.Submit(t.Context(), new(harness.Task))
		require.NoError(t, err)
		cancel()
		time.Sleep(time.Second)
		_, err = ended.Get(t.Context())
		require.ErrorIs(t, err, executor.ErrCanceled)
		_, err = abandoned.Get(t.Context())
		assert.EqualError(t, err, "executor: task discarded: executor: starting a worker: no more")
	})
}

func TestAGroupCallsNoMethodOfATasksError(t *testing.T) {
	var broken *fs.PathError // its Unwrap panics
	for _, canceled := range []bool{false, true} {
		eachVariant(t, []harness.Variant{Fixed}, func(t *testing.T, p harness.Pool, release func()) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			g := p.Group(ctx)
			require.NoError(t, g.Go(&harness.Task{Do: func(context.Context) (int, error) {
				if canceled {
					cancel()
				}
				return 0, broken
			}}))
			for range 3 {
				require.NoError(t, g.Go(new(harness.Task)))
			}
			release()
			require.Error(t, g.Wait())
			assert.EqualValues(t, 3, p.Stats().Canceled)
		})
	}
}

func TestAnEarlyFlushDoesNotHastenTheNext(t *testing.T) {
	eachVariant(t, eachQueue, func(t *testing.T, p harness.Pool, release func()) {
		defer release()
		submitValued(t.Context(), t, p, new(harness.Task))
		p.Stats()
		time.Sleep(time.Second)
		ctx := &watchedContext{Context: context.Background(), done: make(chan struct{})}
		_, err := p.Submit(ctx, new(harness.Task))
		require.NoError(t, err)
		synctest.Wait()
		assert.Zero(t, ctx.made.Load())
	})
}
