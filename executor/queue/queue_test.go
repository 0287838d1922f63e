package queue_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"sort"
	"testing"
	"testing/synctest"

	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/executor/queue/ordered"
	"github.com/poolgen/poolgen/executor/queue/ring"
	"github.com/poolgen/poolgen/executor/queue/timers"
	"github.com/poolgen/poolgen/internal/sched"
	"github.com/poolgen/poolgen/internal/sizes"
)

var seeds = flag.Uint64("seeds", 10, "how many random sequences each queue gets")

// The paddings give a ring 256 slots in a segment, 8 and 1, and a tree its widest and narrowest nodes.
type (
	small  = struct{}
	medium = [sizes.SegmentBytes/8 - 24]byte
	large  = [sizes.SegmentBytes]byte
)

func TestTheRingActsAsASlice(t *testing.T) {
	compare(t, "small", 2000, 1, newRing[small])
	compare(t, "medium", 200, 1, newRing[medium])
	compare(t, "large", 30, 1, newRing[large])
}

func TestTheOrderedQueueActsAsASortedSlice(t *testing.T) {
	compare(t, "small", 1000, 50, newOrdered[small])
	compare(t, "medium", 200, 10, newOrdered[medium])
	compare(t, "large", 60, 5, newOrdered[large])
}

func TestTheTimerQueueActsAsASortedSlice(t *testing.T) {
	compare(t, "few", 100, 1, newTimers)
	compare(t, "many", 2000, 1, newTimers)
}

func newRing[P any](*queue.Clock) queue.Queue[task[P]] {
	q := new(ring.Queue[task[P]])
	q.Init()
	return q
}

func newOrdered[P any](*queue.Clock) queue.Queue[task[P]] {
	q := new(ordered.Queue[task[P]])
	q.Init(func(newcomer task[P], sorted []task[P]) int {
		return sort.Search(len(sorted), func(i int) bool { return sorted[i].rank > newcomer.rank })
	})
	return q
}

func newTimers(clock *queue.Clock) queue.Queue[task[small]] {
	q := new(timers.Queue[task[small]])
	q.Init(clock)
	return q
}

// compare plays each seed in a subtest of its own, whose name replays it. Turn is the most changes of one kind in a row.
func compare[P any](t *testing.T, name string, turn int, ranks int64, newQueue func(*queue.Clock) queue.Queue[task[P]]) {
	t.Helper()
	for seed := range *seeds {
		t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var s sched.Scheduler // only a scheduler can start a clock
				s.Init(nil, nil)
				m := &model[P]{
					t: t, random: rand.New(rand.NewPCG(seed, 0)),
					queue: newQueue(s.Clock()), clock: s.Clock(), ranks: ranks, queued: map[int]bool{},
				}
				m.play(turn)
			})
		})
	}
}
