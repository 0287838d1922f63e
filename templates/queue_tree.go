//go:build priority && !scheduled

package templates

import "github.com/poolgen/poolgen/executor/core"

// width is how many tasks fit in a node.
const width = core.MinWidth + core.NodeBytes/16

// queue is a B+ tree under the pool's lock, the most urgent task first. Only a
// newcomer is compared, before anything moves, so an order function that fails
// harms no other task. Nodes are not merged: a sparse tree is rebuilt.
type queue struct {
	pool  *Pool
	size  int
	root  *node
	nodes []*node // a job's place is its leaf's index, plus one
	spare []*node
}

// node holds a leaf's tasks or, higher up, the first task under each child.
type node struct {
	parent    *node
	links     *[width]link // beside tasks; nil until one has a link
	from, end int          // the positions in use; the first can leave without a shift
	place     int32
	inner     bool
	tasks     [width]Task
}

type link struct {
	job   *job
	child *node
}

func (q *queue) init(p *Pool) {
	*q = queue{pool: p}
	q.root = q.newNode(false)
}

func (q *queue) Len() int { return q.size }

func (q *queue) newNode(inner bool) (n *node) {
	if last := len(q.spare) - 1; last >= 0 {
		n, q.spare = q.spare[last], q.spare[:last]
	} else {
		n = &node{place: int32(len(q.nodes) + 1)}
		q.nodes = append(q.nodes, n)
	}
	n.parent, n.from, n.end, n.inner = nil, 0, 0, inner
	return n
}

func (n *node) link(i int) link {
	if n.links == nil {
		return link{}
	}
	return n.links[i]
}

func (n *node) position(l link) int {
	i := n.from
	for n.links[i] != l {
		i++
	}
	return i
}

func (n *node) set(i int, task Task, l link) {
	n.tasks[i] = task
	if n.links == nil {
		if l == (link{}) {
			return
		}
		n.links = new([width]link)
	}
	if n.links[i] = l; l.child != nil {
		l.child.parent = n
	} else if l.job != nil {
		l.job.State().Place = n.place
	}
}

func (n *node) unset(i int) {
	var none Task
	n.set(i, none, link{})
}

// shift moves some positions by one, and leaves a copy in the one that they vacate.
func (n *node) shift(from, end, by int) {
	copy(n.tasks[from+by:], n.tasks[from:end])
	if n.links != nil {
		copy(n.links[from+by:], n.links[from:end])
	}
}

// announce copies a new first task upwards, so that no ancestor keeps one that has left.
func (n *node) announce(i int) {
	for ; i == n.from && n.parent != nil; n = n.parent {
		i = n.parent.position(link{child: n})
		n.parent.tasks[i] = n.tasks[n.from]
	}
}

// find returns the position after every task that is at least as urgent.
func (q *queue) find(task Task) (n *node, i int) {
	const stride = 8
	for n = q.root; ; n = n.links[i].child {
		// Strides and then steps: a binary search compares less, but its branches cannot be guessed.
		for i = n.end; i-stride > n.from && q.pool.order(task, n.tasks[i-stride]) < 0; {
			i -= stride
		}
		for i > n.from && q.pool.order(task, n.tasks[i-1]) < 0 {
			i--
		}
		if !n.inner {
			return n, i
		}
		if i > n.from {
			i--
		}
	}
}

// last returns the leaf with the least urgent task.
func (q *queue) last() *node {
	n := q.root
	for n.inner {
		n = n.links[n.end-1].child
	}
	return n
}

func (q *queue) add(n *node, i int, e entry) {
	q.size++
	q.insert(n, i, e.Task, link{job: e.Job})
}

func (q *queue) addLast(e entry) {
	n := q.last()
	q.add(n, n.end, e)
}

func (q *queue) insert(n *node, i int, task Task, l link) {
	if n.end-n.from == width {
		if right := q.split(n); i > width/2 {
			n, i = right, i-width/2
		}
	}
	if n.end < width {
		n.shift(i, n.end, +1)
		n.end++
	} else {
		n.shift(n.from, i, -1)
		n.from, i = n.from-1, i-1
	}
	n.set(i, task, l)
	n.announce(i)
}

func (q *queue) split(n *node) (right *node) {
	right = q.newNode(n.inner)
	for i := width / 2; i < width; i++ {
		right.set(i-width/2, n.tasks[i], n.link(i))
		n.unset(i)
	}
	n.end, right.end = width/2, width-width/2
	if n.parent == nil {
		q.root = q.newNode(true)
		q.insert(q.root, 0, n.tasks[0], link{child: n})
	}
	q.insert(n.parent, n.parent.position(link{child: n})+1, right.tasks[0], link{child: right})
	return right
}

func (n *node) entry(i int) entry { return entry{Task: n.tasks[i], Job: n.link(i).job} }

func (q *queue) take(n *node, i int) entry {
	e := n.entry(i)
	if e.Job != nil {
		e.Job.State().Place = 0
	}
	q.size--
	q.remove(n, i)
	if (len(q.nodes)-core.KeptNodes)*width/8 > q.size {
		q.Extract(func(entry) bool { return false })
	}
	return e
}

func (q *queue) remove(n *node, i int) {
	n.shift(n.from, i, +1)
	n.unset(n.from)
	switch n.from++; {
	case n.from < n.end:
		n.announce(i + 1)
	case n.parent != nil:
		q.remove(n.parent, n.parent.position(link{child: n}))
		q.spare = append(q.spare, n)
	default:
		n.from, n.end, n.inner = 0, 0, false
	}
}

func (q *queue) Push(e entry) error {
	return q.pool.x.Ordering(func() {
		n, i := q.find(e.Task)
		q.add(n, i, e)
	})
}

func (q *queue) Pop() (entry, bool) {
	if q.size == 0 {
		return entry{}, false
	}
	n := q.root
	for n.inner {
		n = n.links[n.from].child
	}
	return q.take(n, n.from), true
}

func (q *queue) Unlink(j *job) bool {
	place := j.State().Place
	if place != 0 {
		n := q.nodes[place-1]
		q.take(n, n.position(link{job: j}))
	}
	return place != 0
}

func (q *queue) Displace(e entry) (victim entry, found bool, err error) {
	err = q.pool.x.Ordering(func() {
		last := q.last()
		if q.size == 0 || q.pool.order(e.Task, last.tasks[last.end-1]) > 0 {
			return
		}
		if n, i := q.find(e.Task); n == last && i == last.end { // it ties with the victim
			victim = q.take(last, i-1)
			q.addLast(e)
		} else {
			q.add(n, i, e)
			last = q.last()
			victim = q.take(last, last.end-1)
		}
		found = true
	})
	return victim, found, err
}

func (n *node) each(visit func(entry)) {
	for i := n.from; i < n.end; i++ {
		if n.inner {
			n.links[i].child.each(visit)
		} else {
			visit(n.entry(i))
		}
	}
}

func (q *queue) Extract(match func(entry) bool) (matched []entry) {
	kept := make([]entry, 0, q.size)
	q.root.each(func(e entry) {
		if match(e) {
			matched = append(matched, e)
		} else {
			kept = append(kept, e)
		}
	})
	for _, e := range matched {
		if e.Job != nil {
			e.Job.State().Place = 0
		}
	}
	q.init(q.pool)
	for _, e := range kept {
		q.addLast(e)
	}
	return matched
}
