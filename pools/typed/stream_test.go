package typed_test

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/pools/typed"
)

// slowToSpread is a context that stays in the moment between closing its channel and ending its children.
type slowToSpread struct{ context.Context }

func (slowToSpread) Value(any) any                       { return nil }
func (slowToSpread) AfterFunc(func()) (stop func() bool) { return func() bool { return true } }

func TestAStreamFailsIfItsInputIsTheFirstToSeeTheContextEnd(t *testing.T) {
	p, err := typed.NewFixed(sleep, 1, 1)
	require.NoError(t, err)
	defer func() { assert.NoError(t, p.Close()) }()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var errs []error
	for _, err := range p.Map(slowToSpread{ctx}, func(func(time.Duration) bool) { cancel() }) {
		errs = append(errs, err)
	}
	require.Len(t, errs, 1)
	assert.ErrorIs(t, errs[0], context.Canceled)
}

// spreadByHand is a context whose children hear of its end only when the test says so.
type spreadByHand struct {
	slowToSpread
	children chan func()
}

func (c spreadByHand) AfterFunc(end func()) (stop func() bool) {
	c.children <- end
	return func() bool { return true }
}

func TestQueuedTasksGetTheErrorOfAContextWhoseEndSpreadsSlowly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, err := typed.NewFixed(call, 1, 4)
		require.NoError(t, err)
		defer func() { assert.NoError(t, p.Close()) }()
		parent, cancel := context.WithCancel(t.Context())
		defer cancel()
		ctx := spreadByHand{slowToSpread{parent}, make(chan func(), 8)}
		gate, ended := make(chan struct{}), make(chan struct{})
		block := func(context.Context) { <-gate }
		go func() {
			for _, err := range p.MapUnordered(ctx, slices.Values([]func(context.Context){block, block})) {
				assert.ErrorIs(t, err, context.Canceled)
			}
			close(ended)
		}()
		time.Sleep(time.Second) // by now the pool watches the context
		cancel()
		var children []func()
		for len(ctx.children) > 0 {
			children = append(children, <-ctx.children)
		}
		for _, end := range slices.Backward(children) {
			end()
			synctest.Wait()
		}
		close(gate)
		<-ended
	})
}
