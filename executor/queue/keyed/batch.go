package keyed

import "github.com/poolgen/poolgen/executor/queue"

// PopMore implements [queue.BatchSource]. It goes on with the key of the last Pop while that has
// tasks, and then with the next in turn. Each key spends one of its own tokens on a batch.
func (q *Queue[T, K]) PopMore(into *queue.Batch[T], n int) {
	hasNewTask := func(k *key[T, K]) bool { return k != nil && k.tasks.Len() > 0 && k.tasks.First().entry.Retries == 0 }
	var e queue.Entry[T]
	for k := q.lastStarted; n > 0; n-- {
		if !hasNewTask(k) {
			k = q.turns.First()
			if !hasNewTask(k) {
				return
			}
			k.bucket.Spend(q.limit, q.clock)
		}
		q.startFirst(k, &e)
		into.Add(&e)
	}
}

// Takeable implements [queue.BatchSource]. A batch that takes a part of a key's tasks holds up the rest,
// so it may use up nearly twice its size of the ready ones.
func (q *Queue[T, K]) Takeable() int {
	if q.turns.First().tasks.First().entry.Retries > 0 {
		return 1
	}
	size := q.flow.BatchSize
	if q.ready <= size {
		return q.ready
	}
	return size * (1 + (q.ready-size)/(2*size-1))
}

// OldestReady implements [queue.BatchSource].
func (q *Queue[T, K]) OldestReady() queue.Instant {
	oldest := queue.Never
	for k := q.turns.First(); k != nil; k = k.link.Next() {
		oldest = min(oldest, k.tasks.First().entry.At)
	}
	return oldest
}
