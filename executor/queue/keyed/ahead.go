package keyed

import (
	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/layout"
)

// Ahead implements [queue.Placer]. A newcomer waits for its key's tasks, and each other key
// that is ready has a turn for every turn that its key needs. Their backlogs count for no more.
func (q *Queue[T, K]) Ahead(newcomer queue.Entry[T]) (ahead queue.Ahead) {
	k := q.keys.find(&layout.FromTicket[ticket[T, K]](newcomer.Ticket).id)
	others := q.turns.Len()
	if k != nil && k.tasks.Len() > 0 {
		if q.flow.Coalesce { // it takes a place that has been granted already
			return ahead
		}
		ahead.OfKey, ahead.Since = k.tasks.Len(), k.tasks.First().entry.At
		if k.ready > 0 {
			others--
		}
	}
	ahead.Least = ahead.OfKey + others
	// The product can outgrow an int of 32 bits.
	inTurns := int64(others) * int64(ahead.OfKey+max(q.flow.BatchSize, 1))
	ahead.Likely = int(min(int64(ahead.OfKey)+inTurns, int64(q.all.Len())))
	return ahead
}
