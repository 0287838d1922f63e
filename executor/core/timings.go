package core

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/sched"
)

var bucketBounds = [...]time.Duration{
	time.Microsecond, 2500 * time.Nanosecond, 5 * time.Microsecond,
	10 * time.Microsecond, 25 * time.Microsecond, 50 * time.Microsecond,
	100 * time.Microsecond, 250 * time.Microsecond, 500 * time.Microsecond,
	time.Millisecond, 2500 * time.Microsecond, 5 * time.Millisecond,
	10 * time.Millisecond, 25 * time.Millisecond, 50 * time.Millisecond,
	100 * time.Millisecond, 250 * time.Millisecond, 500 * time.Millisecond,
	time.Second, 2500 * time.Millisecond, 5 * time.Second,
	10 * time.Second, 25 * time.Second, 50 * time.Second,
	100 * time.Second, 250 * time.Second, 500 * time.Second,
}

type timings[T any] struct{ queued, running histogram }

// timing is a worker's part of the timings.
type timing[T any] struct{}

func (t *timings[T]) begin(_ *timing[T], e *queue.Entry[T], now queue.Instant) {
	if e.At != 0 {
		t.queued.add(now - e.At)
	}
}

func (t *timings[T]) end(_ *timing[T], startedAt, now queue.Instant) { t.running.add(now - startedAt) }

// Running returns the tasks that are running, the oldest first.
func (x *Executor[T, R]) Running() []executor.RunningTask[T] { return nil }

// histogram's fields are added to by workers, and order nothing.
type histogram struct {
	counts [len(bucketBounds) + 1]atomic.Uint64
	// The sum is split, because a large backlog waits 584 years in a few hours.
	millis, nanos atomic.Uint64
}

func (h *histogram) add(span sched.Instant) {
	d := time.Duration(max(span, 0))
	bucket, _ := slices.BinarySearch(bucketBounds[:], d)
	h.counts[bucket].Add(1)
	h.nanos.Add(uint64(d % time.Millisecond))
	if d >= time.Millisecond {
		h.millis.Add(uint64(d / time.Millisecond))
	}
}

func (h *histogram) snapshot() executor.Histogram {
	counts := make([]uint64, len(h.counts))
	for i := range counts {
		counts[i] = h.counts[i].Load()
	}
	return executor.Histogram{
		Bounds:  slices.Clone(bucketBounds[:]),
		Counts:  counts,
		Seconds: float64(h.millis.Load())/1e3 + float64(h.nanos.Load())/1e9,
	}
}

// Timings returns the histograms, which are empty if timings have never been on.
func (x *Executor[T, R]) Timings() executor.Timings {
	t := x.timings.Load()
	if t == nil {
		return executor.Timings{}
	}
	return executor.Timings{Queued: t.queued.snapshot(), Running: t.running.snapshot()}
}
