// Package prometheus exports poolgen pools as Prometheus metrics.
package prometheus

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/poolgen/poolgen/executor"
)

type collector struct {
	pool                                   executor.Observable
	state, paused                          *prometheus.Desc
	workers, busy, largest, active, queued *prometheus.Desc
	workerLimit, queueLimit, blocked       *prometheus.Desc
	accepted, outcomes, retries, late      *prometheus.Desc
	queueDuration, runDuration, oldest     *prometheus.Desc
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
		paused:        desc("paused", "1 while the pool is paused, and otherwise 0."),
		workers:       desc("workers", "Workers, idle or not."),
		busy:          desc("workers_busy", "Workers that run a task or a batch."),
		largest:       desc("workers_peak", "The most workers there have been."),
		active:        desc("tasks_active", "Tasks running on workers."),
		queued:        desc("tasks_queued", "Tasks and timers that no worker has taken."),
		workerLimit:   desc("workers_limit", "The most workers that the config allows."),
		queueLimit:    desc("tasks_queued_limit", "The queue's capacity; absent if it is unbounded."),
		blocked:       desc("submitters_blocked", "Submitters that wait for room."),
		accepted:      desc("tasks_accepted_total", "Tasks accepted."),
		outcomes:      desc("tasks_ended_total", "Tasks by how they ended.", "outcome"),
		retries:       desc("task_retries_total", "Attempts that failed and were queued again."),
		late:          desc("tasks_late_total", "Tasks that finished after their contexts had ended."),
		queueDuration: desc("task_queue_duration_seconds", "Time from a task's submission, or due time, to its start."),
		runDuration:   desc("task_run_duration_seconds", "Time in the handler."),
		oldest:        desc("task_oldest_running_seconds", "How long the oldest running task has run, or 0 if none is running."),
	}
}

func (c *collector) Describe(descs chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{
		c.state, c.paused, c.workers, c.busy, c.largest, c.active, c.queued, c.workerLimit, c.queueLimit, c.blocked,
		c.accepted, c.outcomes, c.retries, c.late, c.queueDuration, c.runDuration, c.oldest,
	} {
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
	gauges := map[*prometheus.Desc]int{
		c.workers: s.Workers, c.busy: s.Busy, c.largest: s.Largest, c.active: s.Active, c.queued: s.Queued,
		c.workerLimit: s.MaxWorkers, c.blocked: s.Blocked, c.paused: 0,
	}
	if s.Paused {
		gauges[c.paused] = 1
	}
	// With no limit there is no series to divide by, so an alert on a full queue stays quiet.
	if s.Capacity != executor.Unbounded {
		gauges[c.queueLimit] = s.Capacity
	}
	for desc, n := range gauges {
		metrics <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(n))
	}
	for desc, n := range map[*prometheus.Desc]uint64{c.accepted: s.Accepted, c.retries: s.Retried, c.late: s.Late} {
		metrics <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, float64(n))
	}
	for outcome, n := range s.Outcomes() {
		metrics <- prometheus.MustNewConstMetric(c.outcomes, prometheus.CounterValue, float64(n), outcome)
	}
	timings := c.pool.Timings()
	if timings.Running.Bounds != nil {
		metrics <- histogram(c.queueDuration, timings.Queued)
		metrics <- histogram(c.runDuration, timings.Running)
		metrics <- prometheus.MustNewConstMetric(c.oldest, prometheus.GaugeValue, oldest(timings).Seconds())
	}
}

func oldest(timings executor.Timings) time.Duration {
	if len(timings.Longest) == 0 {
		return 0
	}
	return timings.Longest[0]
}

func histogram(desc *prometheus.Desc, h executor.Histogram) prometheus.Metric {
	buckets, cumulative := map[float64]uint64{}, uint64(0)
	for i, bound := range h.Bounds {
		cumulative += h.Counts[i]
		buckets[bound.Seconds()] = cumulative
	}
	return prometheus.MustNewConstHistogram(desc, h.Count(), h.Seconds, buckets)
}
