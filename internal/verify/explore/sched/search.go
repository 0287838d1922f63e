package sched

import (
	"fmt"
	"strconv"
	"strings"
)

// Report is the outcome of a search.
type Report struct {
	Schedules int    // how many were run
	Complete  bool   // every schedule within the bound was run, or is equivalent to one that was
	Failure   string // empty if there was none
	Schedule  string // the failing one, for Replay
}

// decision is a point at which more than one thread could run.
type decision struct {
	chosen, options int // options is 1 if the others need not be tried
}

// Search runs the scenario under every schedule with at most bound preemptions,
// depth first, and stops at the first failure or after limit schedules.
func Search(scenario func(), bound, limit int) (report Report) {
	var path []decision
	seen := map[uint64]int{} // the most preemptions that were left in each state
	for report.Schedules < limit {
		depth, left, known := 0, bound, false
		report.Schedules++
		report.Failure = execute(scenario, nil, func(options int, preempts bool) int {
			if depth == len(path) {
				state := r.fingerprint(preempts)
				before, again := seen[state]
				if known || again && before >= left {
					known = true
					return 0
				}
				seen[state] = left
				if preempts && left == 0 {
					options = 1
				}
				path = append(path, decision{0, options})
			}
			chosen := path[depth].chosen
			depth++
			if preempts && chosen > 0 {
				left--
			}
			return chosen
		})
		if report.Failure != "" {
			report.Schedule = encode(path)
			return report
		}
		for len(path) > 0 && path[len(path)-1].chosen+1 == path[len(path)-1].options {
			path = path[:len(path)-1]
		}
		report.Complete = len(path) == 0
		if report.Complete {
			break
		}
		path[len(path)-1].chosen++
	}
	return report
}

// encode lists the decisions that were not the default, as index:choice.
func encode(path []decision) string {
	parts := []string{"s"}
	for i, d := range path {
		if d.chosen > 0 {
			parts = append(parts, fmt.Sprintf("%d:%d", i, d.chosen))
		}
	}
	return strings.Join(parts, ",")
}

// Replay runs one schedule, and returns its failure, if any, and where each switch happened.
func Replay(scenario func(), schedule string) (failure, switches string) {
	choices := map[string]int{}
	for part := range strings.SplitSeq(schedule, ",") {
		index, choice, _ := strings.Cut(part, ":")
		choices[index], _ = strconv.Atoi(choice) // the leading "s" has none
	}
	var trace strings.Builder
	depth := -1
	failure = execute(scenario, &trace, func(options int, _ bool) int {
		depth++
		return choices[strconv.Itoa(depth)] % options
	})
	return failure, trace.String()
}

func execute(scenario func(), trace *strings.Builder, choose func(int, bool) int) string {
	over := make(chan string)
	r = &run{choose: choose, trace: trace, over: over}
	Go(scenario)
	r.current = r.threads[0]
	r.current.baton <- struct{}{}
	return <-over
}
