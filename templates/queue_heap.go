//go:build priority && !scheduled

package templates

import (
	"math/bits"
	"slices"

	"github.com/poolgen/poolgen/executor/core"
)

// queue is a min-max heap under the pool's lock: an item on an even level is the
// most urgent of its subtree, and one on an odd level the least. So both the
// next task and the one to discard are near the root.
type queue struct {
	x        *core.Executor[Task, Result]
	items    []item
	arrivals uint64
	careful  bool  // the order function has panicked in this operation
	failure  error // its first panic
}

type item struct {
	entry   entry
	arrival uint64
}

func (q *queue) init(x *core.Executor[Task, Result]) { q.x = x }

func (q *queue) Len() int { return len(q.items) }

func (q *queue) orderOrTie(a, b Task) int {
	defer q.notePanic()
	return order(a, b)
}

func (q *queue) notePanic() {
	if value := recover(); value != nil && q.failure == nil {
		q.failure = core.Recovered(value)
	}
}

// attempt returns the order function's panic during step. Steps compare before they move, so no item is lost.
func (q *queue) attempt(step func()) (err error) {
	defer func() { err, q.failure = q.failure, nil }()
	defer q.notePanic()
	step()
	return nil
}

// insist is attempt for a step that must complete. It repeats the step with
// each panic taken as a tie, and reports the first to OnError.
func (q *queue) insist(task Task, step func()) {
	if err := q.attempt(step); err != nil {
		q.careful = true
		step()
		q.careful, q.failure = false, nil
		q.x.ReportLater(task, err)
	}
}

func onLastLevel(i int) bool { return bits.Len(uint(i+1))%2 == 0 }

// outranks reports whether item i belongs above item j on a level of that sort.
func (q *queue) outranks(i, j int, last bool) bool { return q.best(j, i, i+1, last) == i }

func (q *queue) put(i int, it item) {
	q.items[i] = it
	if it.entry.Job != nil {
		it.entry.Job.State().Place = int32(i + 1)
	}
}

func (q *queue) swap(i, j int) {
	a, b := q.items[i], q.items[j]
	q.put(i, b)
	q.put(j, a)
}

// ancestor returns where item i belongs among its ancestors, and by which of
// them the way leads. It moves nothing.
func (q *queue) ancestor(i int) (via, top int) {
	via, last := i, onLastLevel(i)
	if parent := (i - 1) / 2; i > 0 && q.outranks(i, parent, !last) {
		via, last = parent, !last
	}
	for top = via; top > 2 && q.outranks(i, (top-3)/4, last); {
		top = (top - 3) / 4
	}
	return via, top
}

func (q *queue) rise(i int) {
	via, top := q.ancestor(i)
	if via != i {
		q.swap(i, via)
	}
	for ; via != top; via = (via - 3) / 4 {
		q.swap(via, (via-3)/4)
	}
}

// best returns the item, of first and those from up to end, that belongs highest.
func (q *queue) best(first, from, end int, last bool) int {
	items := q.items
	for i := from; i < end && i < len(items); i++ {
		a, b := &items[i], &items[first]
		var c int
		if q.careful {
			c = q.orderOrTie(a.entry.Task, b.entry.Task)
		} else {
			c = order(a.entry.Task, b.entry.Task)
		}
		if (c < 0 || c == 0 && a.arrival < b.arrival) != last {
			first = i
		}
	}
	return first
}

// descend moves a hole down to a leaf, filling it each time with its best
// descendant. It keeps *hole current, so that it can resume after a panic.
func (q *queue) descend(hole *int) {
	last, n := onLastLevel(*hole), len(q.items)
	for i := *hole; 2*i+1 < n; i = *hole {
		// That is a grandchild, or a child that has none.
		var next int
		switch {
		case 4*i+5 < n:
			next = q.best(4*i+3, 4*i+4, 4*i+7, last)
		case 4*i+3 < n:
			next = q.best(2*i+2, 4*i+3, 4*i+5, last)
		default:
			next = q.best(2*i+1, 2*i+2, 2*i+3, last)
		}
		q.put(i, q.items[next])
		*hole = next
	}
}

// append adds a leaf that has yet to rise.
func (q *queue) append(it item) int {
	i := len(q.items)
	if i == cap(q.items) {
		q.items = slices.Grow(q.items, i+1)
	}
	q.items = q.items[:i+1]
	q.put(i, it)
	return i
}

func (q *queue) Push(e entry) error {
	q.arrivals++
	i := q.append(item{e, q.arrivals})
	err := q.attempt(func() { q.rise(i) })
	if err != nil {
		q.removeAt(i) // the last leaf, which takes no comparison
	}
	return err
}

// add is Push for an item that is already accepted.
func (q *queue) add(it item) {
	i := q.append(it)
	q.insist(it.entry.Task, func() { q.rise(i) })
}

func (q *queue) removeAt(hole int) entry {
	n := len(q.items) - 1
	e, filler := q.items[hole].entry, q.items[n]
	q.items[n] = item{}
	if q.items = q.items[:n]; n < cap(q.items)/4 && cap(q.items) > 256 {
		q.items = append(make([]item, 0, 2*n), q.items...)
	}
	if hole < n {
		q.insist(e.Task, func() {
			q.descend(&hole)
			q.put(hole, filler)
			q.rise(hole)
		})
	}
	if e.Job != nil {
		e.Job.State().Place = 0
	}
	return e
}

func (q *queue) Pop() (entry, bool) {
	if len(q.items) == 0 {
		return entry{}, false
	}
	return q.removeAt(0), true
}

func (q *queue) Unlink(j *job) bool {
	place := int(j.State().Place)
	if place != 0 {
		q.removeAt(place - 1)
	}
	return place != 0
}

func (q *queue) Displace(e entry) (victim entry, found bool, err error) {
	if len(q.items) == 0 {
		return victim, false, nil
	}
	least := 0
	err = q.attempt(func() {
		least = q.best(0, 1, 3, true)
		found = order(e.Task, q.items[least].entry.Task) <= 0
	})
	if !found {
		return victim, false, err
	}
	victim = q.removeAt(least)
	q.arrivals++
	q.add(item{e, q.arrivals})
	return victim, true, nil
}

func (q *queue) Extract(match func(entry) bool) (matched []entry) {
	var taken, kept []item
	for _, it := range q.items {
		if match(it.entry) {
			taken = append(taken, it)
		} else {
			kept = append(kept, it)
		}
	}
	if taken == nil {
		return nil
	}
	q.items = nil
	for _, it := range taken { // the heap itself sorts them
		q.add(it)
	}
	for len(q.items) > 0 {
		matched = append(matched, q.removeAt(0))
	}
	for _, it := range kept {
		q.add(it)
	}
	return matched
}
