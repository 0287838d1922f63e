package executor

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/internal/kinds"
)

func TestPoliciesHaveTheNumbersOfTheTable(t *testing.T) {
	policies := map[Policy]string{Abort: "abort", Block: "block", CallerRuns: "caller_runs", Discard: "discard", DiscardOldest: "discard_oldest"}
	assert.Len(t, kinds.PolicyNames, len(policies))
	for policy, name := range policies {
		assert.Equal(t, name, policy.String())
	}
}
