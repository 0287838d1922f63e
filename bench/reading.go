package main

import (
	"log"
	"syscall"
	"time"
)

// reading is what one run of a load gave. Less is better, and a field that does not apply is 0.
type reading struct {
	Figure     float64 // in the row's unit; for most rows, ns of wall time per task
	CPU        float64 // ns of the process's user and system time per task
	P99        float64 // ns that a caller waited, at the 99th percentile
	TotalMS    float64 // how long a bulk call took
	Goroutines float64 // the most that were seen during a bulk call
}

func medianOf[R reading | serverReading](readings []R, field func(R) float64) float64 {
	values := make([]float64, len(readings))
	for i, r := range readings {
		values[i] = field(r)
	}
	return median(values)
}

// medianReading takes the median of each field by itself.
func medianReading(readings []reading) reading {
	return reading{
		Figure:     medianOf(readings, func(r reading) float64 { return r.Figure }),
		CPU:        medianOf(readings, func(r reading) float64 { return r.CPU }),
		P99:        medianOf(readings, func(r reading) float64 { return r.P99 }),
		TotalMS:    medianOf(readings, func(r reading) float64 { return r.TotalMS }),
		Goroutines: medianOf(readings, func(r reading) float64 { return r.Goroutines }),
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// figured adds CPU time to a run of n tasks that works out its own figure.
func figured(n int, run func() float64) reading {
	before := cpuTime()
	figure := run()
	return reading{Figure: figure, CPU: float64(cpuTime()-before) / float64(n)}
}

// timed measures a run that must mark n tasks once each.
func timed(n int, run func()) reading {
	marks = make([]byte, n)
	r := figured(n, func() float64 {
		start := time.Now()
		run()
		return float64(time.Since(start)) / float64(n)
	})
	checkMarks()
	return r
}

func checkMarks() {
	for id, runs := range marks {
		if runs != 1 {
			log.Panicf("task %d ran %d times", id, runs)
		}
	}
}

// waitStride is how many calls there are for each that is timed, since reading the clock twice
// costs as much as the fastest calls. It is prime, so it keeps step with nothing in a pool.
const waitStride = 31

// timedCalls is timed for callers that share n calls, and wait for each before they make the next.
// A call is of tasksPerCall tasks, and is given the first one's id.
func timedCalls(n, callers, tasksPerCall int, start func() (call func(id int), drain func())) reading {
	calls := n / tasksPerCall
	waits := make([]float64, (calls+waitStride-1)/waitStride)
	r := timed(calls*tasksPerCall, func() {
		call, drain := start()
		split(calls, callers, func(from, to int) {
			for i := from; i < to; i++ {
				if i%waitStride != 0 {
					call(i * tasksPerCall)
					continue
				}
				began := time.Now()
				call(i * tasksPerCall)
				waits[i/waitStride] = float64(time.Since(began))
			}
		})
		drain()
	})
	r.P99 = quantile(waits, 0.99)
	return r
}
