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

// before reports whether a runs before b.
func (q *queue) before(a, b *item) bool {
	var c int
	if q.careful {
		c = q.orderOrTie(a.entry.Task, b.entry.Task)
	} else {
		c = order(a.entry.Task, b.entry.Task)
	}
	return c < 0 || c == 0 && a.arrival < b.arrival
}

func (q *queue) orderOrTie(a, b Task) int {
	defer q.notePanic()
	return order(a, b)
}

func (q *queue) notePanic() {
	if value := recover(); value != nil && q.failure == nil {
		q.failure = core.Recovered(value)
	}
}

// attempt returns the order function's panic during step. Steps only swap, so it loses no item.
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
func (q *queue) outranks(i, j int, last bool) bool {
	if last {
		i, j = j, i
	}
	return q.before(&q.items[i], &q.items[j])
}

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

// sink moves the item at *at down, keeping *at current so that it can resume after a panic.
func (q *queue) sink(at *int) {
	last, n := onLastLevel(*at), len(q.items)
	for i := *at; 2*i+1 < n; i = *at {
		// The best descendant is a grandchild, or a child that has none.
		best, end := 4*i+3, 4*i+7
		if 4*i+5 >= n {
			best = 2*i + 1
			if best+1 < n && q.outranks(best+1, best, last) {
				best++
			}
		}
		for g := 4*i + 3; g < end && g < n; g++ {
			if g != best && q.outranks(g, best, last) {
				best = g
			}
		}
		if !q.outranks(best, i, last) {
			return
		}
		parent := (best - 1) / 2
		misplaced := parent != i && q.outranks(parent, i, last)
		q.swap(i, best)
		if parent == i {
			return
		}
		if *at = best; misplaced {
			q.swap(best, parent)
		}
	}
}

func (q *queue) Push(e entry) error {
	q.arrivals++
	i := len(q.items)
	q.items = append(q.items, item{})
	q.put(i, item{e, q.arrivals})
	err := q.attempt(func() { q.rise(i) })
	if err != nil {
		q.removeAt(i)
	}
	return err
}

func (q *queue) removeAt(i int) entry {
	e, n := q.items[i].entry, len(q.items)-1
	q.put(i, q.items[n])
	q.items[n] = item{}
	if q.items = q.items[:n]; n < cap(q.items)/4 && cap(q.items) > 256 {
		q.items = append(make([]item, 0, 2*n), q.items...)
	}
	if e.Job != nil {
		e.Job.State().Place = 0
	}
	if i < n {
		risen := i == 0
		q.insist(q.items[i].entry.Task, func() {
			if !risen {
				q.rise(i)
				risen = true
			}
			q.sink(&i)
		})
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
		for i := 1; i <= 2 && i < len(q.items); i++ {
			if q.outranks(i, least, true) {
				least = i
			}
		}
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

// add is Push for an item that is already accepted.
func (q *queue) add(it item) {
	i := len(q.items)
	q.items = append(q.items, it)
	q.put(i, it)
	q.insist(it.entry.Task, func() { q.rise(i) })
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
	q.insist(taken[0].entry.Task, func() {
		slices.SortFunc(taken, func(a, b item) int {
			if q.before(&a, &b) {
				return -1
			}
			return 1
		})
	})
	q.insist(taken[0].entry.Task, func() {
		q.items = q.items[:0]
		for i, it := range kept {
			q.items = append(q.items, it)
			q.put(i, it)
			q.rise(i)
		}
	})
	for _, it := range taken {
		if matched = append(matched, it.entry); it.entry.Job != nil {
			it.entry.Job.State().Place = 0
		}
	}
	return matched
}
