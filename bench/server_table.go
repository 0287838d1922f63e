package main

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"github.com/poolgen/poolgen/examples/server/jobs"
)

const (
	// serverTableName is what -row must match.
	serverTableName = "real: the server example"
	// serverRounds keeps the whole table within half a minute.
	serverRounds = 3
	// serverDeadline is long enough to wait out a full queue. A shorter one would hand the win to shedding.
	serverDeadline = 250 * time.Millisecond
)

// serverReading is what one run of a load on the server gave.
type serverReading struct {
	inTime, refused, late  float64
	quietSent, quietInTime float64
	p99, cpu               float64 // in ns, for the answers in time, or 0 if there were none
}

func readAnswers(answers []answer, cpu time.Duration) (r serverReading) {
	var latencies []float64
	for _, a := range answers {
		var quiet float64
		if a.tenant == quietTenant {
			quiet = 1
		}
		r.quietSent += quiet
		switch a.outcome {
		case inTime:
			r.inTime++
			r.quietInTime += quiet
			latencies = append(latencies, float64(a.latency))
		case refused:
			r.refused++
		case late:
			r.late++
		}
	}
	if r.inTime > 0 {
		r.p99, r.cpu = quantile(latencies, 0.99), float64(cpu)/r.inTime
	}
	return r
}

func printServerTable(w io.Writer, rounds, shrink int) {
	rounds = min(rounds, serverRounds)
	shrunk := time.Duration(min(shrink, 100)) // Any shorter, and a load would have hardly a request.
	must(fmt.Fprintf(w, "\nThe server example at GOMAXPROCS %d; medians of %d; p99 and CPU are for each answer in time, and CPU includes the clients'\n\n"+
		"| Load | Limited by | Sent | In time | Refused | Late | Quiet tenant, in time | p99, ms | CPU, µs |\n|%s\n",
		runtime.GOMAXPROCS(0), rounds, strings.Repeat("---|", 9)))
	for _, level := range []float64{0.7, 3} {
		load := newServerLoad(level, 200*time.Millisecond/shrunk, time.Second/shrunk, serverDeadline)
		readings := make([][]serverReading, len(serverContenders))
		for range rounds {
			for i, c := range serverContenders {
				runtime.GC()
				readings[i] = append(readings[i], readAnswers(load.run(c, jobs.Pretend)))
			}
		}
		for i, c := range serverContenders {
			must(fmt.Fprintf(w, "| %gx capacity | %s | %d | %s |\n", level, c.name, len(load.counted), serverMedians(readings[i])))
		}
	}
}

// serverMedians takes the median of each column by itself, so the counts may not quite add up.
func serverMedians(readings []serverReading) string {
	return fmt.Sprintf("%.0f | %.0f | %.0f | %.0f of %.0f | %s | %s",
		medianOf(readings, func(r serverReading) float64 { return r.inTime }),
		medianOf(readings, func(r serverReading) float64 { return r.refused }),
		medianOf(readings, func(r serverReading) float64 { return r.late }),
		medianOf(readings, func(r serverReading) float64 { return r.quietInTime }),
		readings[0].quietSent,
		figure(medianOf(readings, func(r serverReading) float64 { return r.p99 / 1e6 })),
		figure(medianOf(readings, func(r serverReading) float64 { return r.cpu / 1e3 })))
}
