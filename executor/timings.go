package executor

import "time"

// Timings is how long a pool's tasks took. It is empty unless the pool's config has turned Timings on.
type Timings struct {
	Queued  Histogram `json:"queued"`  // from the submit, or a timer's due time, to the start
	Running Histogram `json:"running"` // in the handler

	// Longest is how long the tasks that are running now have run: at most ten, the oldest first.
	Longest []time.Duration `json:"longest_ns,omitempty"`
}

// Histogram counts durations in buckets.
type Histogram struct {
	// Bounds are the buckets' inclusive upper bounds, ascending.
	Bounds []time.Duration `json:"bounds_ns"`
	// Counts has an entry for each bound, and a last one for what exceeds them all.
	Counts []uint64 `json:"counts"`
	// Seconds is the sum of the durations, which can outgrow a time.Duration.
	Seconds float64 `json:"sum_seconds"`
}

// Count returns the number of durations.
func (h Histogram) Count() (total uint64) {
	for _, n := range h.Counts {
		total += n
	}
	return total
}
