package otel

import (
	"maps"
	"slices"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/poolgen/poolgen/executor"
)

const (
	nameKey    attribute.Key = "poolgen.pool.name"
	stateKey   attribute.Key = "poolgen.task.state"
	outcomeKey attribute.Key = "poolgen.task.outcome"
)

// temporalities has the temporality of each kind of figure.
type temporalities struct{ levels, counters, histograms metricdata.Temporality }

func (t temporalities) anyDelta() bool {
	return slices.Contains([]metricdata.Temporality{t.levels, t.counters, t.histograms}, metricdata.DeltaTemporality)
}

// collection turns series into the SDK's data points.
type collection struct {
	temporalities temporalities
	time          time.Time

	workers, peak, tasks, blocked  []metricdata.DataPoint[int64]
	accepted, ended, retries, late []metricdata.DataPoint[int64]
	busy, paused                   []metricdata.DataPoint[int64]
	workerLimit, queueLimit        []metricdata.DataPoint[int64]
	oldest                         []metricdata.DataPoint[float64]
	queueDuration, runDuration     []metricdata.HistogramDataPoint[float64]
}

func (c *collection) add(name string, s *series) {
	if in, ok := c.interval(name, s, c.temporalities.levels); ok {
		c.workers = append(c.workers, in.point(int64(in.levels.workers)))
		c.peak = append(c.peak, in.point(int64(in.levels.peak)))
		c.blocked = append(c.blocked, in.point(int64(in.levels.blocked)))
		c.tasks = append(c.tasks,
			in.point(int64(in.levels.active), stateKey.String("active")),
			in.point(int64(in.levels.queued), stateKey.String("queued")))
	}
	if in, ok := c.interval(name, s, c.temporalities.counters); ok {
		c.accepted = append(c.accepted, in.point(in.counts.accepted))
		c.retries = append(c.retries, in.point(in.counts.retries))
		c.late = append(c.late, in.point(in.counts.late))
		for _, outcome := range slices.Sorted(maps.Keys(in.counts.ended)) {
			c.ended = append(c.ended, in.point(in.counts.ended[outcome], outcomeKey.String(outcome)))
		}
	}
	if in, ok := c.interval(name, s, c.temporalities.histograms); ok && in.counts.timings.Running.Bounds != nil {
		c.queueDuration = append(c.queueDuration, in.histogram(in.counts.timings.Queued))
		c.runDuration = append(c.runDuration, in.histogram(in.counts.timings.Running))
	}
}

func (c *collection) addGauges(name string, s *series, g gauges) {
	in := interval{name: name, start: s.start, end: c.time}
	c.busy, c.paused = append(c.busy, in.point(g.busy)), append(c.paused, in.point(g.paused))
	c.workerLimit = append(c.workerLimit, in.point(g.workerLimit))
	// With no limit there is no point to divide by, so an alert on a full queue stays quiet.
	if !g.unbounded {
		c.queueLimit = append(c.queueLimit, in.point(g.queueLimit))
	}
	if g.timed {
		c.oldest = append(c.oldest, metricdata.DataPoint[float64]{
			Attributes: attribute.NewSet(nameKey.String(name)), StartTime: in.start, Time: in.end, Value: g.oldest.Seconds(),
		})
	}
}

// interval returns the part of a series that a temporality reports. A series
// whose pools are all removed has only its last deltas to report.
func (c *collection) interval(name string, s *series, temporality metricdata.Temporality) (_ interval, ok bool) {
	if temporality == metricdata.DeltaTemporality {
		return interval{s.recent, name, s.collected, c.time}, true
	}
	return interval{s.total, name, s.start, c.time}, s.pools > 0
}

// metrics returns the metrics that have points.
func (c *collection) metrics() []metricdata.Metrics {
	var metrics []metricdata.Metrics
	add := func(name, unit, description string, points int, data metricdata.Aggregation) {
		if points > 0 {
			metrics = append(metrics, metricdata.Metrics{Name: name, Unit: unit, Description: description, Data: data})
		}
	}
	level := func(name, unit, description string, points []metricdata.DataPoint[int64]) {
		add(name, unit, description, len(points), metricdata.Sum[int64]{Temporality: c.temporalities.levels, DataPoints: points})
	}
	counter := func(name, unit, description string, points []metricdata.DataPoint[int64]) {
		add(name, unit, description, len(points), metricdata.Sum[int64]{Temporality: c.temporalities.counters, IsMonotonic: true, DataPoints: points})
	}
	gauge := func(name, unit, description string, points []metricdata.DataPoint[int64]) {
		add(name, unit, description, len(points), metricdata.Gauge[int64]{DataPoints: points})
	}
	histogram := func(name, description string, points []metricdata.HistogramDataPoint[float64]) {
		add(name, "s", description, len(points), metricdata.Histogram[float64]{Temporality: c.temporalities.histograms, DataPoints: points})
	}
	level("poolgen.worker.count", "{worker}", "Workers, idle or not.", c.workers)
	level("poolgen.worker.peak", "{worker}", "The most workers there have been.", c.peak)
	level("poolgen.task.count", "{task}", "Unfinished tasks.", c.tasks)
	level("poolgen.submitter.blocked", "{submitter}", "Submitters that wait for room.", c.blocked)
	gauge("poolgen.pool.paused", "{pool}", "1 while the pool is paused, and otherwise 0.", c.paused)
	gauge("poolgen.worker.busy", "{worker}", "Workers that run a task or a batch.", c.busy)
	gauge("poolgen.worker.limit", "{worker}", "The most workers that the config allows.", c.workerLimit)
	gauge("poolgen.queue.limit", "{task}", "The queue's capacity; absent if it is unbounded.", c.queueLimit)
	counter("poolgen.task.accepted", "{task}", "Tasks accepted.", c.accepted)
	counter("poolgen.task.ended", "{task}", "Tasks by how they ended.", c.ended)
	counter("poolgen.task.retries", "{attempt}", "Attempts that failed and were queued again.", c.retries)
	counter("poolgen.task.late", "{task}", "Tasks that finished after their contexts had ended.", c.late)
	histogram("poolgen.task.queue.duration", "Time from a task's submission, or due time, to its start.", c.queueDuration)
	histogram("poolgen.task.run.duration", "Time in the handler.", c.runDuration)
	add("poolgen.task.oldest_running", "s", "How long the oldest running task has run, or 0 if none is running.",
		len(c.oldest), metricdata.Gauge[float64]{DataPoints: c.oldest})
	return metrics
}

// interval is the change in one name's figures between two times.
type interval struct {
	reading
	name       string
	start, end time.Time
}

func (in interval) point(value int64, attributes ...attribute.KeyValue) metricdata.DataPoint[int64] {
	return metricdata.DataPoint[int64]{
		Attributes: attribute.NewSet(append(attributes, nameKey.String(in.name))...),
		StartTime:  in.start, Time: in.end, Value: value,
	}
}

// histogram copies the buckets, because the reader owns what it is given.
func (in interval) histogram(h executor.Histogram) metricdata.HistogramDataPoint[float64] {
	bounds := make([]float64, len(h.Bounds))
	for i, bound := range h.Bounds {
		bounds[i] = bound.Seconds()
	}
	return metricdata.HistogramDataPoint[float64]{
		Attributes: attribute.NewSet(nameKey.String(in.name)), StartTime: in.start, Time: in.end,
		Bounds: bounds, BucketCounts: slices.Clone(h.Counts), Count: h.Count(), Sum: h.Seconds,
	}
}
