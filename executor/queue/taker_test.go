package queue_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/executor/queue/ring"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/sizes"
)

// quarter is a task of which a segment holds four.
type quarter = task[[sizes.SegmentBytes/4 - 32]byte]

// taker is a worker's Taker, and the segment in which it has emptied slots that it has not reported.
type taker struct {
	ring.Taker[quarter]
	owes *ring.Segment[quarter]
}

// take takes as a worker does: without the lock if it can.
func (k *taker) take(q *ring.Queue[quarter], into *queue.Entry[quarter]) bool {
	head, first := q.Head(), q.First()
	slot := first.Filled(head)
	if slot == nil || !q.Advance(head) {
		return q.Pop(into)
	}
	hasExtras := slot.Empty(into)
	if hasExtras {
		first.EmptyExtras(head, into)
	}
	k.Emptied(first)
	k.owes = first
	return true
}

// A segment that is used again has the tags of its last use, so this also shows that those pass for no task.
func TestASegmentIsUsedAgainOnlyOnceItsTakersHaveReported(t *testing.T) {
	var (
		q                     ring.Queue[quarter]
		takers                [2]taker
		got                   queue.Entry[quarter]
		pushed, taken, reuses int
	)
	q.Init()
	random, seen := rand.New(rand.NewPCG(1, 1)), map[*ring.Segment[quarter]]bool{}
	for range 20_000 {
		k := &takers[random.IntN(len(takers))]
		switch random.IntN(8) {
		case 0:
			k.Leave()
			k.owes = nil
		case 1, 2, 3:
			before := q.Last()
			pushed++
			require.NoError(t, q.Push(&queue.Entry[quarter]{Task: quarter{id: pushed}}))
			last := q.Last()
			if last != before && seen[last] {
				reuses++
				require.False(t, takers[0].owes == last || takers[1].owes == last, "a taker may still be reading the segment")
			}
			seen[last] = true
		default:
			found := k.take(&q, &got)
			require.Equal(t, taken < pushed, found)
			if found {
				taken++
				require.Equal(t, taken, got.Task.id)
			}
		}
	}
	require.Positive(t, reuses)
}

func TestATakerFindsAJobThatAWalkAddedJustBeforeItsSwap(t *testing.T) {
	var (
		q   ring.Queue[quarter]
		got queue.Entry[quarter]
		job = queue.Job{Origin: new(cell.Origin)}
	)
	q.Init()
	require.NoError(t, q.Push(&queue.Entry[quarter]{}))
	require.NoError(t, q.Push(&queue.Entry[quarter]{}))
	require.True(t, q.Pop(&got)) // which moves the head to the first segment that has slots
	head, first := q.Head(), q.First()
	slot := first.Filled(head)
	require.NotNil(t, slot)
	q.Walk(func(e *queue.Entry[quarter]) { e.Job = &job }, func() {})
	require.True(t, q.Advance(head))
	require.True(t, slot.Empty(&got))
	first.EmptyExtras(head, &got)
	require.Same(t, &job, got.Job)
}
