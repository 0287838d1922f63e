package otel

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/poolgen/poolgen/pools"
)

const (
	cumulative = metricdata.CumulativeTemporality
	delta      = metricdata.DeltaTemporality
)

// point is what these tests compare of a data point. For a histogram, value is the count.
type point struct {
	temporality metricdata.Temporality
	start, end  time.Time
	value       int64
	seconds     float64
}

// newCollector returns a function that collects through the SDK, and returns the points by metric.
func newCollector(t *testing.T, producer *Producer) func() map[string][]point {
	reader := metric.NewManualReader(metric.WithProducer(producer))
	metric.NewMeterProvider(metric.WithReader(reader))
	return func() map[string][]point {
		var collected metricdata.ResourceMetrics
		assert.NoError(t, reader.Collect(t.Context(), &collected))
		points := map[string][]point{}
		for _, m := range collected.ScopeMetrics[0].Metrics {
			switch data := m.Data.(type) {
			case metricdata.Sum[int64]:
				for _, p := range data.DataPoints {
					points[m.Name] = append(points[m.Name], point{data.Temporality, p.StartTime, p.Time, p.Value, 0})
				}
			case metricdata.Histogram[float64]:
				for _, p := range data.DataPoints {
					var inBuckets uint64
					for _, n := range p.BucketCounts {
						inBuckets += n
					}
					assert.Equal(t, p.Count, inBuckets)
					points[m.Name] = append(points[m.Name], point{data.Temporality, p.StartTime, p.Time, int64(p.Count), p.Sum})
				}
			}
		}
		return points
	}
}

func newPool(t *testing.T, edits ...func(*pools.SinglePoolConfig)) *pools.SinglePool {
	t.Helper()
	pool, err := pools.NewSinglePool(1000, func(c *pools.SinglePoolConfig) {
		c.Name, c.Timings = "mail", true
		for _, edit := range edits {
			edit(c)
		}
	})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, pool.Close()) })
	return pool
}

// runTasks runs n tasks of a second each, and returns the time when they have ended.
func runTasks(t *testing.T, pool *pools.SinglePool, n int) time.Time {
	t.Helper()
	for range n {
		require.NoError(t, pool.Execute(func(context.Context) { time.Sleep(time.Second) }))
	}
	require.NoError(t, pool.WaitIdle(t.Context()))
	return time.Now()
}

func handledErrors(t *testing.T) *[]error {
	var errs []error
	previous := otel.GetErrorHandler()
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { errs = append(errs, err) }))
	t.Cleanup(func() { otel.SetErrorHandler(previous) })
	return &errs
}

func TestAPointCountsOnlyWhatFollowedItsStartTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		producer, pool := new(Producer), newPool(t)
		collect := newCollector(t, producer)
		for range 2 {
			start := runTasks(t, pool, 5)
			remove := producer.Add(pool)
			for _, total := range []int64{2, 4} {
				end := runTasks(t, pool, 2)
				points := collect()
				assert.Equal(t, []point{{cumulative, start, end, total, 0}}, points["poolgen.task.accepted"])
				assert.Contains(t, points["poolgen.task.ended"], point{cumulative, start, end, total, 0})
				assert.Equal(t, []point{{cumulative, start, end, total, float64(total)}}, points["poolgen.task.run.duration"])
				assert.Equal(t, []point{{cumulative, start, end, 1, 0}}, points["poolgen.worker.count"])
			}
			remove()
		}
	})
}

func TestPoolsOfOneNameAreAnErrorAndShareTheirSeries(t *testing.T) {
	errs := handledErrors(t)
	synctest.Test(t, func(t *testing.T) {
		producer, first, second, start := new(Producer), newPool(t), newPool(t), time.Now()
		collect := newCollector(t, producer)
		removeFirst := producer.Add(first)
		producer.Add(second)
		runTasks(t, first, 1)
		end := runTasks(t, second, 2)
		assert.Equal(t, []point{{cumulative, start, end, 3, 0}}, collect()["poolgen.task.accepted"])

		removeFirst()
		end = runTasks(t, second, 1)
		assert.Equal(t, []point{{cumulative, start, end, 4, 0}}, collect()["poolgen.task.accepted"], "the count must not fall")
	})
	require.Len(t, *errs, 1)
	assert.ErrorContains(t, (*errs)[0], `"mail"`)
}

func TestAPoolAddedTwiceCountsOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		producer, pool, start := new(Producer), newPool(t), time.Now()
		producer.Add(pool)
		runTasks(t, pool, 1)
		producer.Add(pool)
		end := runTasks(t, pool, 1)
		assert.Equal(t, []point{{cumulative, start, end, 2, 0}}, newCollector(t, producer)()["poolgen.task.accepted"])
	})
}

func TestARepeatedRemoveLeavesALaterAddAlone(t *testing.T) {
	producer, pool := new(Producer), newPool(t)
	remove := producer.Add(pool)
	remove()
	producer.Add(pool)
	remove()
	assert.Len(t, newCollector(t, producer)()["poolgen.task.accepted"], 1)
}

func TestNoCountFallsWhileAFailureIsReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		producer := new(Producer)
		collect := newCollector(t, producer)
		var during []point
		pool := newPool(t, func(c *pools.SinglePoolConfig) {
			c.OnError = func(context.Context, pools.Task, error) { during = collect()["poolgen.task.ended"] }
		})
		producer.Add(pool)
		runTasks(t, pool, 2)
		before := collect()["poolgen.task.ended"]
		require.NoError(t, pool.Execute(func(context.Context) { panic("this task fails") }))
		require.NoError(t, pool.Close())

		require.Len(t, during, len(before))
		for i := range before {
			assert.GreaterOrEqual(t, during[i].value, before[i].value)
		}
	})
}
