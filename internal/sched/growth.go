package sched

import (
	"cmp"
	"time"

	"github.com/poolgen/poolgen/internal/rt"
	"github.com/poolgen/poolgen/internal/sizes"
)

// growthPause is when a submitter next offers the workers its processor.
//
// A long queue misses the cache for every task, and a full one costs a sleep and a wake-up. If it
// is so only because the workers lack a processor, or are a little slower than their submitters, then
// everybody is faster when a submitter waits a moment. If they are much slower, waiting is useless,
// and is not tried again until the backlog has doubled or halved.
type growthPause struct{ atBacklog int }

// LetWorkersCatchUp is for a submitter that is about to call Admit, and that may be kept waiting.
// Blocks says that it would wait for room in a full pool. It may release the lock meanwhile.
func (s *Scheduler) LetWorkersCatchUp(blocks bool) {
	const (
		// A round is a yield and a few microseconds, since each look slows the workers. Workers that take fewer tasks than
		// this in each round, for longer than an interrupt lasts, have tasks for which the queue's speed does not matter.
		brisk, patience = 32, 6
		// These bound the wait if other submitters are adding tasks meanwhile, or other goroutines keep the processors.
		mostRounds, mostTime = 256, time.Millisecond
	)
	if s.needsWaking() { // then no task is ready
		return
	}
	long := cmp.Or(s.limits.LongBacklog, sizes.LongBacklog)
	if s.limits.Capacity <= long {
		if !blocks || s.limits.Capacity < sizes.ShortQueue {
			return
		}
		long = s.limits.Capacity - s.limits.Capacity/4
	}
	ready := s.Backlog().Ready
	if ready < long/2 || s.growthPause.atBacklog == 0 {
		s.growthPause.atBacklog = long
	}
	if ready < s.growthPause.atBacklog {
		return
	}
	until := s.clock.Read().Add(mostTime)
	for round, slow := 0, 0; round < mostRounds && ready > s.growthPause.atBacklog/2; round++ {
		s.Unlock()
		rt.Yield()
		rt.Spin(min(long*cyclesPerTask/2, cyclesPerRound))
		s.Lock()
		before := ready
		ready = s.queue.Backlog().Ready
		slow++
		if max(before-ready, ready-before) >= brisk {
			slow = 0
		}
		if slow == patience || s.clock.Read() > until {
			break
		}
	}
	if ready >= s.growthPause.atBacklog-brisk {
		s.growthPause.atBacklog = 2 * ready
	}
}
