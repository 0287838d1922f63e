package sched

import (
	"cmp"

	"github.com/poolgen/poolgen/internal/rt"
	"github.com/poolgen/poolgen/internal/sizes"
)

// growthPause is when a submitter next offers the workers its processor.
//
// A long queue misses the cache for every task. If it is long only because the workers
// lack a processor, or are a little slower than their submitters, then everybody is
// faster when a submitter waits a moment. If they are much slower, waiting is useless,
// and is not tried again until the backlog has doubled.
type growthPause struct{ atBacklog int }

// LetWorkersCatchUp is for a submitter that is about to call Admit, and that may be
// kept waiting. It may release the lock meanwhile.
func (s *Scheduler) LetWorkersCatchUp() {
	const (
		// A round is a yield and about a microsecond. Workers that take fewer tasks than
		// this in two rounds running have tasks for which the queue's speed does not matter.
		brisk, patience = 16, 2
		// This bounds the wait if other submitters are adding tasks meanwhile.
		mostRounds = 256
	)
	long := cmp.Or(s.limits.LongBacklog, sizes.LongBacklog)
	if s.limits.Capacity <= long {
		return
	}
	ready := s.Backlog().Ready
	if ready < long || s.growthPause.atBacklog == 0 {
		s.growthPause.atBacklog = long
	}
	if ready < s.growthPause.atBacklog {
		return
	}
	for round, slow := 0, 0; round < mostRounds && ready > s.growthPause.atBacklog/2; round++ {
		s.Unlock()
		rt.Yield()
		rt.Backoff()
		s.Lock()
		before := ready
		ready = s.queue.Backlog().Ready
		slow++
		if max(before-ready, ready-before) >= brisk {
			slow = 0
		}
		if slow == patience {
			break
		}
	}
	if ready >= s.growthPause.atBacklog-brisk {
		s.growthPause.atBacklog = 2 * ready
	}
}
