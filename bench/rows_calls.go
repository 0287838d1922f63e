package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/pools"
)

// service is the handler of the loads in which a caller waits.
type service struct{ steps int }

func (s service) answer(_ context.Context, id int) (int, error) {
	if s.steps > 0 {
		burn(s.steps)
	}
	return double(id), nil
}

// caller runs one task under a context, and returns its result.
type caller func(ctx context.Context, id int) (int, error)

// limiter starts a way to call a service with at most usual.workers tasks at once.
// With each of them, a caller whose context ends stops waiting, and its task does not start.
type limiter func(s service) (call caller, drain func())

func generatedDo(s service) (caller, func()) {
	p := must(newServicePool(s, usual.workers, usual.queue))
	return p.Do, func() { check(p.Close()) }
}

func blockingFixedPool(workers int) *pools.FixedPool {
	return must(pools.NewFixedPool(workers, usual.queue, func(c *pools.FixedPoolConfig) { c.WhenFull = executor.Block }))
}

func closureDo(s service) (caller, func()) {
	p := blockingFixedPool(usual.workers)
	return func(ctx context.Context, id int) (int, error) {
		return pools.Do(ctx, p, func(ctx context.Context) (int, error) { return s.answer(ctx, id) })
	}, func() { check(p.Close()) }
}

func submitThenGet(s service) (caller, func()) {
	p := must(newServicePool(s, usual.workers, usual.queue))
	return func(ctx context.Context, id int) (int, error) {
		return must(p.Submit(ctx, id)).Get(ctx)
	}, func() { check(p.Close()) }
}

// overReplyChannels sends back no error, which spares each reply channel a second allocation.
func overReplyChannels(s service) (caller, func()) {
	type call struct {
		request
		ctx context.Context
	}
	calls, drain := channelLoops(usual.workers, usual.queue, func(calls chan call) {
		for c := range calls {
			if c.ctx.Err() == nil {
				c.reply <- must(s.answer(c.ctx, c.id))
			}
		}
	})
	return func(ctx context.Context, id int) (int, error) {
		c := call{request{id, make(chan int, 1)}, ctx}
		select {
		case calls <- c: // A send that need not wait is cheaper than a select of two channels.
		default:
			select {
			case calls <- c:
			case <-ctx.Done():
				return 0, ctx.Err()
			}
		}
		select {
		case result := <-c.reply:
			return result, nil
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}, drain
}

func underSemaphore(s service) (caller, func()) {
	places := semaphore.NewWeighted(int64(usual.workers))
	return func(ctx context.Context, id int) (int, error) {
		err := places.Acquire(ctx, 1)
		if err != nil {
			return 0, err
		}
		defer places.Release(1)
		return s.answer(ctx, id)
	}, func() {}
}

// callLoad is some callers, each of which waits for a result before it calls again.
type callLoad struct {
	callers int
	// Each call has a timeout of its own, and its task works for 0.5 µs. Otherwise
	// all share one cancellable context, and the tasks are empty.
	timeouts bool
}

func (l callLoad) through(start limiter) func(int) reading {
	return func(n int) reading {
		var s service
		if l.timeouts {
			s.steps = stepsPerMicrosecond() / 2
		}
		shared, cancel := context.WithCancel(background)
		defer cancel()
		return timedCalls(n, l.callers, 1, func() (func(int), func()) {
			call, drain := start(s)
			if !l.timeouts {
				return func(id int) { expect(id, must(call(shared, id))) }, drain
			}
			return func(id int) {
				ctx, cancel := context.WithTimeout(background, time.Minute)
				defer cancel()
				expect(id, must(call(ctx, id)))
			}, drain
		})
	}
}

func (l callLoad) row(name string, ours limiter, target float64) row {
	return row{name: fmt.Sprintf("%s, callers %d", name, l.callers), n: 100_000, target: target, headline: l.callers == 100,
		ours: l.through(ours), peers: []contender{{"reply channels", l.through(overReplyChannels)}}}
}

// callRows are the loads of a request handler.
func callRows() []row {
	var shared, timeouts, semaphores, futures []row
	for _, callers := range []int{1, 6, 100, 1000} {
		plain, withTimeouts := callLoad{callers: callers}, callLoad{callers: callers, timeouts: true}
		shared = append(shared, plain.row("Do, one context", generatedDo, 5))
		timeouts = append(timeouts, withTimeouts.row("Do, a timeout each", generatedDo, 1.7))
		futures = append(futures, withTimeouts.row("Submit then Get, a timeout each", submitThenGet, 1.1))
		if callers > usual.workers {
			r := plain.row("Do against a semaphore", generatedDo, 2)
			r.peers = []contender{{"semaphore", plain.through(underSemaphore)}}
			semaphores = append(semaphores, r)
		}
	}
	shared = append(shared,
		callLoad{callers: 6}.row("pools/typed Do, one context", readyMadeDo, 5),
		callLoad{callers: 6}.row("pools.Do, one context", closureDo, 5))
	return slices.Concat(shared, timeouts, semaphores, futures)
}
