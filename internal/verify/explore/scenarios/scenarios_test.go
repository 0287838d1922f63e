//go:build explore

package scenarios

import (
	"slices"

	"github.com/poolgen/poolgen/internal/verify/flow"
	"github.com/poolgen/poolgen/internal/verify/harness"
	v "github.com/poolgen/poolgen/internal/verify/variants"
)

var (
	all       = []harness.Variant{v.Fixed, v.Single, v.Cached, v.Elastic, v.Eager, v.Scheduled, v.FixedByRank}
	queues    = []harness.Variant{v.Fixed, v.Single, v.Scheduled, v.FixedByRank}
	rings     = []harness.Variant{v.Fixed, v.Single}
	wide      = []harness.Variant{v.Fixed, v.Cached, v.Elastic, v.Eager, v.Scheduled, v.EagerByRank}
	growing   = []harness.Variant{v.Cached, v.Elastic, v.Eager, v.ElasticByRank}
	fixed     = []harness.Variant{v.Fixed}
	scheduled = []harness.Variant{v.Scheduled}

	keyed    = []harness.Variant{flow.Keyed, flow.EagerKeyRateRetry}
	rated    = []harness.Variant{flow.Rated, flow.RankedRateRetry, flow.EagerKeyRateRetry}
	retried  = []harness.Variant{flow.Retried, flow.RankedRateRetry, flow.EagerKeyRateRetry, flow.ElasticBatchRateRetry}
	batched  = []harness.Variant{flow.Batched, flow.RankedBatchRetry, flow.Everything}
	stateful = []harness.Variant{flow.Stateful, flow.CachedRetryState, flow.ScheduledState}
)

var scenarios = slices.Concat(shutdownScenarios, roomScenarios, blockedScenarios, queueScenarios, removeScenarios, futureScenarios,
	groupScenarios, streamScenarios, timerScenarios, watchScenarios, causeScenarios, doScenarios, loanScenarios, handOverScenarios,
	sleeperScenarios, nestedScenarios, pauseScenarios, keyScenarios, rateScenarios, retryScenarios, batchScenarios, stateScenarios, maxWaitScenarios)
