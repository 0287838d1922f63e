package variants

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/pools"
)

// chainPool is a ready-made pool, since Call needs one.
type chainPool interface {
	pools.Pool
	ExecuteContext(context.Context, pools.Task) error
	ExecuteAll(context.Context, []pools.Task) (int, error)
	Submit(context.Context, pools.Task) (*executor.Future[struct{}], error)
	Group(context.Context) *executor.Group[pools.Task]
}

// link submits the next task of a chain, and does not wait for it.
type link func(context.Context, chainPool, pools.Task) error

func byExecuteContext(ctx context.Context, p chainPool, next pools.Task) error {
	return p.ExecuteContext(ctx, next)
}

func byExecuteAll(ctx context.Context, p chainPool, next pools.Task) error {
	_, err := p.ExecuteAll(ctx, []pools.Task{next})
	return err
}

func bySubmit(ctx context.Context, p chainPool, next pools.Task) error {
	_, err := p.Submit(ctx, next)
	return err
}

func byCall(ctx context.Context, p chainPool, next pools.Task) error {
	_, err := pools.Call(ctx, p, func(ctx context.Context) (int, error) { next(ctx); return 0, nil })
	return err
}

func byGroup(ctx context.Context, p chainPool, next pools.Task) error {
	g := p.Group(ctx)
	err := g.Go(next)
	go func() { _ = g.Wait() }() // A task that fails to run shows as a chain that stops.
	return err
}

// depthContext answers depthKey with the depth of the stack, which grows with each context that wraps it.
type depthContext struct{ context.Context }

type depthKey struct{}

func (c depthContext) Value(key any) any {
	if key == (depthKey{}) {
		return runtime.Callers(0, make([]uintptr, 1000))
	}
	return c.Context.Value(key)
}

// chain is a sequence of tasks, each of which submits the next with its own context.
type chain struct {
	t       *testing.T
	links   []link      // used in turn
	pools   []chainPool // used in turn
	overlap bool        // whether each task waits for the next to start
	costs   chan cost
}

// cost is what a chain has piled up by one of its tasks.
type cost struct {
	bytes int64
	depth int
}

// The tasks that measure. They are a multiple of every cycle of links and pools apart.
const earlyTask, lastTask = 300, 9300

func (c *chain) submit(ctx context.Context, n int) {
	started := make(chan struct{})
	err := c.links[n%len(c.links)](ctx, c.pools[n%len(c.pools)], func(ctx context.Context) {
		close(started)
		if n == earlyTask || n == lastTask {
			time.Sleep(time.Second) // The earlier tasks return, and the pools let go of them.
			depth, _ := ctx.Value(depthKey{}).(int)
			c.costs <- cost{liveBytes(), depth}
			runtime.KeepAlive(ctx)
		}
		if n%100 == 0 {
			// The goroutines that wait for groups get their turn. If they piled up, so would their
			// groups, and neither the runtime nor the first context's map gives that memory back.
			time.Sleep(time.Millisecond)
		}
		if n < lastTask {
			c.submit(ctx, n+1)
		}
	})
	if assert.NoError(c.t, err) && c.overlap {
		select {
		case <-started:
		case <-ctx.Done():
		}
	}
}

func TestAChainOfTasksCostsTheSameAtAnyLength(t *testing.T) {
	for name, links := range map[string][]link{
		"ExecuteContext": {byExecuteContext},
		"ExecuteAll":     {byExecuteAll},
		"Submit":         {bySubmit},
		"Call":           {byCall},
		"Group":          {byGroup},
		"cancelable":     {bySubmit, byGroup, byCall},
		"mixed":          {bySubmit, byExecuteContext, byGroup, byCall, byExecuteAll},
	} {
		for poolCount := 1; poolCount <= 2; poolCount++ {
			for _, overlap := range []bool{false, true} {
				t.Run(fmt.Sprintf("%s,pools=%d,overlap=%v", name, poolCount, overlap), func(t *testing.T) {
					synctest.Test(t, func(t *testing.T) {
						fixed, fixedErr := pools.NewFixedPool(2, 10)
						scheduled, scheduledErr := pools.NewScheduledPool(2)
						require.NoError(t, errors.Join(fixedErr, scheduledErr))
						defer fixed.ShutdownNow()
						defer scheduled.ShutdownNow()
						c := &chain{t, links, []chainPool{fixed, scheduled}[:poolCount], overlap, make(chan cost, 2)}
						c.submit(depthContext{t.Context()}, 0)
						time.Sleep(time.Minute)
						require.Len(t, c.costs, 2, "the chain has stopped early")
						early, last := <-c.costs, <-c.costs
						assert.Less(t, last.bytes-early.bytes, int64(16*(lastTask-earlyTask)), "the growth in bytes")
						assert.Positive(t, last.depth, "the first context's values reach the last task")
						assert.LessOrEqual(t, last.depth, early.depth+10, "the calls that finding a value takes")
					})
				})
			}
		}
	}
}
