package harness

import (
	"math"
	"time"

	"github.com/poolgen/poolgen/executor"
)

func rate(perSecond float64, burst int) option {
	return func(c *Config) { c.Rate, c.Burst = perSecond, burst }
}

func perKeyRate(perSecond float64, burst int) option {
	return func(c *Config) { c.PerKeyRate, c.PerKeyBurst = perSecond, burst }
}

// eachRate calls check with the rate of the whole pool, and with that of each key, if the pool has them.
// The row's tasks must have one key.
func (e *env) eachRate(check func(limiter)) {
	e.applies(e.v.Has(Rate) || e.v.Has(Key), "it has no rate")
	if e.v.Has(Rate) {
		e.inCase("Rate", func() { check(rate) })
	}
	if e.v.Has(Key) {
		e.inCase("PerKeyRate", func() { check(perKeyRate) })
	}
}

type limiter = func(perSecond float64, burst int) option

var rateRows = []row{
	// The burst starts at once and the rest at the rate. An idle pool saves up no more than the burst.
	{"RATE-1", func(e *env) {
		e.eachRate(func(limit limiter) {
			e.roomy(2, limit(100, 2))
			e.execute(e.several("a1 a2 a3 a4", 0)...)
			s := e.Stats()
			e.Equal([]int{0, 2}, []int{s.Active, s.Queued})
			pass(time.Second)
			e.execute(e.several("a5 a6 a7", 0)...)
			e.timeline("a1@0 a2@0 a3@10 a4@20 a5@1000 a6@1000 a7@1010")
		})
	}},
	// A token is spent at the start, so tasks that have waited for a worker do not start in a rush.
	{"RATE-2", func(e *env) {
		e.eachRate(func(limit limiter) {
			e.roomy(1, limit(100, 1))
			e.execute(e.named("a1", time.Second))
			e.execute(e.several("a2 a3 a4", 0)...)
			e.sequence("a1@0 a2@1000 a3@1010 a4@1020")
		})
	}},
	// A task that is taken back has spent nothing.
	{"RATE-3", func(e *env) {
		e.eachRate(func(limit limiter) {
			e.eachWithdrawal(func(submit func(*Task) func()) {
				e.roomy(1, limit(100, 1))
				e.execute(e.named("a1", 0))
				withdraw := submit(e.named("a2", 0))
				e.execute(e.named("a3", 0))
				withdraw()
				e.sequence("a1@0 a3@10")
			})
		})
	}},
	// A new rate holds at once for the tasks that are waiting, and keeps the part of a token that there is.
	{"RATE-4", func(e *env) {
		e.eachRate(func(limit limiter) {
			for next, want := range map[float64]string{100: "a2@505 a3@515", 0.5: "a2@1500 a3@3500", 0: "a2@500 a3@500"} {
				e.roomy(1, limit(1, 1))
				e.execute(e.several("a1 a2 a3", 0)...)
				pass(500 * ms)
				e.reconfigure(limit(next, 1))
				e.sequence("a1@0 " + want)
			}
		})
	}},
	// A change to something else gives no token, and a rate that is turned on holds for the next task.
	{"RATE-5", func(e *env) {
		e.eachRate(func(limit limiter) {
			e.roomy(1)
			e.execute(times(3, e.quick)...)
			e.reconfigure(limit(100, 1))
			e.execute(e.several("a1 a2", 0)...)
			e.reconfigure(keepAlive(time.Hour))
			e.sequence("a1@0 a2@10")
		})
	}},
	// Every way to submit spends a token, and waits for one.
	{"RATE-6", func(e *env) {
		e.eachRate(func(limit limiter) {
			e.eachWay(func(run func(*Task) error) {
				e.roomy(2, limit(100, 1))
				for _, task := range e.several("a1 a2 a3", 0) {
					e.NoError(run(task))
				}
				e.sequence("a1@0 a2@10 a3@20")
			})
		})
	}},
	// Close keeps to the rate. Drain hands back what has not started, and ShutdownNow waits for no token.
	{"RATE-7", func(e *env) {
		e.eachRate(func(limit limiter) {
			e.roomy(2, limit(100, 1))
			e.execute(e.several("a1 a2 a3", 0)...)
			e.NoError(e.Close())
			e.sequence("a1@0 a2@10 a3@20")

			e.roomy(2, limit(100, 1))
			tasks := e.several("a1 a2 a3 a4", 0)
			e.execute(tasks...)
			unrun, err := e.Drain(e.within(15 * ms))
			e.Error(err)
			e.Equal(ids(tasks[2:]...), ids(unrun...))
			e.terminates()
			e.Equal(15*ms, e.now())
			e.sequence("a1@0 a2@10")
		})
	}},
	// A task that waits for a token holds room in the queue, although workers are idle.
	{"RATE-8", func(e *env) {
		e.eachRate(func(limit limiter) {
			e.pool(3, 3, 2, limit(100, 1), e.when(executor.Block))
			e.execute(e.several("a1 a2 a3", 0)...)
			e.ErrorIs(e.TryExecute(e.withKey("a")), executor.ErrFull)
			e.NoError(e.Execute(e.named("a4", 0)))
			e.Equal(10*ms, e.now())
			e.sequence("a1@0 a2@10 a3@20 a4@30")
		})
	}},
	// A pause saves up no more than the burst, and workers that have timed out come back for a token.
	{"RATE-9", func(e *env) {
		e.eachRate(func(limit limiter) {
			e.roomy(2, limit(1, 2), keepAlive(ms), func(c *Config) { c.CoreTimeout = true })
			e.Pause()
			e.execute(e.several("a1 a2 a3 a4", 0)...)
			pass(time.Minute)
			e.Resume()
			e.timeline("a1@60000 a2@60000 a3@61000 a4@62000")
		})
	}},
	// Each attempt spends a token.
	{"RATE-10", func(e *env) {
		e.with(Retry)
		e.eachRate(func(limit limiter) {
			e.roomy(2, limit(100, 1), attempts(3))
			e.execute(e.named("a1", 0, after(ms), after(ms)), e.named("a2", 0))
			e.sequence("a1@0 a1@10 a1@20 a2@30")
		})
	}},
	// A rate that does not divide a second does not drift.
	{"RATE-11", func(e *env) {
		e.eachRate(func(limit limiter) {
			e.roomy(1, limit(3, 1))
			task := e.withKey("a")
			_, err := e.ExecuteAll(background, times(301, func() *Task { return task }))
			e.NoError(err)
			e.idles()
			e.InDelta(100*time.Second, e.now(), float64(time.Microsecond))
		})
	}},
	// One key's wait for a token holds up no other, and its spent tokens outlast its tasks.
	{"RATE-12", func(e *env) {
		e.keyed(1, perKeyRate(100, 1))
		e.execute(e.several("a1 a2 b1 c1", 0)...)
		pass(5 * ms)
		e.execute(e.several("b2 d1", 0)...)
		e.timeline("a1@0 b1@0 c1@0 d1@5 a2@10 b2@10")
	}},
	// Both rates hold together, and a key that waits for the pool's token does not spend its own.
	{"RATE-13", func(e *env) {
		e.with(Rate)
		e.keyed(2, rate(100, 1), perKeyRate(25, 1))
		e.execute(e.several("a1 a2 b1 b2 c1", 0)...)
		e.sequence("a1@0 b1@10 c1@20 a2@40 b2@50")
	}},
	// The token goes to the task that is most urgent when it comes.
	{"RATE-14", func(e *env) {
		e.with(Rate)
		e.applies(e.v.Ordered, "it has no order")
		e.roomy(2, rate(100, 1))
		tasks := e.several("a b c", 0)
		tasks[2].Rank = -1
		e.execute(tasks...)
		e.sequence("a@0 c@10 b@20")
	}},
	// A rate must be a number that a pool can keep to.
	{"RATE-15", func(e *env) {
		e.with(Rate)
		e.roomy(1)
		for _, bad := range []float64{-1, math.NaN(), math.Inf(1)} {
			e.refuses("Rate", rate(bad, 1))
		}
		e.refuses("Burst", rate(1, 0))
		e.NoError(e.apply("rate=600/m,burst=2"))
		e.execute(e.several("a b c", 0)...)
		e.sequence("a@0 b@0 c@100")
	}},
}
