package otel

import (
	"time"

	"github.com/poolgen/poolgen/executor"
)

// series is what is exported under one pool name.
type series struct {
	pools int // how many sources feed it

	start time.Time
	total reading // the change since start

	collected time.Time
	recent    reading // the change since collected
}

func (s *series) record(change reading) {
	s.total, s.recent = s.total.plus(change), s.recent.plus(change)
}

func (s *series) startInterval(now time.Time) { s.collected, s.recent = now, reading{} }

// source is an exported pool, which passes each change in its figures to its series.
type source struct {
	pool   executor.Observable
	series *series
	latest snapshot
}

// join leaves out the pool's counts so far, which would predate the series' start time.
func (src *source) join(s *series) {
	src.series = s
	s.pools++
	s.record(reading{levels: src.latest.levels})
}

func (src *source) update(now snapshot) {
	src.series.record(reading{now.levels.plus(src.latest.levels.negated()), now.counts.growthSince(src.latest.counts)})
	now.counts = now.counts.highest(src.latest.counts)
	src.latest = now
}

// leave takes the pool's levels out of the series. Its counts stay, since a count must not fall.
func (src *source) leave() {
	src.series.pools--
	src.series.record(reading{levels: src.latest.levels.negated()})
}
