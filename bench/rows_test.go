package main

import (
	"math"
	"testing"
)

// A load panics if a task is lost, runs twice or gives a wrong result, so this also checks every contender's work.
func TestEveryRowRunsAtASmallSize(t *testing.T) {
	names := map[string]bool{}
	for _, r := range rows() {
		if names[r.name] {
			t.Errorf("two rows are named %q, and -child can reach only one", r.name)
		}
		names[r.name] = true
		t.Run(r.name, func(t *testing.T) {
			for _, c := range append(r.peers, contender{"ours", r.ours}) {
				got := c.run(r.shrunk(1000).n)
				if math.IsNaN(got.Figure) || math.IsInf(got.Figure, 0) || got.CPU < 0 {
					t.Errorf("%s gave %+v", c.name, got)
				}
			}
		})
	}
}

func TestATargetJudgesTheFigureOrCPUTime(t *testing.T) {
	fastButCostly := measurement{reading: reading{Figure: 50, CPU: 200}, Best: "peer", Peer: reading{Figure: 100, CPU: 100}}
	for _, byCPU := range []bool{false, true} {
		r := result{row: row{target: 1, byCPU: byCPU}, measurement: fastButCostly}
		if r.met() == byCPU {
			t.Errorf("with byCPU %t, met is %t", byCPU, r.met())
		}
	}
}
