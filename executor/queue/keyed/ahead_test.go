package keyed_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/executor/queue/keyed"
)

func TestAheadCountsTurnsAndNotBacklogs(t *testing.T) {
	var q keyed.Queue[rune, rune]
	q.Init(func(task rune) rune { return task }, new(queue.Clock))
	flow := queue.Flow{PerKey: 1, PerKeyQueue: math.MaxInt, PerKeyBurst: 1}
	q.Configure(flow)
	prepared := func(task rune, at int) queue.Entry[rune] {
		ticket, err := q.Prepare(task)
		require.NoError(t, err)
		return queue.Entry[rune]{Task: task, At: queue.Instant(at), Ticket: ticket}
	}
	for i, task := range "aaaaaaaabbc" {
		e := prepared(task, i+1)
		q.Fit(e.Ticket, 0)
		require.NoError(t, q.Push(&e))
	}
	assert.Equal(t, queue.Ahead{Least: 3, Likely: 3}, q.Ahead(prepared('z', 0)))
	assert.Equal(t, queue.Ahead{Least: 4, Likely: 8, OfKey: 2, Since: 9}, q.Ahead(prepared('b', 0)))
	assert.Equal(t, queue.Ahead{Least: 10, Likely: 11, OfKey: 8, Since: 1}, q.Ahead(prepared('a', 0)))

	require.True(t, q.Pop(new(queue.Entry[rune])))
	assert.Equal(t, queue.Ahead{Least: 2, Likely: 2}, q.Ahead(prepared('z', 0)), "a key that is running has no turn")

	flow.Coalesce = true
	q.Configure(flow)
	assert.Zero(t, q.Ahead(prepared('a', 0)))
}
