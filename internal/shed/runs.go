package shed

import (
	"math"
	"time"
)

const (
	// A sample closes when it is both old enough and large enough, or so large that more
	// would add nothing. So a busy pool forgets a run within three quarters of a second.
	sampleTime               = 250 * time.Millisecond
	smallSample, largeSample = 16, 1024
	samplesKept              = 3

	// The fastest of fewer runs than this may well be slower than the next, and is discounted.
	runsToTrustTheFastest = 8
)

// Runs remembers how long the latest runs of the handler took. Its zero value has seen none.
type Runs struct {
	samples  [samplesKept]sample // the open one first
	openedAt time.Duration
}

// sample is some runs that ended one after another. Its times are in nanoseconds.
type sample struct {
	count, finished int
	sum, squares    float64
	longest         float64
	fastest         float64 // of those that finished
}

func (s *sample) merge(other *sample) {
	if other.finished > 0 && (s.finished == 0 || other.fastest < s.fastest) {
		s.fastest = other.fastest
	}
	s.longest = max(s.longest, other.longest)
	s.count += other.count
	s.finished += other.finished
	s.sum += other.sum
	s.squares += other.squares
}

// Add notes a run. One that was cut short by its context has spent time, and finished nothing.
// If it counted as a quick task, a pool that cuts every task short would seem to be keeping up.
func (r *Runs) Add(start, end time.Duration, cutShort bool) {
	count := r.samples[0].count
	if count >= largeSample || count >= smallSample && end-r.openedAt >= sampleTime {
		copy(r.samples[1:], r.samples[:])
		r.samples[0], r.openedAt = sample{}, end
	}
	took := float64(end - start)
	run := sample{count: 1, sum: took, squares: took * took, longest: took}
	if !cutShort {
		run.finished, run.fastest = 1, took
	}
	r.samples[0].merge(&run)
}

// Pace is a summary of recent runs, in nanoseconds. It is zero if there have been none.
type Pace struct {
	fastest   float64 // no run is expected to take less
	mean      float64 // the time spent for each run that finished
	variation float64 // the standard deviation over the mean
}

// Pace sums up the runs.
func (r *Runs) Pace() Pace {
	// A heavy tail's variation has no bound. One rare run would call for margins that leave workers idle.
	const mostVariation = 1.5

	var all sample
	for i := range r.samples {
		all.merge(&r.samples[i])
	}
	if all.finished >= smallSample && all.longest > all.sum/2 { // it was a stall, which says nothing of the next run
		all.sum -= all.longest
		all.squares -= all.longest * all.longest
	}
	if all.sum <= 0 {
		return Pace{}
	}
	variation := math.Sqrt(max(float64(all.count)*all.squares/(all.sum*all.sum)-1, 0))
	return Pace{
		fastest:   all.fastest * float64(min(all.finished, runsToTrustTheFastest)) / runsToTrustTheFastest,
		mean:      all.sum / float64(max(all.finished, 1)),
		variation: min(variation, mostVariation),
	}
}
