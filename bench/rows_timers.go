package main

import (
	"log"
	"math/rand/v2"
	"sync"
	"time"
)

// stopper is a timer of either side.
type stopper interface{ Stop() bool }

// clock starts a timer service whose timers call onFire. Its drain waits for those not stopped.
type clock func() (after func(d time.Duration, id int) stopper, drain func())

func ourClock() (func(time.Duration, int) stopper, func()) {
	p := must(newTimerPool(usual.workers))
	return func(d time.Duration, id int) stopper { return must(p.Schedule(d, id)) }, func() { check(p.Close()) }
}

// afterFunc waits only for timers under a minute, so that those which get stopped pay for no counting.
func afterFunc() (func(time.Duration, int) stopper, func()) {
	wg := new(sync.WaitGroup)
	return func(d time.Duration, id int) stopper {
		if d >= time.Minute {
			return time.AfterFunc(d, func() { fire(id) })
		}
		wg.Add(1)
		return time.AfterFunc(d, func() { fire(id); wg.Done() })
	}, wg.Wait
}

func timerRow(r row, load func(clock, int) reading) row {
	r.ours = func(n int) reading { return load(ourClock, n) }
	r.peers = []contender{{"time.AfterFunc", func(n int) reading { return load(afterFunc, n) }}}
	return r
}

// withPending measures something while n timers wait.
func withPending(start clock, n int, measure func(after func(time.Duration, int) stopper) reading) reading {
	after, drain := start()
	defer drain()
	random, pending := rand.New(rand.NewPCG(1, 2)), make([]stopper, n)
	for i := range pending {
		pending[i] = after(time.Hour+time.Duration(random.Int64N(int64(time.Hour))), 0)
	}
	value := measure(after)
	for _, timer := range pending {
		timer.Stop()
	}
	return value
}

func scheduleThenCancel(pending int) func(clock, int) reading {
	return func(start clock, n int) reading {
		return withPending(start, pending, func(after func(time.Duration, int) stopper) reading {
			return sample(func(n int) reading {
				return timed(n, func() {
					for id := range n {
						stopped := after(time.Minute, id).Stop()
						if !stopped {
							log.Panic("a timer could not be stopped")
						}
						mark(id)
					}
				})
			}, n)
		})
	}
}

func fireAll(start clock, n int) reading {
	random := rand.New(rand.NewPCG(1, 2))
	return timed(n, func() {
		after, drain := start()
		for id := range n {
			after(time.Duration(random.Int64N(int64(50*time.Millisecond))), id)
		}
		drain()
	})
}

func lateness(q float64) func(clock, int) reading {
	return func(start clock, n int) reading {
		random, due, late := rand.New(rand.NewPCG(1, 2)), make([]time.Time, n), make([]float64, n)
		onFire = func(id int) { late[id] = float64(time.Since(due[id])) / 1e3 }
		defer func() { onFire = mark }()
		return figured(n, func() float64 {
			after, drain := start()
			for id := range n {
				d := 5*time.Millisecond + time.Duration(random.Int64N(int64(200*time.Millisecond)))
				due[id] = time.Now().Add(d)
				after(d, id)
			}
			drain()
			return quantile(late, q)
		})
	}
}

func timerRows() []row {
	return []row{
		timerRow(row{name: "schedule then cancel, none pending", n: million / 2, target: 2.5, headline: true}, scheduleThenCancel(0)),
		timerRow(row{name: "schedule then cancel, 1 million pending", n: million / 2, target: 2.5}, func(start clock, n int) reading {
			return scheduleThenCancel(2*n)(start, n)
		}),
		timerRow(row{name: "fire 1 million timers due within 50 ms", n: million, target: 4, headline: true}, fireAll),
	}
}
