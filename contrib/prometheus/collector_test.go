package prometheus

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/pools"
)

func TestScrape(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		timed, err := pools.NewSinglePool(2, func(c *pools.SinglePoolConfig) { c.Name, c.Timings = `mail "out"`, true })
		require.NoError(t, err)
		plain, err := pools.NewCachedPool()
		require.NoError(t, err)
		registry := prometheus.NewPedanticRegistry()
		registry.MustRegister(NewCollector(timed), NewCollector(plain))

		task := func(context.Context) { time.Sleep(2 * time.Second) }
		_, err = timed.ExecuteAll(t.Context(), []pools.Task{task, task, task})
		require.NoError(t, err)
		require.ErrorIs(t, timed.Execute(task), executor.ErrFull)
		time.Sleep(3 * time.Second)

		response := httptest.NewRecorder()
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		for _, line := range []string{
			`poolgen_state{pool="CachedPool",state="running"} 1`,
			`poolgen_workers{pool="mail \"out\""} 1`,
			`poolgen_tasks_active{pool="mail \"out\""} 1`,
			`poolgen_tasks_queued{pool="mail \"out\""} 1`,
			`poolgen_workers_limit{pool="mail \"out\""} 1`,
			`poolgen_tasks_queued_limit{pool="mail \"out\""} 2`,
			`poolgen_tasks_queued_limit{pool="CachedPool"} 0`,
			`poolgen_task_oldest_running_seconds{pool="mail \"out\""} 1`,
			`poolgen_tasks_accepted_total{pool="mail \"out\""} 3`,
			`poolgen_tasks_ended_total{outcome="succeeded",pool="mail \"out\""} 1`,
			`poolgen_tasks_ended_total{outcome="rejected",pool="mail \"out\""} 1`,
			`poolgen_task_run_duration_seconds_bucket{pool="mail \"out\"",le="1"} 0`,
			`poolgen_task_run_duration_seconds_bucket{pool="mail \"out\"",le="5"} 1`,
			`poolgen_task_queue_duration_seconds_sum{pool="mail \"out\""} 2`,
		} {
			assert.Contains(t, response.Body.String(), line+"\n")
		}
		assert.NotContains(t, response.Body.String(), `seconds_sum{pool="CachedPool"}`)
		assert.NotContains(t, response.Body.String(), `oldest_running_seconds{pool="CachedPool"}`)
		problems, err := testutil.GatherAndLint(registry)
		require.NoError(t, err)
		assert.Empty(t, problems)
		require.NoError(t, timed.Close())
	})
}

// fakePool reports the figures that it is given.
type fakePool struct {
	stats   executor.Stats
	timings executor.Timings
}

func (*fakePool) Name() string                { return "fake" }
func (p *fakePool) Stats() executor.Stats     { return p.stats }
func (p *fakePool) Timings() executor.Timings { return p.timings }

func TestEachFigureHasItsOwnSeries(t *testing.T) {
	empty := executor.Histogram{Bounds: []time.Duration{time.Second}, Counts: []uint64{0, 0}}
	pool := &fakePool{
		executor.Stats{Paused: true, Busy: 8, MaxWorkers: 2, Capacity: 3, Blocked: 4, Retried: 5, Late: 6},
		executor.Timings{Queued: empty, Running: empty, Longest: []time.Duration{7500 * time.Millisecond, time.Second}},
	}
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(NewCollector(pool))
	scrape := func() string {
		response := httptest.NewRecorder()
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		return response.Body.String()
	}
	assert.Subset(t, strings.Split(scrape(), "\n"), []string{
		`poolgen_paused{pool="fake"} 1`,
		`poolgen_workers_busy{pool="fake"} 8`,
		`poolgen_workers_limit{pool="fake"} 2`,
		`poolgen_tasks_queued_limit{pool="fake"} 3`,
		`poolgen_submitters_blocked{pool="fake"} 4`,
		`poolgen_task_retries_total{pool="fake"} 5`,
		`poolgen_tasks_late_total{pool="fake"} 6`,
		`poolgen_task_oldest_running_seconds{pool="fake"} 7.5`,
	})

	pool.stats.Capacity, pool.timings.Longest = executor.Unbounded, nil
	assert.NotContains(t, scrape(), "poolgen_tasks_queued_limit")
	assert.Contains(t, scrape(), `poolgen_task_oldest_running_seconds{pool="fake"} 0`+"\n")
}

func TestASecondPoolOfOneNameIsRefused(t *testing.T) {
	first, err := pools.NewCachedPool()
	require.NoError(t, err)
	defer first.Close()
	second, err := pools.NewCachedPool()
	require.NoError(t, err)
	defer second.Close()

	registry := prometheus.NewRegistry()
	require.NoError(t, registry.Register(NewCollector(first)))
	require.ErrorAs(t, registry.Register(NewCollector(second)), new(prometheus.AlreadyRegisteredError))
	series, err := testutil.GatherAndCount(registry, "poolgen_tasks_accepted_total")
	require.NoError(t, err)
	assert.Equal(t, 1, series)
}

// The counts are from the pool's creation, so the collector's own would be a false start time.
func TestEarlierTasksCountAndNoStartTimeIsClaimed(t *testing.T) {
	pool, err := pools.NewCachedPool(func(c *pools.CachedPoolConfig) { c.Timings = true })
	require.NoError(t, err)
	require.NoError(t, pool.Execute(func(context.Context) {}))
	require.NoError(t, pool.Close())

	registry := prometheus.NewRegistry()
	registry.MustRegister(NewCollector(pool))
	request := httptest.NewRequest(http.MethodGet, "/metrics", nil)
	request.Header.Set("Accept", "application/openmetrics-text")
	response := httptest.NewRecorder()
	options := promhttp.HandlerOpts{EnableOpenMetrics: true, EnableOpenMetricsTextCreatedSamples: true}
	promhttp.HandlerFor(registry, options).ServeHTTP(response, request)

	assert.Contains(t, response.Body.String(), `poolgen_tasks_accepted_total{pool="CachedPool"} 1.0`+"\n")
	assert.NotContains(t, response.Body.String(), "_created")
}
