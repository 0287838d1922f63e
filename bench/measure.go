package main

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// contender measures one way to do a row's load at a size. Less is better.
type contender struct {
	name string
	run  func(n int) float64
}

// row is one load.
type row struct {
	name     string
	unit     string // ns per task if empty
	n        int
	ours     func(n int) float64
	peers    []contender
	target   float64 // for the best peer's figure over ours; 0 if there is none
	limit    float64 // for our own figure, in a row with no peers
	once     bool    // the figure does not vary, and is slow to get
	headline bool    // it also runs at the other GOMAXPROCS values, and is drawn
}

// measurement is what a row's own process reports.
type measurement struct {
	Figure, BestValue float64
	Best              string
	Low, High         float64 // the ratio's range over the rounds
	Others            []string
	Hop               float64
}

type result struct {
	row
	measurement
	procs int
}

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)))]
}

func median(values []float64) float64 { return quantile(values, 0.5) }

func sample(run func(int) float64, n int) float64 {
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
			if turn.Store(i + 1); i == 2*warmUp {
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
			trials[i] = min(sample(peer.run, r.n/20), sample(peer.run, r.n/20))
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
		if cutoff = res.BestValue; nearest > cutoff {
			res.Others = append(res.Others, dropped...)
			return res
		}
	}
}

func (r row) against(peers []contender, rounds int) measurement {
	if r.once {
		rounds = 1
	}
	ours, theirs := make([]float64, rounds), make([][]float64, len(peers))
	var hops []float64
	for round := range rounds {
		hops = append(hops, hop())
		ours[round] = sample(r.ours, r.n)
		for i, peer := range peers {
			theirs[i] = append(theirs[i], sample(peer.run, r.n))
		}
	}
	res := measurement{Figure: median(ours), Hop: median(hops)}
	if len(peers) == 0 {
		return res
	}
	medians := make([]float64, len(peers))
	for i := range peers {
		medians[i] = median(theirs[i])
	}
	best := slices.Index(medians, slices.Min(medians))
	res.Best, res.BestValue = peers[best].name, medians[best]
	for i, peer := range peers {
		if i != best {
			res.Others = append(res.Others, peer.name+" "+figure(medians[i]))
		}
	}
	for round := range ours {
		ours[round] = theirs[best][round] / ours[round]
	}
	res.Low, res.High = slices.Min(ours), slices.Max(ours)
	return res
}

func (r result) ratio() float64 { return r.BestValue / r.Figure }

func (r result) met() bool {
	if r.Best == "" {
		return r.limit == 0 || r.Figure <= r.limit
	}
	return r.ratio() >= r.target
}

func figure(value float64) string {
	if value >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}

const tableFormat = "| %-44s | %5s | %4s | %-12s | %-22s | %5s | %-11s | %-10s | %s |"

var tableHeader = fmt.Sprintf(tableFormat+"\n|%s\n", "Load", "Procs", "Hop", "Ours", "Best peer", "Ratio", "Spread", "Target", "Other peers", strings.Repeat("---|", 9))

func (r result) String() string {
	var peer, ratio, spread, target string
	if r.Best != "" {
		peer, ratio, spread = r.Best+" "+figure(r.BestValue), fmt.Sprintf("%.2f", r.ratio()), fmt.Sprintf("%.2f-%.2f", r.Low, r.High)
	}
	if r.limit > 0 {
		target = "<= " + figure(r.limit)
	} else if r.target > 0 {
		target = figure(r.target)
	}
	if !r.met() {
		target += " MISS"
	}
	return fmt.Sprintf(tableFormat, r.name, fmt.Sprint(r.procs), fmt.Sprintf("%.0f", r.Hop), figure(r.Figure)+" "+cmp.Or(r.unit, "ns"), peer, ratio, spread, target, strings.Join(r.Others, ", "))
}
