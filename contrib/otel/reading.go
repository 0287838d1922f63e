package otel

import "github.com/poolgen/poolgen/executor"

// reading is a pool's figures, or a change in them.
type reading struct {
	levels levels
	counts counts
}

// snapshot is all that is read of a pool at one time.
type snapshot struct {
	reading
	gauges gauges
}

func read(pool executor.Observable) snapshot {
	stats, timings, ended := pool.Stats(), pool.Timings(), map[string]int64{}
	for outcome, n := range stats.Outcomes() {
		ended[outcome] = int64(n)
	}
	return snapshot{gauges: gaugesOf(stats, timings), reading: reading{
		levels{workers: stats.Workers, peak: stats.Largest, active: stats.Active, queued: stats.Queued, blocked: stats.Blocked},
		counts{accepted: int64(stats.Accepted), retries: int64(stats.Retried), late: int64(stats.Late), ended: ended, timings: timings},
	}}
}

func (r reading) plus(other reading) reading {
	return reading{r.levels.plus(other.levels), r.counts.plus(other.counts)}
}

// levels are the figures that describe the present.
type levels struct{ workers, peak, active, queued, blocked int }

func (l levels) plus(other levels) levels {
	return levels{l.workers + other.workers, l.peak + other.peak, l.active + other.active, l.queued + other.queued, l.blocked + other.blocked}
}

func (l levels) negated() levels {
	return levels{-l.workers, -l.peak, -l.active, -l.queued, -l.blocked}
}

// counts are the figures that only grow. No method changes a map or a slice in place.
type counts struct {
	accepted, retries, late int64
	ended                   map[string]int64 // by outcome
	timings                 executor.Timings
}

func (c counts) plus(other counts) counts { return c.combine(other, sum[int64], sum[float64]) }

// growthSince gives zero for a figure that is behind, as it is when two collections overtake each other.
func (c counts) growthSince(earlier counts) counts {
	return c.combine(earlier, excess[int64], excess[float64])
}

// highest returns the greater of each pair of figures.
func (c counts) highest(other counts) counts {
	return c.combine(other, greater[int64], greater[float64])
}

func sum[N int64 | float64](a, b N) N     { return a + b }
func excess[N int64 | float64](a, b N) N  { return max(a, b) - b }
func greater[N int64 | float64](a, b N) N { return max(a, b) }

// combine applies an operation to each pair of figures. A figure that one side lacks is zero.
func (c counts) combine(other counts, onCounts func(a, b int64) int64, onSeconds func(a, b float64) float64) counts {
	ended := map[string]int64{}
	for _, outcomes := range []map[string]int64{c.ended, other.ended} {
		for outcome := range outcomes {
			ended[outcome] = onCounts(c.ended[outcome], other.ended[outcome])
		}
	}
	histogram := func(a, b executor.Histogram) executor.Histogram {
		// Every pool has the same buckets, or none until its Timings are on.
		if a.Bounds == nil {
			a.Bounds, a.Counts = b.Bounds, make([]uint64, len(b.Counts))
		}
		if b.Bounds == nil {
			b.Counts = make([]uint64, len(a.Counts))
		}
		buckets := make([]uint64, len(a.Counts))
		for i := range buckets {
			buckets[i] = uint64(onCounts(int64(a.Counts[i]), int64(b.Counts[i])))
		}
		return executor.Histogram{Bounds: a.Bounds, Counts: buckets, Seconds: onSeconds(a.Seconds, b.Seconds)}
	}
	return counts{
		accepted: onCounts(c.accepted, other.accepted),
		retries:  onCounts(c.retries, other.retries),
		late:     onCounts(c.late, other.late),
		ended:    ended,
		timings: executor.Timings{
			Queued:  histogram(c.timings.Queued, other.timings.Queued),
			Running: histogram(c.timings.Running, other.timings.Running),
		},
	}
}
