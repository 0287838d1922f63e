package executor

import "github.com/poolgen/poolgen/internal/kinds"

// Unbounded is the queue capacity that never fills.
const Unbounded = kinds.Unbounded

// Policy is what a full pool does with one more task. After shutdown every
// policy refuses with [ErrShutdown].
type Policy int

// The policies.
const (
	Abort         Policy = iota // refuse it with ErrFull
	Block                       // wait for room
	CallerRuns                  // run it on the submitter's goroutine
	Discard                     // drop it
	DiscardOldest               // drop the oldest queued task, or the least urgent of a priority queue
)

// String returns the policy as a spec writes it.
func (p Policy) String() string {
	return enumName(int(p), "Policy", kinds.PolicyNames...)
}

// MarshalText returns the policy's String.
func (p Policy) MarshalText() ([]byte, error) { return []byte(p.String()), nil }
