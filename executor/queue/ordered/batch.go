package ordered

import "github.com/poolgen/poolgen/executor/queue"

// PopMore implements [queue.BatchSource].
func (q *Queue[T]) PopMore(into *queue.Batch[T], n int) {
	var e queue.Entry[T]
	for ; n > 0 && q.Pop(&e); n-- {
		into.Add(&e)
	}
}

// Takeable implements [queue.BatchSource].
func (q *Queue[T]) Takeable() int { return q.size }

// OldestReady implements [queue.BatchSource], for a queue that is not empty.
func (q *Queue[T]) OldestReady() queue.Instant {
	oldest := queue.Never
	for n := q.root.firstLeaf(); n != nil; n = n.nextLeaf() {
		for i := n.from; i < n.end; i++ {
			oldest = min(oldest, n.link(i).at)
		}
	}
	return oldest
}
