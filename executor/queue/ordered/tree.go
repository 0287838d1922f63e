// Package ordered is the priority queue: a B+ tree under the pool's lock, with the most
// urgent task first. It is for generated code, which supplies the search.
//
// Only a newcomer is ever compared, and before anything moves. So an order function that
// fails harms no other task, and a worker's take calls no user code.
package ordered

import (
	"unsafe"

	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/guard"
	"github.com/poolgen/poolgen/internal/layout"
	"github.com/poolgen/poolgen/internal/sizes"
)

// Queue is a priority queue. It implements [queue.Queue].
type Queue[T any] struct {
	queue.Basic[T]
	search   func(task T, sorted []T) int
	width    int // the most tasks in a node
	size     int
	root     *node[T]
	spare    *node[T] // the last node that was emptied, if tasks are small
	walkNext *node[T] // the leaf that a Walk will visit after its pause
}

// Init prepares an empty queue. Search returns how many of the sorted tasks are at least as urgent as the given one.
func (q *Queue[T]) Init(search func(task T, sorted []T) int) {
	var task T
	q.search, q.width = search, min(max(sizes.NodeBytes/max(int(unsafe.Sizeof(task)), 1), sizes.MinNode), sizes.MaxNode)
}

// Traits says that a submit calls the order function.
func (q *Queue[T]) Traits() queue.Traits { return queue.Traits{CallsUserCode: true} }

// Backlog counts the tasks.
func (q *Queue[T]) Backlog() queue.Backlog { return queue.AllReady(q.size) }

// Len counts the tasks.
func (q *Queue[T]) Len() int { return q.size }

// find returns the position after every task that is at least as urgent.
func (q *Queue[T]) find(task T) (leaf *node[T], i int, err error) {
	if q.root == nil {
		q.root = q.newNode(false)
	}
	defer func() { // guard.Call would add a tenth to a submit
		if leaf == nil {
			err = guard.Failure(recover())
		}
	}()
	n := q.root
	for n.inner { // a task that is more urgent than all goes under the first child too
		n = n.children[n.from+q.search(task, n.tasks[n.from+1:n.end])]
	}
	i = n.from + q.search(task, n.tasks[n.from:n.end])
	return n, i, nil
}

// Push adds an entry behind all that are as urgent.
func (q *Queue[T]) Push(e *queue.Entry[T]) error {
	n, i, err := q.find(e.Task)
	if err == nil {
		q.add(n, i, e)
	}
	return err
}

func (q *Queue[T]) add(n *node[T], i int, e *queue.Entry[T]) {
	q.size++
	q.insert(n, i, e.Task, link[T]{extra: extra{e.Job, e.At}})
}

// Peek returns the most urgent entry of a queue that is not empty.
func (q *Queue[T]) Peek() queue.Entry[T] {
	n := q.root.firstLeaf()
	return n.entry(n.from)
}

// Pop removes the most urgent entry.
func (q *Queue[T]) Pop(into *queue.Entry[T]) bool {
	if q.size == 0 {
		return false
	}
	n := q.root.firstLeaf()
	q.take(n, n.from, into)
	return true
}

func (q *Queue[T]) take(n *node[T], i int, into *queue.Entry[T]) {
	*into = n.entry(i)
	if into.Job.Tracked() {
		into.Job.Node = nil
	}
	q.size--
	q.remove(n, i)
}

// Unlink removes a job's entry.
func (q *Queue[T]) Unlink(job *queue.Job, into *queue.Entry[T]) bool {
	n := layout.Node[node[T]](job)
	if n == nil {
		return false
	}
	i := n.from
	for n.extras[i].job != job {
		i++
	}
	q.take(n, i, into)
	q.merge(n)
	return true
}

// Displace drops the entry that would run last, unless all are more urgent than the newcomer.
func (q *Queue[T]) Displace(newcomer queue.Entry[T], victim *queue.Entry[T]) (found bool, err error) {
	if q.size == 0 {
		return false, nil
	}
	n, i, err := q.find(newcomer.Task)
	last := q.root.lastLeaf()
	switch {
	case err != nil:
		return false, err
	case n != last || i < last.end:
		q.add(n, i, &newcomer)
		last = q.root.lastLeaf()
		q.take(last, last.end-1, victim)
		return true, nil
	}
	// The newcomer would run last. It stays only if it ties with the task before it.
	guard.Call(func() {
		found = q.search(last.tasks[last.end-1], []T{newcomer.Task}) == 1
	}, func(failure error) { err = failure })
	if found {
		q.take(last, last.end-1, victim)
		last = q.root.lastLeaf()
		q.add(last, last.end, &newcomer)
	}
	return found, err
}

// Walk visits the entries a leaf at a time.
func (q *Queue[T]) Walk(visit func(*queue.Entry[T]), pause func()) {
	if q.size == 0 {
		return
	}
	defer func() { q.walkNext = nil }()
	var e queue.Entry[T]
	for n := q.root.firstLeaf(); n != nil; n = q.walkNext {
		q.walkNext = n.nextLeaf()
		for i := n.from; i < n.end; i++ {
			e = n.entry(i)
			visit(&e)
			n.setLink(i, link[T]{extra: extra{e.Job, e.At}})
		}
		pause()
	}
}
