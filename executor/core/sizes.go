package core

// The explorer replaces this file with one of tiny sizes, to reach wrap-around,
// growth and sweeps within a few tasks.
const (
	minRing     = 32   // slots in a new ring
	keptRing    = 256  // a ring up to this size is never trimmed
	crowdedRing = 8192 // from this size, a submitter yields before it grows the ring
	lockTries   = 4    // before a busy worker waits for the lock
	mostNotes   = 1024 // jobs that wait for a survey
	bundleSize  = 32   // jobs
	minSweep    = 32   // tombstones worth a sweep

	streakPerRound = 32 // futures that earn a worker a round of standing by

	// Of a rally. A microsecond is about 64 polls.
	pollsPerPark, pollsOfGet, fullBudget = 64, 128, 16384
	shortestRest, longestRest            = 256, 16384

	// Stride is how many slots of a ring are fetched at a time.
	Stride = 64

	// MinWidth is the fewest tasks that a priority queue's node has room for.
	MinWidth = 8

	// NodeBytes is the room that it has for more.
	NodeBytes = 2048

	// KeptNodes is how many nodes a priority queue may keep, whatever its backlog.
	KeptNodes = 8

	intakeSize = 128 // timers
	blockSize  = 30  // timers in a Block

	// CascadeStep is how many blocks a delay queue moves in one hold of the lock.
	CascadeStep = 32
)
