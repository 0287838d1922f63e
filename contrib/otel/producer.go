// Package otel exports poolgen pools as OpenTelemetry metrics.
package otel

import (
	"context"
	"maps"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/instrumentation"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/poolgen/poolgen/executor"
)

// Producer reads pools at each collection. Give it to a reader with the SDK's
// metric.WithProducer, because the metric API has no way to observe a histogram.
// The zero value has no pools.
type Producer struct {
	mu    sync.Mutex
	since map[executor.Observable]time.Time
}

// Add starts exporting a pool, under its name, until remove is called.
func (p *Producer) Add(pool executor.Observable) (remove func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.since == nil {
		p.since = map[executor.Observable]time.Time{}
	}
	p.since[pool] = time.Now()
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.since, pool)
	}
}

// Produce implements the SDK's metric.Producer.
func (p *Producer) Produce(context.Context) ([]metricdata.ScopeMetrics, error) {
	p.mu.Lock()
	pools := maps.Clone(p.since)
	p.mu.Unlock()

	var workers, peak, tasks, accepted, ended []metricdata.DataPoint[int64]
	var queued, running []metricdata.HistogramDataPoint[float64]
	for pool, since := range pools {
		s, now, name := pool.Stats(), time.Now(), attribute.String("poolgen.pool.name", pool.Name())
		point := func(value int64, more ...attribute.KeyValue) metricdata.DataPoint[int64] {
			return metricdata.DataPoint[int64]{Attributes: attribute.NewSet(append(more, name)...), StartTime: since, Time: now, Value: value}
		}
		workers, peak = append(workers, point(int64(s.Workers))), append(peak, point(int64(s.Largest)))
		tasks = append(tasks,
			point(int64(s.Active), attribute.String("poolgen.task.state", "active")),
			point(int64(s.Queued), attribute.String("poolgen.task.state", "queued")))
		accepted = append(accepted, point(int64(s.Accepted)))
		for outcome, n := range s.Outcomes() {
			ended = append(ended, point(int64(n), attribute.String("poolgen.task.outcome", outcome)))
		}
		if timings := pool.Timings(); timings.Running.Bounds != nil {
			queued, running = append(queued, buckets(point(0), timings.Queued)), append(running, buckets(point(0), timings.Running))
		}
	}

	var metrics []metricdata.Metrics
	add := func(name, unit, description string, points int, data metricdata.Aggregation) {
		if points > 0 {
			metrics = append(metrics, metricdata.Metrics{Name: "poolgen." + name, Unit: unit, Description: description, Data: data})
		}
	}
	sum := func(name, unit, description string, monotonic bool, points []metricdata.DataPoint[int64]) {
		add(name, unit, description, len(points), metricdata.Sum[int64]{Temporality: metricdata.CumulativeTemporality, IsMonotonic: monotonic, DataPoints: points})
	}
	histogram := func(name, description string, points []metricdata.HistogramDataPoint[float64]) {
		add(name, "s", description, len(points), metricdata.Histogram[float64]{Temporality: metricdata.CumulativeTemporality, DataPoints: points})
	}
	sum("worker.count", "{worker}", "Workers, idle or not.", false, workers)
	sum("worker.peak", "{worker}", "The most workers there have been.", false, peak)
	sum("task.count", "{task}", "Unfinished tasks.", false, tasks)
	sum("task.accepted", "{task}", "Tasks accepted.", true, accepted)
	sum("task.ended", "{task}", "Tasks by how they ended.", true, ended)
	histogram("task.queue.duration", "Time from a task's submission, or due time, to its start.", queued)
	histogram("task.run.duration", "Time in the handler.", running)
	return []metricdata.ScopeMetrics{{
		Scope: instrumentation.Scope{Name: "github.com/poolgen/poolgen/contrib/otel"}, Metrics: metrics,
	}}, nil
}

func buckets(like metricdata.DataPoint[int64], h executor.Histogram) metricdata.HistogramDataPoint[float64] {
	bounds := make([]float64, len(h.Bounds))
	for i, bound := range h.Bounds {
		bounds[i] = bound.Seconds()
	}
	return metricdata.HistogramDataPoint[float64]{
		Attributes: like.Attributes, StartTime: like.StartTime, Time: like.Time,
		Bounds: bounds, BucketCounts: h.Counts, Count: h.Count(), Sum: h.Seconds,
	}
}
