package shed_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/executor"
)

const unbounded = executor.Unbounded

// byChance bounds the wrong refusals just after a burst or an overload. With most seeds there are
// none, but what follows can look like more of the same.
const byChance = 0.01

var mixedDeadlines = []time.Duration{50 * ms, usualDeadline, time.Second}

// workload is a pool and a kind of traffic, at any load.
type workload struct {
	name    string
	workers int
	simulation
	traffic

	refusedAtOnce float64 // the least share of those with no answer in time, if that is not the usual one
}

// capacity is the tasks a second that so many workers can run.
func capacity(workers int) float64 { return float64(workers) * float64(time.Second/meanTime) }

func (w workload) draw(r *rand.Rand, load float64, from, until time.Duration) []*request {
	w.perSecond, w.from, w.until = load*capacity(w.workers), from, until
	return w.traffic.draw(r)
}

// timeFor returns how long so many requests take to come.
func (w workload) timeFor(requests, load float64) time.Duration {
	return time.Duration(requests / load / capacity(w.workers) * float64(time.Second))
}

func workloads() (all []workload) {
	for _, n := range []int{1, 8} {
		plain := simulation{pool: fixed(n, unbounded)}
		add := func(name string, s simulation, tr traffic, refusedAtOnce float64) {
			all = append(all, workload{fmt.Sprintf("%s on %d", name, n), n, s, tr, refusedAtOnce})
		}
		add("constant times", simulation{pool: fixed(n, 100*n)}, traffic{times: constant}, 0.99)
		add("exponential times", plain, traffic{times: exponential}, 0)
		add("log-normal times", plain, traffic{times: logNormal}, 0)
		// A task that outlasts a deadline takes with it those that were accepted to follow it.
		add("Pareto times", plain, traffic{times: pareto}, 0.6)
		add("a handler that heeds its context", simulation{pool: plain.pool, heedsAbort: true}, traffic{times: logNormal}, 0)
		add("mixed deadlines", plain, traffic{times: logNormal, deadlines: mixedDeadlines}, 0)
		add("Do", simulation{pool: plain.pool, callsDo: true}, traffic{times: logNormal}, 0)
		add("thirty keys", simulation{pool: byKey(n)}, traffic{times: exponential, classes: 30}, 0)
		add("a key each", simulation{pool: byKey(n)}, traffic{times: exponential, classes: 1 << 30}, 0)
		add("one key", simulation{pool: byKey(20, func(c *keyedConfig) { c.PerKey = n })}, traffic{times: exponential}, 0)
		add("a rate", simulation{pool: byKey(40, func(c *keyedConfig) { c.Rate = capacity(n) })}, traffic{times: constant, classes: 1 << 30}, 0)
		add("a key's rate", simulation{pool: byKey(40, func(c *keyedConfig) { c.PerKey, c.PerKeyRate = 40, capacity(n) })}, traffic{times: constant}, 0)
		// A task that is accepted can still be overtaken.
		add("two ranks", simulation{pool: byRank(n)}, traffic{times: exponential, classes: 2}, 0.75)
		add("fifty ranks", simulation{pool: byRank(n)}, traffic{times: exponential, classes: 50}, 0.75)
	}
	return append(all,
		workload{"batches", 10, simulation{pool: batched(2, 5)}, traffic{times: constant}, 0},
		workload{"an elastic pool with a long queue", 8, simulation{pool: elastic(1, 8, 10_000)}, traffic{times: constant}, 0.99},
		workload{"an elastic pool with a short queue", 8, simulation{pool: elastic(1, 8, 50)}, traffic{times: exponential}, 0},
	)
}

func TestOverloadLeavesMostOfTheCapacity(t *testing.T) {
	for _, w := range workloads() {
		for _, load := range []float64{1.5, 12} {
			eachSeed(t, fmt.Sprintf("%s at %v", w.name, load), func(t *testing.T, r *rand.Rand) {
				until := max(w.timeFor(10_000, load), 2*time.Second)
				results := w.run(t, w.draw(r, load, 0, until))
				assert.Greater(t, results.yield(w.workers, 0, until), 0.9)
				assert.Greater(t, results.refusedAtOnce(), cmp.Or(w.refusedAtOnce, 0.8))
			})
		}
	}
}

func TestOverloadWithoutShedLeavesLittle(t *testing.T) {
	w := workloads()[0]
	w.shedIsOff = true
	eachSeed(t, w.name, func(t *testing.T, r *rand.Rand) {
		assert.Less(t, w.run(t, w.draw(r, 3, 0, 3*time.Second)).yield(w.workers, 0, 3*time.Second), 0.2)
	})
}

func TestBelowCapacityNothingIsRefusedThatWouldBeInTime(t *testing.T) {
	for _, w := range workloads() {
		for _, load := range []float64{0.5, 0.9} {
			eachSeed(t, fmt.Sprintf("%s at %v", w.name, load), func(t *testing.T, r *rand.Rand) {
				assert.Zero(t, w.wronglyRefused(t, w.draw(r, load, 0, w.timeFor(3000, load)), 0))
			})
		}
	}
}

func TestABurstIsNoOverload(t *testing.T) {
	for name, times := range map[string]taskTimes{"constant": constant, "exponential": exponential} {
		for _, size := range []int{19, 60} {
			eachSeed(t, fmt.Sprintf("%d with %s times", size, name), func(t *testing.T, r *rand.Rand) {
				const until = 10 * time.Second
				requests := traffic{perSecond: 20, until: until, times: times}.draw(r)
				for at := time.Second; at < until; at += time.Second {
					requests = append(requests, traffic{perSecond: float64(size) * 1000, from: at, until: at + ms, times: times}.draw(r)...)
				}
				assert.Less(t, simulation{pool: fixed(1, unbounded)}.wronglyRefused(t, requests, 0), byChance)
			})
		}
	}
}

func TestTasksWithNoDeadlineCountAsLoad(t *testing.T) {
	eachSeed(t, "half and half", func(t *testing.T, r *rand.Rand) {
		const until = 10 * time.Second
		requests := traffic{perSecond: 1.6 * capacity(4), until: until, times: exponential, deadlines: []time.Duration{usualDeadline, noDeadline}}.draw(r)
		results := simulation{pool: fixed(4, unbounded)}.run(t, requests)
		assert.Greater(t, results.yield(4, 0, until), 0.9)
		assert.Greater(t, results.from(2*time.Second).refusedAtOnce(), 0.9)
	})
}

func TestAnUrgentTaskIsNotRefusedForLesserOnes(t *testing.T) {
	for _, load := range []float64{1.5, 12} {
		eachSeed(t, fmt.Sprint(load), func(t *testing.T, r *rand.Rand) {
			const until = 5 * time.Second
			urgent := traffic{perSecond: 0.3 * capacity(2), until: until, times: exponential}
			lesser := traffic{perSecond: load * capacity(2), until: until, times: exponential, class: 1}
			results := simulation{pool: byRank(2)}.run(t, append(urgent.draw(r), lesser.draw(r)...))
			assert.Len(t, results.ofClass(0).where(isInTime), len(results.ofClass(0)))
			assert.Greater(t, results.yield(2, 0, until), 0.9)
		})
	}
}

func TestAQuietKeyIsNotRefusedForANoisyOne(t *testing.T) {
	const workers, until = 4, 5 * time.Second
	for _, perKey := range []int{1, workers} {
		for name, times := range map[string]taskTimes{"constant": constant, "exponential": exponential} {
			for _, load := range []float64{1.5, 12} {
				eachSeed(t, fmt.Sprintf("%d at once with %s times at %v", perKey, name, load), func(t *testing.T, r *rand.Rand) {
					noisy := traffic{perSecond: load * capacity(perKey), until: until, times: times}
					quiet := traffic{perSecond: 0.3 * capacity(workers), until: until, times: times, class: 1, classes: 6}
					s := simulation{pool: byKey(workers, func(c *keyedConfig) { c.PerKey = perKey }), callsDo: true}
					results := s.run(t, append(noisy.draw(r), quiet.draw(r)...))
					ofQuiet := results.where(func(q *request) bool { return q.class != 0 })
					assert.Empty(t, ofQuiet.where(func(q *request) bool { return !q.inTime }))
					if perKey < workers { // the noisy key has one worker, and the others are mostly idle
						results = results.ofClass(0)
					}
					assert.Greater(t, results.yield(perKey, until/2, until), 0.9)
				})
			}
		}
	}
}

func TestRecoveryWhenTheLoadFalls(t *testing.T) {
	const fall, until = 2 * time.Second, 6 * time.Second
	for _, w := range workloads() {
		eachSeed(t, w.name, func(t *testing.T, r *rand.Rand) {
			requests := append(w.draw(r, 6, 0, fall), w.draw(r, 0.7, fall, until)...)
			assert.Less(t, w.wronglyRefused(t, requests, fall+time.Second), byChance)
		})
	}
}

// slowed has each request of a span take so long.
func slowed(requests []*request, from, until, takes time.Duration) []*request {
	for _, q := range requests {
		if from <= q.at && q.at < until {
			q.takes = takes
		}
	}
	return requests
}

func TestRecoveryAfterAStall(t *testing.T) {
	const stall, end, until = 2 * time.Second, 5 * time.Second, 12 * time.Second
	// Each returns requests of which the slow ones have all ended by the end.
	stalls := map[string]func(w workload, requests []*request) []*request{
		"every worker is stuck": func(w workload, requests []*request) []*request {
			stuck := &request{at: stall, takes: end - stall - usualDeadline, allowed: noDeadline}
			return append(requests, slices.Repeat([]*request{stuck}, w.workers)...)
		},
		"tasks take ten times as long": func(_ workload, requests []*request) []*request {
			return slowed(requests, stall, end-usualDeadline-10*meanTime, 10*meanTime)
		},
		"tasks take longer than any deadline": func(_ workload, requests []*request) []*request {
			return slowed(requests, stall, end-3*usualDeadline, 2*usualDeadline)
		},
	}
	for name, addStall := range stalls {
		for _, workers := range []int{1, 8} {
			w := workload{workers: workers, simulation: simulation{pool: fixed(workers, unbounded)}, traffic: traffic{times: exponential}}
			eachSeed(t, fmt.Sprintf("%s on %d, below capacity", name, workers), func(t *testing.T, r *rand.Rand) {
				assert.Less(t, w.wronglyRefused(t, addStall(w, w.draw(r, 0.7, 0, until)), end+time.Second), byChance)
			})
			eachSeed(t, fmt.Sprintf("%s on %d, overloaded", name, workers), func(t *testing.T, r *rand.Rand) {
				results := w.run(t, addStall(w, w.draw(r, 3, 0, end+3*time.Second)))
				assert.Greater(t, results.yield(workers, end+time.Second, end+3*time.Second), 0.9)
			})
		}
	}
}

// If it counted in the mean, one long run would make a load that fits seem not to.
func TestOneLongRunIsNoOverload(t *testing.T) {
	const until, every = 30 * time.Second, 3 * time.Second
	eachSeed(t, "one worker", func(t *testing.T, r *rand.Rand) {
		requests := traffic{perSecond: 0.8 * capacity(1), until: until, times: exponential}.draw(r)
		for at := every; at < until; at += every {
			requests = append(requests, &request{at: at, takes: time.Second, allowed: noDeadline})
		}
		assert.Zero(t, simulation{pool: fixed(1, unbounded)}.wronglyRefused(t, requests, 0))
	})
}
