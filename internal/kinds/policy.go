package kinds

// Policy has the numbers of executor.Policy, which this package cannot import.
type Policy int

// The policies.
const (
	Abort Policy = iota
	Block
	CallerRuns
	Discard
	DiscardOldest
)

// PolicyNames is each policy as a spec writes it.
var PolicyNames = []string{
	Abort: "abort", Block: "block", CallerRuns: "caller_runs", Discard: "discard", DiscardOldest: "discard_oldest",
}
