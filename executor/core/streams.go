package core

import (
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/rt"
)

// streams shares a pool among its streams. Together they may have a task for each worker and
// half the queue, so that the pool's other users are not refused on their account.
type streams struct {
	mu     sync.Mutex // guards the list and each share's allowed; never held across a call
	shares []*share
}

// share is one stream's part.
type share struct {
	// Counts the tasks that the feeder is about to submit, before it looks at the context. The
	// consumer cancels that and then reads this, so it waits for every task that can start.
	entered atomic.Uint64
	_       [rt.CacheLine]byte

	finished progress // the stream's tasks that have ended
	allowed  uint64   // how many it may have submitted in all
}

func (all *streams) join(s *share) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.shares = append(all.shares, s)
}

func (all *streams) leave(s *share) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.shares = slices.DeleteFunc(all.shares, func(other *share) bool { return other == s })
}

// allow lets a stream that has used up its allowance submit more, and returns the new total.
// If that is unchanged, it also says how many of the stream's tasks should end before it asks again.
func (all *streams) allow(s *share, workers, capacity int) (allowed, finished uint64) {
	budget := int64(workers) + int64(capacity/2)
	all.mu.Lock()
	defer all.mu.Unlock()
	// A stream that is waiting for its input keeps what is left of its allowance from the others,
	// so an allowance is small. One of a single task leaves nothing, as that task is in hand.
	const parts = 16
	sharers := int64(max(len(all.shares), 1))
	allowance := min(max(budget/sharers/parts, 1), largestWindow)
	// This is read first, or the stream could be refused on account of tasks that it then counts as ended.
	finished = s.finished.count.Load()
	var used int64
	for _, other := range all.shares {
		used += int64(other.allowed - other.finished.count.Load())
	}
	own := int64(s.allowed - finished)
	fair := max(budget/sharers, int64(workers))
	more := min(fair-own, budget-used)
	if own == 0 { // or streams that feed each other could wait for ever
		more = max(more, 1)
	}
	s.allowed += uint64(min(max(more, 0), allowance))
	// Asking again as each task ends would cost a switch for each, so let half of those that are queued end.
	return s.allowed, finished + uint64(max((own-int64(workers))/2, 1))
}

// A window of this many small results is half a megabyte, and is beyond any gain in speed.
const largestWindow = 8192

// window returns how far a stream may run ahead of its loop: about as many tasks as
// the config lets be unfinished, since each may hold a large result. It is a power of two.
func window(workers, capacity int) int {
	if capacity == executor.Unbounded {
		capacity = largestWindow / 8
	}
	return 1 << bits.Len(uint(min(max(2*workers, capacity), largestWindow)-1))
}
