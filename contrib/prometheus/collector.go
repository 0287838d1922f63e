// Package prometheus exports poolgen pools as Prometheus metrics.
package prometheus

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/poolgen/poolgen/executor"
)

type collector struct {
	pool                                           executor.Observable
	state, workers, largest, active, queued        *prometheus.Desc
	accepted, outcomes, queueDuration, runDuration *prometheus.Desc
}

// NewCollector returns a collector that reads the pool at each scrape. Its
// series have the label pool, so pools in one registry need different names.
func NewCollector(pool executor.Observable) prometheus.Collector {
	desc := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc("poolgen_"+name, help, labels, prometheus.Labels{"pool": pool.Name()})
	}
	return &collector{
		pool:          pool,
		state:         desc("state", "1 for the pool's state, and 0 for the others.", "state"),
		workers:       desc("workers", "Workers, idle or not."),
		largest:       desc("workers_peak", "The most workers there have been."),
		active:        desc("tasks_active", "Tasks running on workers."),
		queued:        desc("tasks_queued", "Tasks and timers that no worker has taken."),
		accepted:      desc("tasks_accepted_total", "Tasks accepted."),
		outcomes:      desc("tasks_ended_total", "Tasks by how they ended.", "outcome"),
		queueDuration: desc("task_queue_duration_seconds", "Time from a task's submission, or due time, to its start."),
		runDuration:   desc("task_run_duration_seconds", "Time in the handler."),
	}
}

func (c *collector) Describe(descs chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{c.state, c.workers, c.largest, c.active, c.queued, c.accepted, c.outcomes, c.queueDuration, c.runDuration} {
		descs <- desc
	}
}

func (c *collector) Collect(metrics chan<- prometheus.Metric) {
	s := c.pool.Stats()
	for state := executor.Running; state <= executor.Terminated; state++ {
		current := 0.0
		if state == s.State {
			current = 1
		}
		metrics <- prometheus.MustNewConstMetric(c.state, prometheus.GaugeValue, current, state.String())
	}
	for desc, n := range map[*prometheus.Desc]int{c.workers: s.Workers, c.largest: s.Largest, c.active: s.Active, c.queued: s.Queued} {
		metrics <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(n))
	}
	metrics <- prometheus.MustNewConstMetric(c.accepted, prometheus.CounterValue, float64(s.Accepted))
	for outcome, n := range s.Outcomes() {
		metrics <- prometheus.MustNewConstMetric(c.outcomes, prometheus.CounterValue, float64(n), outcome)
	}
	if timings := c.pool.Timings(); timings.Running.Bounds != nil {
		metrics <- histogram(c.queueDuration, timings.Queued)
		metrics <- histogram(c.runDuration, timings.Running)
	}
}

func histogram(desc *prometheus.Desc, h executor.Histogram) prometheus.Metric {
	buckets, cumulative := map[float64]uint64{}, uint64(0)
	for i, bound := range h.Bounds {
		cumulative += h.Counts[i]
		buckets[bound.Seconds()] = cumulative
	}
	return prometheus.MustNewConstHistogram(desc, h.Count(), h.Seconds, buckets)
}
