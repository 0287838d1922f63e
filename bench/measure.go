package main

import (
	"math"
	"runtime"
	"slices"
	"sync/atomic"
	"time"
)

// contender measures one way to do a row's load at a size.
type contender struct {
	name string
	run  func(n int) reading
}

// row is one load.
type row struct {
	name      string
	unit      string // of the figure; ns if empty
	n         int
	ours      func(n int) reading
	peers     []contender
	target    float64 // for the best peer's figure over ours; 0 if there is none
	byCPU     bool    // the target is for CPU time, and not for the figure
	limit     float64 // for our own figure, in a row with no peers
	maxRounds int     // if set, the row is too slow for more
	headline  bool    // it also runs at the other GOMAXPROCS values, and is drawn
}

// shrunk keeps a row large enough that each of its trials has tasks.
func (r row) shrunk(divisor int) row {
	r.n = max(r.n/divisor, min(r.n, 200))
	return r
}

// measurement is what a row's own process reports.
type measurement struct {
	reading           // our medians
	Best      string  // the name of the peer with the lowest figure
	Peer      reading // its medians
	Low, High float64 // the judged ratio's range over the rounds
	Others    []string
	Hop       float64
}

// judged returns the part of a reading that the row's target is for.
func (r row) judged(of reading) float64 {
	if r.byCPU {
		return of.CPU
	}
	return of.Figure
}

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)))]
}

func median(values []float64) float64 { return quantile(values, 0.5) }

func sample(run func(int) reading, n int) reading {
	runtime.GC()
	return run(n)
}

// hop returns the nanoseconds that a write takes to reach another core, or 0
// with one. On a virtual machine it can change fivefold as the host moves its
// processors, and every pool's figure moves with it.
func hop() float64 {
	if min(runtime.GOMAXPROCS(0), runtime.NumCPU()) == 1 {
		return 0
	}
	const trips, warmUp = 2000, 100
	var turn atomic.Int64
	var start time.Time
	split(2, 2, func(side, _ int) {
		for i := int64(side); i < 2*(warmUp+trips); i += 2 {
			for turn.Load() != i {
				burn(1)
			}
			turn.Store(i + 1)
			if i == 2*warmUp {
				start = time.Now()
			}
		}
	})
	return float64(time.Since(start)) / (2 * trips)
}

// trials times each of many peers at a twentieth of the size, so that the slow ones need no full run.
func (r row) trials() []float64 {
	trials := make([]float64, len(r.peers))
	for i, peer := range r.peers {
		if len(r.peers) > 2 {
			trials[i] = min(sample(peer.run, r.n/20).Figure, sample(peer.run, r.n/20).Figure)
		}
	}
	return trials
}

// measure starts with the peers whose trials were within twice the best, and
// goes round again if the trial of another beats what the best has really done.
func (r row) measure(rounds int) measurement {
	trials := r.trials()
	for cutoff := 2 * slices.Min(append(trials, math.Inf(1))); ; {
		var peers []contender
		var dropped []string
		nearest := math.Inf(1)
		for i, peer := range r.peers {
			if trials[i] <= cutoff {
				peers = append(peers, peer)
			} else {
				dropped, nearest = append(dropped, peer.name+" ~"+figure(trials[i])), min(nearest, trials[i])
			}
		}
		res := r.against(peers, rounds)
		cutoff = res.Peer.Figure
		if nearest > cutoff {
			res.Others = append(res.Others, dropped...)
			return res
		}
	}
}

func (r row) against(peers []contender, rounds int) measurement {
	if r.maxRounds > 0 {
		rounds = min(rounds, r.maxRounds)
	}
	ours, theirs := make([]reading, rounds), make([][]reading, len(peers))
	var hops []float64
	for round := range rounds {
		hops = append(hops, hop())
		ours[round] = sample(r.ours, r.n)
		for i, peer := range peers {
			theirs[i] = append(theirs[i], sample(peer.run, r.n))
		}
	}
	res := measurement{reading: medianReading(ours), Hop: median(hops)}
	if len(peers) == 0 {
		return res
	}
	medians := make([]float64, len(peers))
	for i := range peers {
		medians[i] = medianReading(theirs[i]).Figure
	}
	best := slices.Index(medians, slices.Min(medians))
	res.Best, res.Peer = peers[best].name, medianReading(theirs[best])
	for i, peer := range peers {
		if i != best {
			res.Others = append(res.Others, peer.name+" "+figure(medians[i]))
		}
	}
	ratios := make([]float64, rounds)
	for round := range ratios {
		ratios[round] = ratio(r.judged(theirs[best][round]), r.judged(ours[round]))
	}
	res.Low, res.High = slices.Min(ratios), slices.Max(ratios)
	return res
}

// ratio gives 0 where our side was too small to measure, since JSON has no infinity.
func ratio(theirs, ours float64) float64 {
	if ours == 0 {
		return 0
	}
	return theirs / ours
}
