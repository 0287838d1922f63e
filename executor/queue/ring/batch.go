package ring

import "github.com/poolgen/poolgen/executor/queue"

// The methods in this file are for a ring whose workers never have a lease, so that only the lock's holder moves the head.

// PopMore implements [queue.BatchSource].
func (q *Queue[T]) PopMore(into *queue.Batch[T], n int) {
	var e queue.Entry[T]
	for n > 0 {
		n -= q.popPlainRun(into, n)
		if n == 0 || !q.Pop(&e) {
			return
		}
		into.Add(&e)
		n--
	}
}

// popPlainRun takes up to n slots that hold nothing but a task, with one move of the head.
func (q *Queue[T]) popPlainRun(into *queue.Batch[T], n int) (taken int) {
	var none T
	head, first := q.Head(), q.First()
	slots, want, tasks := first.slots[head.Index():], uint64(head.position())|filled, into.Tasks
	for n = min(n, len(slots)); taken < n && slots[taken].tag.Load() == want; taken++ {
		tasks = append(tasks, slots[taken].task)
		slots[taken].task = none
		want += uint64(step)
	}
	into.Tasks = tasks
	q.pass(head, first, taken)
	return taken
}

func (q *Queue[T]) pass(head Cursor, first *Segment[T], n int) {
	if n > 0 {
		q.head.Store(uint64(head.plus(n)))
		first.passed += n
	}
}

// PopFilled removes the entries at the head, as far as their submitters have filled them or the segment goes.
// It does not look at the tail, whose cache line the submitters own.
func (q *Queue[T]) PopFilled(into *queue.Entry[T], popped func()) {
	head, first := q.Head(), q.First()
	n := 0
	for ; first.holds(head.plus(n)); n++ {
		first.emptyAll(head.plus(n), into)
		popped()
	}
	q.pass(head, first, n)
}

// HeadIsFilled reports whether PopFilled would find anything.
func (q *Queue[T]) HeadIsFilled() bool { return q.First().holds(q.Head()) }

// AwaitHead reports whether any slot is claimed, and if so waits until PopFilled will find it.
func (q *Queue[T]) AwaitHead() bool {
	_, _, found := q.seekFilled()
	return found
}

// MakeRoom gives a ring that is empty, and has no credits out, a slot for any entry at both its ends.
func (q *Queue[T]) MakeRoom() {
	last := q.Last()
	if int(q.Tail().Index()) == len(last.slots) {
		next := q.extend()
		q.tail.Store(uint64(next.base))
		q.dropFirst(q.Head())
	}
	q.Last().needExtras()
}

// Takeable implements [queue.BatchSource].
func (q *Queue[T]) Takeable() int { return q.len() }

// OldestReady implements [queue.BatchSource].
func (q *Queue[T]) OldestReady() queue.Instant {
	head, first, found := q.seekFilled()
	if !found || first.slots[head.Index()].tag.Load()&hasTime == 0 {
		return 0
	}
	return first.extras.Load().times[head.Index()]
}
