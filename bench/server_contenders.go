package main

import (
	"context"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/poolgen/poolgen/examples/server/jobs"
	"github.com/poolgen/poolgen/executor"
)

// serverContender is the server example with one way to limit its work.
type serverContender struct {
	name  string
	start func(work jobs.Func, deadline time.Duration) (handler http.Handler, drain func())
}

var serverContenders = []serverContender{
	{"poolgen", serverOnPool},
	{"semaphore", serverOnSemaphore},
	{"reply channels", serverOnChannels},
}

// serverSizes asks the example's pool, so that the peers and the load follow any change to its spec.
func serverSizes() (workers, queue int) {
	s := must(jobs.NewServer(jobs.Pretend, 0, executor.Settings{}))
	config := s.Pool.Config()
	check(s.Pool.Close())
	return config.Workers, config.Queue
}

func serverOnPool(work jobs.Func, deadline time.Duration) (http.Handler, func()) {
	s := must(jobs.NewServer(work, deadline, executor.Settings{}))
	return s, func() { check(s.Pool.Close()) }
}

// serverOnSemaphore lets no more requests wait than the pools do. With no such bound, an overload
// would bring each request to the front just as its time ran out, and hardly any would be answered.
func serverOnSemaphore(work jobs.Func, deadline time.Duration) (http.Handler, func()) {
	workers, queue := serverSizes()
	admitted, running := semaphore.NewWeighted(int64(workers+queue)), semaphore.NewWeighted(int64(workers))
	return jobs.NewHandler(func(ctx context.Context, j jobs.Job) (string, error) {
		hasRoom := admitted.TryAcquire(1)
		if !hasRoom {
			return "", jobs.ErrRefused
		}
		defer admitted.Release(1)
		err := running.Acquire(ctx, 1)
		if err != nil {
			return "", err
		}
		defer running.Release(1)
		return work(ctx, j)
	}, deadline), func() {}
}

// serverOnChannels refuses a request at once if its queue is full, because a wait for room would be a second queue with no bound.
func serverOnChannels(work jobs.Func, deadline time.Duration) (http.Handler, func()) {
	type reply struct {
		text string
		err  error
	}
	type call struct {
		ctx   context.Context
		job   jobs.Job
		reply chan reply
	}
	workers, queue := serverSizes()
	calls, drain := channelLoops(workers, queue, func(calls chan call) {
		for c := range calls {
			if c.ctx.Err() == nil {
				text, err := work(c.ctx, c.job)
				c.reply <- reply{text, err}
			}
		}
	})
	return jobs.NewHandler(func(ctx context.Context, j jobs.Job) (string, error) {
		c := call{ctx, j, make(chan reply, 1)}
		select {
		case calls <- c:
		default:
			return "", jobs.ErrRefused
		}
		select {
		case r := <-c.reply:
			return r.text, r.err
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}, deadline), drain
}
