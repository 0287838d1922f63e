package sched_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/atomic"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/sync"
)

func lostUpdate() {
	var n atomic.Int32
	add := func() { n.Store(n.Load() + 1) }
	sched.Race(add, add)
	if n.Load() != 2 {
		sched.Failf("lost an update")
	}
}

func TestARaceNeedsItsPreemptionAndReplays(t *testing.T) {
	assert.Empty(t, sched.Search(lostUpdate, 0, 100).Failure)
	report := sched.Search(lostUpdate, 1, 100)
	require.Equal(t, "lost an update", report.Failure)
	failure, switches := sched.Replay(lostUpdate, report.Schedule)
	assert.Equal(t, report.Failure, failure)
	assert.Contains(t, switches, "search_test.go")
}

func TestDeadlock(t *testing.T) {
	report := sched.Search(func() {
		var a, b sync.Mutex
		both := func(first, second *sync.Mutex) func() {
			return func() {
				first.Lock()
				defer first.Unlock()
				second.Lock()
				defer second.Unlock()
			}
		}
		sched.Race(both(&a, &b), both(&b, &a))
	}, 1, 100)
	assert.Contains(t, report.Failure, "deadlock")
}

// Two threads of three steps interleave in 20 ways, and pruning must lose none that differ.
func TestPruningKeepsEveryOutcome(t *testing.T) {
	outcomes := map[string]bool{}
	report := sched.Search(func() {
		var digits, private atomic.Int32
		var seen []int32
		sched.Race(func() {
			for range 3 {
				seen = append(seen, digits.Load())
			}
		}, func() {
			for range 3 {
				private.Add(1)
				digits.Add(1)
			}
		})
		outcomes[fmt.Sprint(seen)] = true
	}, 10, 10_000)
	assert.True(t, report.Complete)
	assert.Len(t, slices.Collect(maps.Keys(outcomes)), 20)
}
