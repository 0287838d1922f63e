package main

import (
	"context"

	"github.com/poolgen/poolgen/executor"
)

// governed is a load of Submit calls whose contexts can be canceled.
type governed struct {
	queue, batch int
	shared       bool // one context serves every task
	selects      bool // the caller waits on Done, as in a select
}

// inContexts is inBatches with a context, which is canceled once it is of no more use.
func inContexts[F any](g governed, n int, submit func(context.Context, int) F, get func(context.Context, F) int) {
	type pending struct {
		future F
		ctx    context.Context
		cancel context.CancelFunc
	}
	shared, cancel := context.WithCancel(background)
	defer cancel()
	inBatches(n, g.batch, func(id int) pending {
		p := pending{ctx: shared, cancel: func() {}}
		if !g.shared {
			p.ctx, p.cancel = context.WithCancel(background)
		}
		p.future = submit(p.ctx, id)
		return p
	}, func(p pending) int {
		defer p.cancel()
		return get(p.ctx, p.future)
	})
}

func (g governed) ours(n int) float64 {
	return timed(n, func() {
		p := must(newResultPool(usual.workers, g.queue))
		inContexts(g, n, func(ctx context.Context, id int) *executor.Future[int] { return must(p.Submit(ctx, id)) },
			func(ctx context.Context, future *executor.Future[int]) int {
				if g.selects {
					<-future.Done()
				}
				return must(future.Get(ctx))
			})
		check(p.Close())
	})
}

// replies gives up a send or a receive when its context ends, as ours does. But
// a queued task holds its room until its turn comes.
func (g governed) replies(n int) float64 {
	type call struct {
		request
		ctx context.Context
	}
	return timed(n, func() {
		calls, drain := channelPool(usual.workers, g.queue, func(c call) { c.reply <- must(double(c.id), c.ctx.Err()) })
		inContexts(g, n, func(ctx context.Context, id int) chan int {
			c := call{request{id, make(chan int, 1)}, ctx}
			select {
			case calls <- c: // which spares the context its channel
			default:
				select {
				case calls <- c:
				case <-ctx.Done():
				}
			}
			return c.reply
		}, func(ctx context.Context, reply chan int) (result int) {
			select {
			case result = <-reply:
			default:
				select {
				case result = <-reply:
				case <-ctx.Done():
				}
			}
			return result
		})
		drain()
	})
}

func contextRows() []row {
	load := func(name string, g governed) row {
		return row{name: name, n: 100_000, target: 1, ours: g.ours, peers: []contender{{"reply channels", g.replies}}}
	}
	return []row{
		load("Submit, one context", governed{queue: usual.queue, batch: 1000, shared: true}),
		load("Submit, one context, queue 16", governed{queue: 16, batch: 1000, shared: true}),
		load("Submit, a context each", governed{queue: usual.queue, batch: 1000}),
		load("Submit, a context each, queue 16", governed{queue: 16, batch: 1000}),
		load("Submit, a context each, then Get", governed{queue: usual.queue, batch: 1}),
		load("Submit, a context each, then Done", governed{queue: usual.queue, batch: 1, selects: true}),
	}
}
