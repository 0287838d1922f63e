package shed_test

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/pools/typed"
)

// This file offers seeded arrivals to real pools, on synctest's clock.

const (
	ms            = time.Millisecond
	meanTime      = 10 * ms
	usualDeadline = 200 * ms
	noDeadline    = 1000 * time.Hour // such a request is not given one
)

var seeds = flag.Int("seeds", 1, "how many seeds to run each simulation with")

// eachSeed runs a subtest for each seed.
func eachSeed(t *testing.T, name string, test func(*testing.T, *rand.Rand)) {
	t.Helper()
	for seed := range *seeds {
		t.Run(fmt.Sprintf("%s/seed %d", name, seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(uint64(seed), 0))) })
	}
}

// request is one task, and what became of it.
type request struct {
	at, takes, allowed time.Duration
	class              int // its rank or its key

	refused, shed, inTime bool
	began, ended          time.Duration // 0 if it did not run
}

// taskTimes draws the time of a task, as a multiple of the mean.
type taskTimes func(*rand.Rand) float64

func constant(*rand.Rand) float64      { return 1 }
func exponential(r *rand.Rand) float64 { return r.ExpFloat64() }
func logNormal(r *rand.Rand) float64   { return math.Exp(r.NormFloat64() - 0.5) }

// pareto has no finite variance.
func pareto(r *rand.Rand) float64 { return math.Pow(1-r.Float64(), -1/1.5) / 3 }

// traffic is a source of requests that come independently of each other.
type traffic struct {
	perSecond   float64
	from, until time.Duration
	times       taskTimes
	deadlines   []time.Duration // one is drawn for each request; the usual one by default
	class       int
	classes     int // if set, the class is drawn from so many, starting with the one above
}

func (tr traffic) draw(r *rand.Rand) (requests []*request) {
	gap := func() time.Duration { return time.Duration(r.ExpFloat64() / tr.perSecond * float64(time.Second)) }
	for at := tr.from + gap(); at < tr.until; at += gap() {
		q := &request{at: at, takes: time.Duration(tr.times(r) * float64(meanTime)), allowed: usualDeadline}
		if tr.deadlines != nil {
			q.allowed = tr.deadlines[r.IntN(len(tr.deadlines))]
		}
		q.class = tr.class + r.IntN(max(tr.classes, 1))
		requests = append(requests, q)
	}
	return requests
}

type none = struct{}

type handler = func(context.Context, *request) (none, error)

// pool is what the simulation needs of one.
type pool interface {
	Submit(context.Context, *request) (*executor.Future[none], error)
	Do(context.Context, *request) (none, error)
	Execute(*request) error
	Close() error
}

// newPool makes a pool that sheds, or does not.
type newPool func(h handler, shed bool) (pool, error)

func fixed(workers, queue int) newPool {
	return func(h handler, shed bool) (pool, error) {
		return typed.NewFixed(h, workers, queue, func(c *typed.FixedConfig[*request]) { c.Shed = shed })
	}
}

func byRank(workers int) newPool {
	return func(h handler, shed bool) (pool, error) {
		order := func(a, b *request) int { return cmp.Compare(a.class, b.class) }
		return typed.NewPriority(h, order, workers, executor.Unbounded, func(c *typed.PriorityConfig[*request]) { c.Shed = shed })
	}
}

func elastic(core, most, queue int) newPool {
	return func(h handler, shed bool) (pool, error) {
		return typed.NewElastic(h, core, most, queue, func(c *typed.ElasticConfig[*request]) { c.Shed = shed })
	}
}

type keyedConfig = typed.KeyedConfig[*request]

func byKey(workers int, options ...func(*keyedConfig)) newPool {
	return func(h handler, shed bool) (pool, error) {
		key := func(q *request) int { return q.class }
		return typed.NewKeyed(h, key, workers, executor.Unbounded, append(options, func(c *keyedConfig) { c.Shed = shed })...)
	}
}

// batched runs the tasks of a batch side by side, so it has workers times size places for them.
func batched(workers, size int) newPool {
	return func(h handler, shed bool) (pool, error) {
		handleAll := func(ctx context.Context, batch []*request) ([]none, error) {
			var wg sync.WaitGroup
			for _, q := range batch {
				wg.Go(func() { _, _ = h(ctx, q) })
			}
			wg.Wait()
			return make([]none, len(batch)), nil
		}
		return typed.NewBatch(handleAll, workers, executor.Unbounded, func(c *typed.BatchConfig[*request]) { c.Shed, c.BatchSize = shed, size })
	}
}

// simulation is a pool and the way its handler behaves.
type simulation struct {
	pool       newPool
	shedIsOff  bool
	callsDo    bool
	heedsAbort bool // the handler returns as soon as its context ends
}

// run submits each request at its time, and returns copies that say what became of them.
func (s simulation) run(t *testing.T, requests []*request) (results outcomes) {
	t.Helper()
	for _, q := range requests {
		results = append(results, new(*q))
	}
	slices.SortStableFunc(results, func(a, b *request) int { return cmp.Compare(a.at, b.at) })
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		p, err := s.pool(func(ctx context.Context, q *request) (none, error) {
			q.began = time.Since(start)
			defer func() { q.ended = time.Since(start) }()
			if s.heedsAbort && time.Since(start)+q.takes >= q.at+q.allowed {
				<-ctx.Done()
				return none{}, ctx.Err()
			}
			time.Sleep(q.takes)
			q.inTime = time.Since(start) < q.at+q.allowed
			return none{}, nil
		}, !s.shedIsOff)
		require.NoError(t, err)
		for _, q := range results {
			time.Sleep(q.at - time.Since(start))
			if q.allowed == noDeadline {
				require.NoError(t, p.Execute(q))
				continue
			}
			ctx, cancel := context.WithTimeout(context.Background(), q.allowed)
			note := func(err error) {
				q.refused, q.shed = errors.Is(err, executor.ErrFull), errors.Is(err, executor.ErrOverloaded)
				if err != nil {
					assert.True(t, q.refused || errors.Is(err, context.DeadlineExceeded), "%v", err)
					cancel()
				}
			}
			if s.callsDo {
				go func() {
					_, err := p.Do(ctx, q)
					note(err)
				}()
			} else {
				_, err := p.Submit(ctx, q)
				note(err)
			}
		}
		synctest.Wait()
		require.NoError(t, p.Close())
		synctest.Wait()
	})
	return results
}

// wronglyRefused is the share of the requests from some time on that shed refuses, and that are in time without it.
func (s simulation) wronglyRefused(t *testing.T, requests []*request, from time.Duration) (share float64) {
	t.Helper()
	with := s.run(t, requests).from(from)
	if with.count(isRefused) == 0 {
		return 0
	}
	s.shedIsOff = true
	for i, without := range s.run(t, requests).from(from) {
		if with[i].shed && without.inTime {
			share += 1 / float64(len(with))
		}
	}
	return share
}

type outcomes []*request

func (o outcomes) where(holds func(*request) bool) (matching outcomes) {
	for _, q := range o {
		if holds(q) {
			matching = append(matching, q)
		}
	}
	return matching
}

func (o outcomes) count(holds func(*request) bool) float64 { return float64(len(o.where(holds))) }

func (o outcomes) from(t time.Duration) outcomes {
	return o.where(func(q *request) bool { return q.at >= t })
}

func (o outcomes) ofClass(class int) outcomes {
	return o.where(func(q *request) bool { return q.class == class })
}

// refusedAtOnce is the share of the requests with no answer in time that were told so at the submit.
func (o outcomes) refusedAtOnce() float64 {
	return o.count(isRefused) / (o.count(isRefused) + o.count(isMissed))
}

func isRefused(q *request) bool { return q.refused }
func isInTime(q *request) bool  { return q.inTime }
func isMissed(q *request) bool  { return !q.refused && !q.inTime }

// yield is the answers in time within a span, as a share of those that the workers could have
// given. That is measured by the runs that there were, since a few long ones can halve it.
func (o outcomes) yield(workers int, from, until time.Duration) float64 {
	var busy time.Duration
	for _, q := range o {
		busy += max(min(q.ended, until)-max(q.began, from), 0)
	}
	ran := o.where(func(q *request) bool { return from < q.ended && q.ended <= until })
	runs := 0.0
	for _, q := range ran {
		runs += float64(q.ended-q.began+1) / float64(q.takes+1) // one that was cut short is part of a run
	}
	return ran.count(isInTime) / runs * float64(busy) / float64(until-from) / float64(workers)
}
