package otel

import (
	"time"

	"github.com/poolgen/poolgen/executor"
)

// gauges are the figures that have no meaningful delta, since they can be absent, do not add up, or are read against one that is so.
type gauges struct {
	workerLimit, queueLimit int64
	unbounded               bool  // queueLimit means nothing
	busy, paused            int64 // workers, and pools

	oldest time.Duration // of the running tasks
	timed  bool          // oldest is known
}

func gaugesOf(stats executor.Stats, timings executor.Timings) gauges {
	g := gauges{
		workerLimit: int64(stats.MaxWorkers), queueLimit: int64(stats.Capacity),
		busy: int64(stats.Busy), unbounded: stats.Capacity == executor.Unbounded, timed: timings.Running.Bounds != nil,
	}
	if stats.Paused {
		g.paused = 1
	}
	if len(timings.Longest) > 0 {
		g.oldest = timings.Longest[0]
	}
	return g
}

// with returns the gauges of two pools that share a name.
func (g gauges) with(other gauges) gauges {
	return gauges{
		workerLimit: g.workerLimit + other.workerLimit, queueLimit: g.queueLimit + other.queueLimit,
		busy: g.busy + other.busy, paused: g.paused + other.paused,
		unbounded: g.unbounded || other.unbounded, oldest: max(g.oldest, other.oldest), timed: g.timed || other.timed,
	}
}
