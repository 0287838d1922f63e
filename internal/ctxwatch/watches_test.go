package ctxwatch

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/internal/cell"
)

// slowContext stands for a goroutine that loses its processor inside context.AfterFunc.
type slowContext struct {
	context.Context
	done      chan struct{}
	meanwhile func()
}

func (c *slowContext) Done() <-chan struct{} { return c.done }

func (c *slowContext) AfterFunc(func()) (stop func() bool) {
	c.meanwhile()
	return func() bool { return false }
}

func TestAWatchCanEmptyBeforeItHasItsStopFunction(t *testing.T) {
	var all watches
	ctx := &slowContext{Context: context.Background(), done: make(chan struct{})}
	origin := &cell.Origin{Kind: cell.Submitted}
	first, second := &cell.Job{Origin: origin, Parent: ctx}, &cell.Job{Origin: origin, Parent: ctx}
	ctx.meanwhile = func() {
		all.add(second)
		// This is the first step of the goroutine that expires the jobs once their context has ended.
		require.Same(t, first, all.byDone[ctx.done].takeFirst())
		require.True(t, second.Start())
		assert.NotPanics(t, second.Unwatch)
	}
	all.add(first)
	assert.Empty(t, all.byDone)
}
