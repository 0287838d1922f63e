package main

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"
)

// forEachSeed runs a test on each of some random sequences, with a fake clock.
func forEachSeed(t *testing.T, test func(t *testing.T, random *rand.Rand)) {
	t.Helper()
	for seed := range uint64(50) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, rand.New(rand.NewPCG(seed, 0))) })
		})
	}
}

// rateJudge holds each start of a pool against the rate.Limiter of that task's key.
type rateJudge struct {
	t *testing.T

	mu       sync.Mutex
	limiters []*rate.Limiter
	arrivals []time.Time // by id
	started  int
}

func newRateJudge(t *testing.T, keys int, perSecond float64, burst int) *rateJudge {
	t.Helper()
	j := &rateJudge{t: t}
	for range keys {
		j.limiters = append(j.limiters, rate.NewLimiter(rate.Limit(perSecond), burst))
	}
	return j
}

// keyOf spreads ids unevenly, so that some keys are busy and others rest.
func (j *rateJudge) keyOf(id int) int { return id * id % 11 % len(j.limiters) }

func (j *rateJudge) arrive() (id int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.arrivals = append(j.arrivals, time.Now())
	return len(j.arrivals) - 1
}

// start is the handler. It allows a microsecond either way, since the two sides round differently.
func (j *rateJudge) start(id int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	now, limiter := time.Now(), j.limiters[j.keyOf(id)]
	waited := now.Sub(j.arrivals[id])
	if waited > time.Microsecond && limiter.TokensAt(now.Add(-time.Microsecond)) >= 1 {
		j.t.Errorf("task %d waited %v, though the limiter had a token sooner", id, waited)
	}
	early := limiter.ReserveN(now, 1).DelayFrom(now)
	if early > time.Microsecond {
		j.t.Errorf("task %d started %v before the limiter had a token", id, early)
	}
	j.started++
}

// drive submits tasks in bursts, trickles and lulls, and now and then changes the limit while some wait.
func (j *rateJudge) drive(p intPool, random *rand.Rand, changeLimit func()) {
	const tasks = 300
	gaps := []time.Duration{1, 1, 1, 5 * time.Millisecond, 50 * time.Millisecond, 300 * time.Millisecond}
	for range tasks {
		synctest.Sleep(time.Duration(random.Int64N(int64(gaps[random.IntN(len(gaps))]))))
		if random.IntN(40) == 0 {
			changeLimit()
		}
		check(p.Execute(j.arrive()))
	}
	check(p.Close())
	if j.started != tasks {
		j.t.Errorf("%d of %d tasks started", j.started, tasks)
	}
}

func randomRate(random *rand.Rand) float64 { return 0.5 + 100*random.Float64()*random.Float64() }

func TestRateAgreesWithALimiter(t *testing.T) {
	forEachSeed(t, func(t *testing.T, random *rand.Rand) {
		perSecond, burst := randomRate(random), 1+random.IntN(5)
		limit := func(c *ratePoolConfig) { c.Rate, c.Burst = perSecond, burst }
		j := newRateJudge(t, 1, perSecond, burst)
		p := must(newRatePool(j.start, usual.workers, usual.queue, limit))
		j.drive(p, random, func() {
			perSecond, burst = randomRate(random), 1+random.IntN(5)
			j.limiters[0].SetLimit(rate.Limit(perSecond))
			j.limiters[0].SetBurst(burst)
			check(p.Reconfigure(limit))
		})
	})
}

// The burst stays as it is, because a pool forgets a key whose bucket is full. After a
// rise, that key has the whole of the new burst, where a limiter would have the old.
func TestPerKeyRateAgreesWithALimiterForEachKey(t *testing.T) {
	forEachSeed(t, func(t *testing.T, random *rand.Rand) {
		perSecond, burst := randomRate(random)/4, 1+random.IntN(5)
		limit := func(c *keyedPoolConfig) { c.PerKeyRate, c.PerKeyBurst = perSecond, burst }
		j := newRateJudge(t, 5, perSecond, burst)
		p := must(newKeyedPool(keyedWork{do: j.start, keyOf: j.keyOf}, usual.workers, usual.queue, limit))
		j.drive(p, random, func() {
			perSecond = randomRate(random) / 4
			for _, limiter := range j.limiters {
				limiter.SetLimit(rate.Limit(perSecond))
			}
			check(p.Reconfigure(limit))
		})
	})
}
