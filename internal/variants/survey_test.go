package variants

import (
	"context"
	"runtime"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	c "github.com/poolgen/poolgen/conformance"
	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/rt"
)

// lapse is a full pool whose one queued task has a context that nobody has yet had to watch.
type lapse struct {
	c.Pool
	future c.Future
	task   weak.Pointer[c.Task]
	cancel func()
}

func eachLapse(t *testing.T, check func(*testing.T, lapse)) {
	t.Helper()
	eachVariant(t, append(eachQueue, Elastic, Eager), func(t *testing.T, p c.Pool, release func()) {
		defer release()
		require.NoError(t, p.Reconfigure(func(config *c.Config) { config.Queue = 1 }))
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		task := new(c.Task)
		future, err := p.Submit(ctx, task)
		require.NoError(t, err)
		check(t, lapse{p, future, weak.Make(task), func() { cancel(); synctest.Wait() }})
	})
}

func TestWhoeverLooksFindsATaskEndedWithItsContext(t *testing.T) {
	for name, look := range map[string]func(*testing.T, lapse){
		"Stats":       func(t *testing.T, l lapse) { assert.Zero(t, l.Stats().Queued) },
		"TryExecute":  func(t *testing.T, l lapse) { assert.NoError(t, l.TryExecute(new(c.Task))) },
		"Remove":      func(t *testing.T, l lapse) { assert.Empty(t, l.Remove(func(*c.Task) bool { return true })) },
		"ShutdownNow": func(t *testing.T, l lapse) { assert.Empty(t, l.ShutdownNow()) },
		"Done":        func(t *testing.T, l lapse) { assert.True(t, rt.Closed(l.future.Done())) },
		"Stop":        func(t *testing.T, l lapse) { assert.False(t, l.future.Stop()) },
		"Cancel":      func(t *testing.T, l lapse) { assert.False(t, l.future.Cancel()) },
		"Get": func(t *testing.T, l lapse) {
			ctx, cancel := context.WithTimeout(t.Context(), 0)
			defer cancel()
			_, err := l.future.Get(ctx)
			assert.ErrorIs(t, err, executor.ErrCanceled)
		},
		"Drain": func(t *testing.T, l lapse) {
			ctx, cancel := context.WithTimeout(t.Context(), 0)
			defer cancel()
			unrun, _ := l.Drain(ctx)
			assert.Empty(t, unrun)
		},
		"nobody": func(t *testing.T, l lapse) {
			time.Sleep(100 * time.Millisecond)
			synctest.Wait()
			runtime.GC()
			assert.Nil(t, l.task.Value())
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachLapse(t, func(t *testing.T, l lapse) {
				l.cancel()
				look(t, l)
			})
		})
	}
}

func TestASleeperWakesWhenAQueuedTasksContextEnds(t *testing.T) {
	for name, sleep := range map[string]func(*testing.T, lapse){
		"Get":                      func(_ *testing.T, l lapse) { _, _ = l.future.Get(context.Background()) },
		"Get with another context": func(t *testing.T, l lapse) { _, _ = l.future.Get(t.Context()) },
		"Done":                     func(_ *testing.T, l lapse) { <-l.future.Done() },
		"a blocked submitter":      func(t *testing.T, l lapse) { _, _ = l.ExecuteAll(t.Context(), []*c.Task{{}}) },
	} {
		t.Run(name, func(t *testing.T) {
			eachLapse(t, func(t *testing.T, l lapse) {
				awake := make(chan struct{})
				go func() { sleep(t, l); close(awake) }()
				synctest.Wait()
				require.False(t, rt.Closed(awake))
				l.cancel()
				assert.True(t, rt.Closed(awake))
			})
		})
	}
}

func TestAnEndedContextsTaskDoesNotMakeAPoolGrow(t *testing.T) {
	eachVariant(t, []c.Variant{Elastic}, func(t *testing.T, p c.Pool, release func()) {
		defer release()
		require.NoError(t, p.Reconfigure(func(config *c.Config) { config.Queue, config.Max = 1, 2 }))
		ctx, cancel := context.WithCancel(t.Context())
		_, err := p.Submit(ctx, new(c.Task))
		require.NoError(t, err)
		cancel()
		require.NoError(t, p.Execute(new(c.Task)))
		assert.Equal(t, 1, p.Stats().Workers)
	})
}

func TestASlowSpawnKeepsNobodyWaitingForAnEndedTask(t *testing.T) {
	for name, wait := range map[string]func(c.Pool, c.Future){
		"WaitIdle": func(p c.Pool, _ c.Future) { _ = p.WaitIdle(context.Background()) },
		"Done":     func(_ c.Pool, future c.Future) { <-future.Done() },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				gate, awake := make(chan struct{}), make(chan struct{})
				p, err := Fixed.New(c.Config{Core: 1, Max: 1, Spawn: func(run func()) error {
					go func() { <-gate; run() }()
					return nil
				}})
				require.NoError(t, err)
				defer p.ShutdownNow()
				defer close(gate)
				ctx, cancel := context.WithCancel(t.Context())
				future, err := p.Submit(ctx, new(c.Task))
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
	eachVariant(t, eachQueue, func(t *testing.T, p c.Pool, release func()) {
		type key struct{}
		value := new(c.Task)
		ref, ctx := weak.Make(value), &watchedContext{Context: context.Background(), done: make(chan struct{})}
		_, err := p.Submit(context.WithValue(ctx, key{}, value), new(c.Task))
		require.NoError(t, err)
		release()
		runtime.GC()
		assert.Nil(t, ref.Value(), "an idle pool keeps the context")
		assert.Zero(t, ctx.made.Load())
	})
}

func TestNoSurveyIsLong(t *testing.T) {
	eachVariant(t, eachQueue, func(t *testing.T, p c.Pool, release func()) {
		defer release()
		contexts := make([]watchedContext, 5000)
		for i := range contexts {
			contexts[i].Context, contexts[i].done = context.Background(), make(chan struct{})
			_, err := p.Submit(&contexts[i], new(c.Task))
			require.NoError(t, err)
			if i >= 1024 {
				require.EqualValues(t, 1, contexts[i-1024].made.Load())
			}
		}
	})
}

func TestWaitingTasksKeepFewFinishedOnesOfTheirContext(t *testing.T) {
	eachVariant(t, eachQueue, func(t *testing.T, p c.Pool, release func()) {
		type key struct{}
		gate := make(chan struct{})
		defer close(gate)
		refs := make([]weak.Pointer[c.Task], 1000)
		for i := range refs {
			value, task := new(c.Task), new(c.Task)
			if refs[i] = weak.Make(value); i == 900 {
				task.Do = func(context.Context) (int, error) { <-gate; return 0, nil }
			}
			_, err := p.Submit(context.WithValue(t.Context(), key{}, value), task)
			require.NoError(t, err)
		}
		time.Sleep(time.Second)
		release()
		runtime.GC()
		for _, ref := range refs[1 : 900-32] { // the watch keeps the first
			require.Nil(t, ref.Value())
		}
	})
}
