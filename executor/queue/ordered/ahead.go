package ordered

import "github.com/poolgen/poolgen/executor/queue"

// Ahead counts the tasks that are at least as urgent as a newcomer. The tree keeps no counts,
// so that only pools that shed pay for them. Once it has three levels, the count is an estimate.
func (q *Queue[T]) Ahead(newcomer queue.Entry[T]) (ahead queue.Ahead) {
	if q.size == 0 {
		return ahead
	}
	leaf, i, err := q.find(newcomer.Task)
	if err != nil {
		return ahead
	}
	count := i - leaf.from
	for n := leaf; n.parent != nil; n = n.parent {
		for _, earlier := range n.parent.children[n.parent.from:n.position()] {
			count += earlier.estimateSize()
		}
	}
	count = min(count, q.size)
	return queue.Ahead{Least: count, Likely: count, Since: leaf.earliestBefore(i)}
}

// estimateSize counts the tasks under a node as if each child were like the middle one.
func (n *node[T]) estimateSize() int {
	if !n.inner {
		return n.len()
	}
	return n.len() * n.children[n.from+n.len()/2].estimateSize()
}

// earliestBefore returns the least At that a leaf has before a position, or 0.
func (n *node[T]) earliestBefore(end int) (earliest queue.Instant) {
	for i := n.from; i < end; i++ {
		at := n.link(i).at
		if at != 0 && (earliest == 0 || at < earliest) {
			earliest = at
		}
	}
	return earliest
}
