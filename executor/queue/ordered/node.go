package ordered

import (
	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/layout"
	"github.com/poolgen/poolgen/internal/sizes"
)

// node holds a leaf's tasks or, higher up, the first task under each child.
type node[T any] struct {
	// A search reads only these of a leaf, so they share a cache line.
	tasks     []T
	from, end int // the positions in use; the first can leave without a shift
	inner     bool

	parent   *node[T]
	children []*node[T] // beside tasks, in an inner node
	extras   []extra    // beside tasks, in a leaf; nil until one has a job or a time
}

// extra is the rest of a leaf's entry.
type extra struct {
	job *queue.Job
	at  queue.Instant
}

// link is what goes with a task: a child in an inner node, and an extra in a leaf.
type link[T any] struct {
	child *node[T]
	extra
}

func (q *Queue[T]) newNode(inner bool) *node[T] {
	n := q.spare
	q.spare = nil
	if n == nil {
		n = allocate[T](q.width)
	}
	if inner && n.children == nil {
		n.children = make([]*node[T], q.width)
	}
	n.from, n.end, n.inner = 0, 0, inner
	return n
}

// allocate puts the tasks of the widest node beside its header, which spares a search a cache miss at each level.
func allocate[T any](width int) *node[T] {
	if width < sizes.MaxNode {
		return &node[T]{tasks: make([]T, width)}
	}
	both := new(struct {
		node  node[T]
		tasks [sizes.MaxNode]T
	})
	both.node.tasks = both.tasks[:]
	return &both.node
}

func (n *node[T]) len() int { return n.end - n.from }

func (n *node[T]) link(i int) link[T] {
	switch {
	case n.inner:
		return link[T]{child: n.children[i]}
	case n.extras != nil:
		return link[T]{extra: n.extras[i]}
	default:
		return link[T]{}
	}
}

func (n *node[T]) entry(i int) queue.Entry[T] {
	l := n.link(i)
	return queue.Entry[T]{Task: n.tasks[i], Job: l.job, At: l.at}
}

func (n *node[T]) set(i int, task T, l link[T]) {
	n.tasks[i] = task
	n.setLink(i, l)
}

func (n *node[T]) setLink(i int, l link[T]) {
	if n.inner {
		n.children[i] = l.child
		if l.child != nil {
			l.child.parent = n
		}
		return
	}
	if n.extras == nil {
		if l.extra == (extra{}) {
			return
		}
		n.extras = make([]extra, len(n.tasks))
	}
	n.extras[i] = l.extra
	if l.job.Tracked() {
		layout.SetNode(l.job, n)
	}
}

func (n *node[T]) unset(i int) {
	var none T
	n.set(i, none, link[T]{})
}

// position returns where the node is among its parent's children.
func (n *node[T]) position() int {
	i := n.parent.from
	for n.parent.children[i] != n {
		i++
	}
	return i
}

func (n *node[T]) firstLeaf() *node[T] {
	for n.inner {
		n = n.children[n.from]
	}
	return n
}

func (n *node[T]) lastLeaf() *node[T] {
	for n.inner {
		n = n.children[n.end-1]
	}
	return n
}

// nextLeaf returns the first leaf after those under the node, or nil.
func (n *node[T]) nextLeaf() *node[T] {
	for ; n.parent != nil; n = n.parent {
		next := n.position() + 1
		if next < n.parent.end {
			return n.parent.children[next].firstLeaf()
		}
	}
	return nil
}

// shift moves some positions, and leaves copies in those that they vacate.
func (n *node[T]) shift(from, end, by int) {
	copy(n.tasks[from+by:], n.tasks[from:end])
	if n.inner {
		copy(n.children[from+by:], n.children[from:end])
	} else if n.extras != nil {
		copy(n.extras[from+by:], n.extras[from:end])
	}
}

// updateAncestors copies a new first task upwards, so that no ancestor keeps one that has left.
func (n *node[T]) updateAncestors(changed int) {
	for ; changed == n.from && n.parent != nil; n = n.parent {
		changed = n.position()
		n.parent.tasks[changed] = n.tasks[n.from]
	}
}

func (q *Queue[T]) insert(n *node[T], i int, task T, l link[T]) {
	if n.len() == q.width {
		right := q.split(n)
		if i > n.end {
			n, i = right, i-n.end
		}
	}
	if n.end < q.width {
		n.shift(i, n.end, +1)
		n.end++
	} else {
		n.shift(n.from, i, -1)
		n.from, i = n.from-1, i-1
	}
	n.set(i, task, l)
	n.updateAncestors(i)
}

// split moves the second half of a full node to a new one.
func (q *Queue[T]) split(n *node[T]) (right *node[T]) {
	right = q.newNode(n.inner)
	right.append(n, q.width/2)
	if n.parent == nil {
		q.root = q.newNode(true)
		q.insert(q.root, 0, n.tasks[0], link[T]{child: n})
	}
	q.insert(n.parent, n.position()+1, right.tasks[0], link[T]{child: right})
	return right
}

// append moves what another node has from a position on to the end of this one.
func (n *node[T]) append(other *node[T], from int) {
	copy(n.tasks[n.end:], other.tasks[from:other.end])
	clear(other.tasks[from:other.end])
	for i := from; i < other.end && (other.inner || other.extras != nil); i++ {
		l := other.link(i)
		other.setLink(i, link[T]{})
		n.setLink(n.end+i-from, l)
	}
	n.end += other.end - from
	other.end = from
}

func (q *Queue[T]) remove(n *node[T], i int) {
	if i > n.from {
		n.shift(n.from, i, +1)
	}
	n.unset(n.from)
	n.from++
	if n.len() > 0 {
		n.updateAncestors(i + 1)
	} else {
		q.detach(n)
	}
}

// detach takes an empty node out of the tree. The root stays, as an empty leaf.
func (q *Queue[T]) detach(n *node[T]) {
	if n.parent == nil {
		n.from, n.end, n.inner = 0, 0, false
		return
	}
	if q.walkNext == n {
		q.walkNext = n.nextLeaf()
	}
	q.remove(n.parent, n.position())
	n.parent = nil
	if q.width > sizes.MinNode {
		q.spare = n
	}
}

// merge keeps memory in step with a backlog that is thinned out from the middle.
// It joins a node that is a quarter full, or less, to such a neighbour.
func (q *Queue[T]) merge(n *node[T]) {
	sparse := func(n *node[T]) bool { return n.len() <= q.width/4 }
	for ; n.parent != nil && sparse(n); n = n.parent {
		parent, i := n.parent, n.position()
		var left, right *node[T]
		switch {
		case i+1 < parent.end && sparse(parent.children[i+1]):
			left, right = n, parent.children[i+1]
		case i > parent.from && sparse(parent.children[i-1]):
			left, right = parent.children[i-1], n
		}
		if left == nil || right == q.walkNext {
			return
		}
		from, end := left.from, left.end
		left.shift(from, end, -from)
		left.from, left.end = 0, end-from
		for i := max(from, left.end); i < end; i++ {
			left.unset(i)
		}
		left.append(right, right.from)
		q.detach(right)
		n = left
	}
}
