package otel

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/poolgen/poolgen/executor"
)

// fakePool reports the figures that it is given.
type fakePool struct {
	stats   executor.Stats
	timings executor.Timings
}

func (*fakePool) Name() string                { return "fake" }
func (p *fakePool) Stats() executor.Stats     { return p.stats }
func (p *fakePool) Timings() executor.Timings { return p.timings }

func running(ages ...time.Duration) executor.Timings {
	empty := executor.Histogram{Bounds: []time.Duration{time.Second}, Counts: []uint64{0, 0}}
	return executor.Timings{Queued: empty, Running: empty, Longest: ages}
}

func newReader(producer *Producer) metric.Reader {
	reader := metric.NewManualReader(metric.WithProducer(producer))
	metric.NewMeterProvider(metric.WithReader(reader))
	return reader
}

func TestGaugesAreNeverDeltas(t *testing.T) {
	producer := &Producer{Temporality: func(metric.InstrumentKind) metricdata.Temporality { return delta }}
	pool, reader := new(fakePool), newReader(producer)
	remove := producer.Add(pool)
	assert.NotContains(t, strings.Join(collect(t, reader), "\n"), "oldest_running", "the pool has no timings")

	*pool = fakePool{executor.Stats{Paused: true, Busy: 8, MaxWorkers: 2, Capacity: 3, Blocked: 4, Retried: 5, Late: 6}, running(7500*time.Millisecond, time.Second)}
	gauges := []string{"poolgen.pool.paused 1", "poolgen.worker.busy 8", "poolgen.worker.limit 2", "poolgen.queue.limit 3", "poolgen.task.oldest_running 7.5s"}
	assert.Subset(t, collect(t, reader), append(gauges,
		"poolgen.submitter.blocked poolgen.pool.name=fake 4",
		"poolgen.task.retries poolgen.pool.name=fake 5",
		"poolgen.task.late poolgen.pool.name=fake 6"))
	assert.Subset(t, collect(t, reader), append(gauges, "poolgen.task.retries poolgen.pool.name=fake 0"))

	pool.timings = running()
	assert.Contains(t, collect(t, reader), "poolgen.task.oldest_running 0s")
	remove()
	assert.NotContains(t, strings.Join(collect(t, reader), "\n"), "limit")
}

func TestPoolsOfOneNameAddTheirLimitsButNotTheirAges(t *testing.T) {
	handledErrors(t)
	producer := new(Producer)
	reader := newReader(producer)
	second := &fakePool{executor.Stats{MaxWorkers: 2, Capacity: 20}, running(time.Second)}
	producer.Add(&fakePool{executor.Stats{MaxWorkers: 1, Capacity: 10}, running(time.Minute)})
	producer.Add(second)
	assert.Subset(t, collect(t, reader), []string{"poolgen.worker.limit 3", "poolgen.queue.limit 30", "poolgen.task.oldest_running 60s"})

	second.stats.Capacity = executor.Unbounded
	assert.NotContains(t, strings.Join(collect(t, reader), "\n"), "poolgen.queue.limit")
}
