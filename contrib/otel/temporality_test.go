package otel

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/poolgen/poolgen/pools"
)

func TestEachDeltaStartsWhereTheLastEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		producer, pool := &Producer{Temporality: metric.DeltaTemporalitySelector}, newPool(t)
		collect := newCollector(t, producer)
		added := runTasks(t, pool, 5)
		producer.Add(pool)
		start := added
		for _, n := range []int64{3, 0, 2} {
			runTasks(t, pool, int(n))
			time.Sleep(time.Minute)
			end, points := time.Now(), collect()
			assert.Equal(t, []point{{delta, start, end, n, 0}}, points["poolgen.task.accepted"])
			assert.Contains(t, points["poolgen.task.ended"], point{delta, start, end, n, 0})
			assert.Equal(t, []point{{delta, start, end, n, float64(n)}}, points["poolgen.task.run.duration"])
			assert.Equal(t, []point{{cumulative, added, end, 1, 0}}, points["poolgen.worker.count"])
			start = end
		}
	})
}

func TestTemporalityIsChosenByInstrumentKind(t *testing.T) {
	for kind, want := range map[metric.InstrumentKind][]string{
		metric.InstrumentKindObservableCounter:       {"poolgen.task.accepted", "poolgen.task.ended", "poolgen.task.retries", "poolgen.task.late"},
		metric.InstrumentKindObservableUpDownCounter: {"poolgen.worker.count", "poolgen.worker.peak", "poolgen.task.count", "poolgen.submitter.blocked"},
		metric.InstrumentKindHistogram:               {"poolgen.task.queue.duration", "poolgen.task.run.duration"},
	} {
		producer := &Producer{Temporality: func(asked metric.InstrumentKind) metricdata.Temporality {
			if asked == kind {
				return delta
			}
			return cumulative
		}}
		producer.Add(newPool(t))
		var deltas []string
		for name, points := range newCollector(t, producer)() {
			if points[0].temporality == delta {
				deltas = append(deltas, name)
			}
		}
		assert.ElementsMatch(t, want, deltas, kind)
	}
}

func TestTheDeltasOfALevelAddUpToIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		producer := &Producer{Temporality: func(metric.InstrumentKind) metricdata.Temporality { return delta }}
		pool, collect := newPool(t), newCollector(t, producer)
		runTasks(t, pool, 1)
		remove := producer.Add(pool)
		assert.EqualValues(t, 1, collect()["poolgen.worker.count"][0].value)
		assert.EqualValues(t, 0, collect()["poolgen.worker.count"][0].value)
		remove()
		assert.EqualValues(t, -1, collect()["poolgen.worker.count"][0].value)
	})
}

func TestTheLastDeltaFollowsARemove(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		producer, start := &Producer{Temporality: metric.DeltaTemporalitySelector}, time.Now()
		var remove func()
		pool := newPool(t, func(c *pools.SinglePoolConfig) { c.OnTerminated = func() { remove() } })
		collect := newCollector(t, producer)
		remove = producer.Add(pool)
		end := runTasks(t, pool, 3)
		require.NoError(t, pool.Close())

		points := collect()
		assert.Equal(t, []point{{delta, start, end, 3, 0}}, points["poolgen.task.accepted"])
		assert.NotContains(t, points, "poolgen.worker.count")
		assert.Empty(t, collect())
	})
}

func TestAReplacedPoolContinuesItsDeltas(t *testing.T) {
	errs := handledErrors(t)
	synctest.Test(t, func(t *testing.T) {
		producer, start := &Producer{Temporality: metric.DeltaTemporalitySelector}, time.Now()
		first, second := newPool(t), newPool(t)
		remove := producer.Add(first)
		runTasks(t, first, 3)
		remove()
		producer.Add(second)
		end := runTasks(t, second, 1)
		assert.Equal(t, []point{{delta, start, end, 4, 0}}, newCollector(t, producer)()["poolgen.task.accepted"])
	})
	assert.Empty(t, *errs)
}

func TestTimingsTurnedOnLaterJoinTheDeltas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		producer := &Producer{Temporality: metric.DeltaTemporalitySelector}
		pool, collect := newPool(t, func(c *pools.SinglePoolConfig) { c.Timings = false }), newCollector(t, producer)
		producer.Add(pool)
		start := runTasks(t, pool, 1)
		assert.NotContains(t, collect(), "poolgen.task.run.duration")

		require.NoError(t, pool.Reconfigure(func(c *pools.SinglePoolConfig) { c.Timings = true }))
		end := runTasks(t, pool, 2)
		assert.Equal(t, []point{{delta, start, end, 2, 2}}, collect()["poolgen.task.run.duration"])
	})
}

func TestConcurrentCollectionsCountEachTaskOnce(t *testing.T) {
	const collectors, rounds = 4, 200
	producer, pool := &Producer{Temporality: metric.DeltaTemporalitySelector}, newPool(t)
	collect := newCollector(t, producer)
	producer.Add(pool)
	var total atomic.Int64
	var wg sync.WaitGroup
	for range collectors {
		wg.Go(func() {
			for range rounds {
				assert.NoError(t, pool.Execute(func(context.Context) {}))
				accepted := collect()["poolgen.task.accepted"][0]
				assert.GreaterOrEqual(t, accepted.value, int64(0))
				assert.False(t, accepted.end.Before(accepted.start))
				total.Add(accepted.value)
			}
		})
	}
	wg.Wait()
	assert.EqualValues(t, collectors*rounds, total.Load())
}
