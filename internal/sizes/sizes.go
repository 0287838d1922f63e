// Package sizes holds the sizes of a pool's buffers and batches. The explorer
// replaces this file with one of tiny sizes, so that a few tasks reach every boundary.
package sizes

const (
	// Segment is the most slots in one segment of a ring. Submitters and workers
	// each take the pool's lock once for a segment, which costs a few microseconds if their
	// cores are far apart, and at this size about a nanosecond for each task. It must be a power of two.
	Segment = 2048

	// SegmentBytes gives large tasks shorter segments. An idle pool keeps one
	// segment. With less than this, tasks of 256 bytes spend a third of their time at the lock.
	SegmentBytes = 64 << 10

	// LongBacklog is the backlog from which a submitter offers the workers its
	// processor before the queue grows further. So many small tasks fill a quarter
	// of a typical second-level cache, and a longer queue costs a miss for each task.
	LongBacklog = 8192

	// ShortQueue is the capacity below which a submitter never does that. Workers would
	// empty a shorter queue of small tasks during one yield, and go to sleep.
	ShortQueue = 512

	// NodeBytes is the room for tasks in a node of a priority queue. An insertion shifts
	// half a node, and at this size that costs about as much as the search did.
	NodeBytes = 2048

	// MinNode is the least room in such a node, in tasks. With less, a split would not leave two in each half.
	MinNode = 4

	// MaxNode is the most.
	MaxNode = 128

	// Block is the timers in one block of the wheel, which makes a block 512 bytes.
	Block = 30

	// CascadeStep is the blocks that the wheel moves in one hold of the lock: about
	// a thousand timers, or some tens of microseconds.
	CascadeStep = 32

	// Intake is the timers that a scheduled pool takes without its lock. Filing so
	// many takes a few microseconds, which the next holder of the lock must spend.
	Intake = 128

	// BulkStep is the tasks that a bulk call handles in one hold of the lock. It
	// keeps a hold well under a millisecond, even with a cache miss for each task.
	BulkStep = 1024

	// Notes is the most jobs that wait for their contexts to be watched. It bounds
	// the work that Stats or a refusal may have to do first to about a millisecond.
	Notes = 1024

	// Streak is the tasks that a worker must run without a pause before it lingers.
	// A sleep and a wake-up cost about as much as this many empty tasks and their submits.
	Streak = 32
)

// ChecksUnlocks is true only in the explorer's copy of this file.
const ChecksUnlocks = false
