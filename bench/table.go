package main

import (
	"cmp"
	"fmt"
	"strings"
)

// result is one line of the table.
type result struct {
	row
	measurement
	procs int
}

func (r result) ratio() float64 { return ratio(r.judged(r.Peer), r.judged(r.reading)) }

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

const tableFormat = "| %-48s | %5s | %4s | %-12s | %-20s | %5s | %-15s | %9s | %-19s | %-11s | %-13s | %s |"

var tableHeader = fmt.Sprintf(tableFormat+"\n|%s\n", "Load", "Procs", "Hop", "Ours", "Best peer", "Ratio",
	"CPU, ours/peer", "CPU ratio", "p99, ours/peer", "Spread", "Target", "Notes", strings.Repeat("---|", 12))

func (r result) String() string {
	var peer, figureRatio, cpuRatio, spread string
	if r.Best != "" {
		peer = r.Best + " " + figure(r.Peer.Figure)
		figureRatio = fmt.Sprintf("%.2f", ratio(r.Peer.Figure, r.Figure))
		cpuRatio = fmt.Sprintf("%.2f", ratio(r.Peer.CPU, r.CPU))
		spread = fmt.Sprintf("%.2f-%.2f", r.Low, r.High)
	}
	return fmt.Sprintf(tableFormat, r.name, fmt.Sprint(r.procs), fmt.Sprintf("%.0f", r.Hop),
		figure(r.Figure)+" "+cmp.Or(r.unit, "ns"), peer, figureRatio,
		pair(r.CPU, r.Peer.CPU), cpuRatio, pair(r.P99, r.Peer.P99), spread, r.verdict(), r.notes())
}

// pair leaves out the figures that do not apply.
func pair(ours, theirs float64) string {
	switch {
	case theirs > 0:
		return figure(ours) + " / " + figure(theirs)
	case ours > 0:
		return figure(ours)
	}
	return ""
}

func (r result) verdict() (text string) {
	if r.limit > 0 {
		text = "<= " + figure(r.limit)
	} else if r.target > 0 {
		text = figure(r.target)
	}
	if r.byCPU {
		text += " CPU"
	}
	if !r.met() {
		text += " MISS"
	}
	return text
}

func (r result) notes() string {
	if r.TotalMS > 0 {
		return fmt.Sprintf("%s ms in all, up to %.0f goroutines", figure(r.TotalMS), r.Goroutines)
	}
	return strings.Join(r.Others, ", ")
}
