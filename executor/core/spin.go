package core

import "github.com/poolgen/poolgen/internal/rt"

// Lengths of spins, in cycles.
const (
	backoffCycles = 4000  // after a lost compare-and-swap
	maxLinger     = 16000 // for submitters to get ahead of a worker
	lingerPerSlot = 16    // about what a submitter needs to fill one
)

const lingerPatience, lingerRetry = 2, 16 // see Linger

// lingerFor is short for a small queue, which would fill and stall its submitters.
func lingerFor(capacity, workers int, lazy bool) int {
	if lazy {
		capacity += workers
	}
	return min(capacity, maxLinger/lingerPerSlot) * lingerPerSlot
}

// Backoff leaves a contended cursor to the winner for a while, which is faster
// for both than passing its cache line back and forth.
func Backoff() { rt.Spin(backoffCycles) }

// Yield lets other goroutines run, such as a submitter that has yet to fill the slot it has claimed.
func Yield() { rt.Yield() }
