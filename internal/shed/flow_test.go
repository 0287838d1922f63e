package shed_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/flow"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

// This file puts the pools that combine the parts of flow control under load.

var errFirstAttempt = errors.New("the first attempt fails")

// flowPool is a pool of package flow that takes requests.
type flowPool struct {
	harness.Pool
	handle   handler
	requests *sync.Map // by task
}

func (p flowPool) task(q *request) *harness.Task {
	task := &harness.Task{Key: q.class, Rank: q.class, Do: func(ctx context.Context) (int, error) {
		_, err := p.handle(ctx, q)
		return 0, err
	}}
	p.requests.Store(task, q)
	return task
}

func (p flowPool) Execute(q *request) error { return p.Pool.Execute(p.task(q)) }

func (p flowPool) Do(ctx context.Context, q *request) (none, error) {
	_, err := p.Pool.Do(ctx, p.task(q))
	return none{}, err
}

// Submit returns no future, since the simulation wants none.
func (p flowPool) Submit(ctx context.Context, q *request) (*executor.Future[none], error) {
	_, err := p.Pool.Submit(ctx, p.task(q))
	return nil, err
}

func ofVariant(v harness.Variant, workers int, config harness.Config) newPool {
	return func(h handler, shed bool) (pool, error) {
		config.Core, config.Max, config.Queue, config.KeepAlive, config.Shed = workers, workers, unbounded, time.Hour, shed
		requests := new(sync.Map)
		config.HandleBatch = runSideBySide
		config.AfterExecute = func(_ context.Context, task *harness.Task, err error) {
			q, _ := requests.Load(task)
			if err != nil { // it may be the error of another task in its batch
				q.(*request).inTime = false
			}
		}
		p, err := v.New(config)
		return flowPool{p, h, requests}, err
	}
}

func runSideBySide(ctx context.Context, tasks []*harness.Task) ([]int, error) {
	errs := make([]error, len(tasks))
	var wg sync.WaitGroup
	for i, task := range tasks {
		wg.Go(func() { _, errs[i] = task.Run(ctx) })
	}
	wg.Wait()
	return make([]int, len(tasks)), errors.Join(errs...)
}

// failingOnce makes the first attempt at one request in so many fail.
func failingOnce(oneIn time.Duration, makePool newPool) newPool {
	return func(h handler, shed bool) (pool, error) {
		return makePool(func(ctx context.Context, q *request) (none, error) {
			if q.at%oneIn == 0 && executor.Attempt(ctx) == 1 {
				time.Sleep(q.takes)
				return none{}, executor.RetryAfter(errFirstAttempt, 15*ms)
			}
			return h(ctx, q)
		}, shed)
	}
}

func TestSheddingWithRetriesKeysAndBatches(t *testing.T) {
	retries, batches := harness.Config{Retry: executor.Retry{Attempts: 2}}, harness.Config{BatchSize: 5}
	both := harness.Config{Retry: retries.Retry, BatchSize: batches.BatchSize}
	const splitRuns = 1 + 5*0.226 // a batch of five fails with that chance if one task in twenty does
	for name, c := range map[string]struct {
		pool     newPool
		capacity float64
		traffic
	}{
		"some retries":        {failingOnce(4, ofVariant(flow.Retried, 8, retries)), capacity(8) / 1.25, traffic{times: exponential}},
		"a retry each":        {failingOnce(1, ofVariant(flow.Retried, 8, retries)), capacity(8) / 2, traffic{times: exponential}},
		"retries and ranks":   {failingOnce(4, ofVariant(flow.RankedRateRetry, 8, retries)), capacity(8) / 1.25, traffic{times: exponential, classes: 2}},
		"retries and keys":    {failingOnce(4, ofVariant(flow.EagerKeyRateRetry, 4, retries)), capacity(4) / 1.25, traffic{times: exponential, classes: 30}},
		"retries and batches": {failingOnce(20, ofVariant(flow.ElasticBatchRateRetry, 2, both)), capacity(10) / splitRuns, traffic{times: constant}},
		"batches of one key":  {ofVariant(flow.Everything, 2, batches), capacity(5), traffic{times: constant}},
		"batches of 30 keys":  {ofVariant(flow.Everything, 2, batches), capacity(10), traffic{times: constant, classes: 30}},
	} {
		for _, load := range []float64{0.7, 1.5, 12} {
			eachSeed(t, fmt.Sprintf("%s at %v", name, load), func(t *testing.T, r *rand.Rand) {
				s, tr := simulation{pool: c.pool}, c.traffic
				tr.perSecond = load * c.capacity
				tr.until = max(time.Duration(6000/tr.perSecond*float64(time.Second)), 2*time.Second)
				if load < 1 {
					assert.Zero(t, s.wronglyRefused(t, tr.draw(r), 0))
					return
				}
				// The bounds are lower than elsewhere, since the capacity is the expected one and not that of the runs that there were.
				results := s.run(t, tr.draw(r))
				inTime := results.count(func(q *request) bool { return q.inTime && q.ended <= tr.until })
				assert.Greater(t, inTime/tr.until.Seconds()/c.capacity, 0.85)
				assert.Greater(t, results.refusedAtOnce(), 0.5)
			})
		}
	}
}
