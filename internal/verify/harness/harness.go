// Package harness is the one set of behaviours that every generated pool must
// show. Each is a row: a subtest named by its id, run under testing/synctest,
// which also fails it if a goroutine is left behind.
//
// The project runs it on the pools of package variants. Users reach it through
// package conformance.
package harness

import (
	"slices"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

// row is one behaviour.
type row struct {
	id    string
	check func(*env)
}

// Outcome is how one row came out.
type Outcome struct {
	ID            string
	Passed        bool
	NotApplicable string // why the row says nothing about this variant
}

// Run checks every row against the variant.
func Run(t *testing.T, v Variant) (outcomes []Outcome) {
	t.Helper()
	for _, r := range slices.Concat(
		configRows, settingsRows, admissionRows, rejectionRows, blockRows, lifecycleRows, drainRows, sizingRows, hookRows,
		futureRows, loneRows, contextRows, batchRows, mapRows, groupRows, priorityRows, scheduleRows, timerRows, statsRows,
		subtaskRows, causeRows, streamRows, callerRunsRows, fairnessRows,
		doRows, joinRows, forkRows, limitRows, pipeRows, completionRows, pauseRows,
		timeoutRows, maxWaitRows, loadRows, keyRows, keyLimitRows, coalesceRows, rateRows, retryRows, batchingRows, stateRows, flowRows,
	) {
		t.Run(r.id, func(t *testing.T) {
			outcome := Outcome{ID: r.id}
			defer func() {
				outcome.Passed = !t.Failed()
				outcomes = append(outcomes, outcome)
			}()
			synctest.Test(t, func(t *testing.T) {
				e := &env{Assertions: require.New(t), t: t, v: v, notApplicable: &outcome.NotApplicable, over: make(chan struct{})}
				defer e.cleanUp()
				r.check(e)
			})
			if outcome.NotApplicable != "" {
				t.Skip("does not apply:", outcome.NotApplicable)
			}
		})
	}
	return outcomes
}
