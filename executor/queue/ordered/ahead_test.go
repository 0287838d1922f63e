package ordered_test

import (
	"math/rand/v2"
	"slices"
	"sort"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/executor/queue/ordered"
)

func atLeastAsUrgent(task int, sorted []int) int { return sort.SearchInts(sorted, task+1) }

func TestAheadCountsTheMoreUrgentAndTheEqual(t *testing.T) {
	const ranks = 500
	for size, tolerance := range map[int]float64{0: 0, 50: 0, 4000: 0, 100_000: 0.3} {
		var q ordered.Queue[int]
		q.Init(atLeastAsUrgent)
		r := rand.New(rand.NewPCG(1, 0))
		var tasks []int
		for range size + size/4 {
			tasks = append(tasks, r.IntN(ranks))
			require.NoError(t, q.Push(&queue.Entry[int]{Task: tasks[len(tasks)-1]}))
		}
		for range size / 4 { // so that the first nodes are partly empty
			require.True(t, q.Pop(new(queue.Entry[int])))
		}
		slices.Sort(tasks)
		for rank := -1; rank <= ranks; rank++ {
			want := atLeastAsUrgent(rank, tasks[size/4:])
			assert.InDelta(t, want, q.Ahead(queue.Entry[int]{Task: rank}).Least, tolerance*float64(want), "rank %d among %d", rank, size)
		}
		assert.Equal(t, size, q.Len())
	}
}

func TestAheadFindsTheEarliestArrival(t *testing.T) {
	var q ordered.Queue[int]
	q.Init(atLeastAsUrgent)
	for rank, at := range []queue.Instant{0, 30, 20, 0, 10} {
		require.NoError(t, q.Push(&queue.Entry[int]{Task: rank, At: at}))
	}
	for rank, want := range []queue.Instant{0, 30, 20, 20, 10} {
		assert.Equal(t, want, q.Ahead(queue.Entry[int]{Task: rank}).Since)
	}
}
