// Package keyed is the queue of a pool with a key. It is for generated code.
//
// Each live key has its own list of tasks, and the keys that have a task ready take turns. No
// key belongs to a worker, so a slow key holds up nothing but its own tasks. A key that waits
// for a token or a retry is in a heap.
package keyed

import (
	"hash/maphash"
	"sync"

	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/bucket"
	"github.com/poolgen/poolgen/internal/layout"
	"github.com/poolgen/poolgen/internal/list"
	"github.com/poolgen/poolgen/internal/sizes"
)

// Queue is a queue with keys of type K. It implements [queue.Queue], [queue.Gate],
// [queue.Ticketer], [queue.Leaser] and [queue.BatchSource].
type Queue[T any, K comparable] struct {
	keyOf   func(T) K
	seed    maphash.Seed
	clock   *queue.Clock
	tickets sync.Pool
	intake  intake[T, K]

	// The rest is the lock's.
	flow    queue.Flow
	limit   bucket.Limit // of each key
	stopped bool

	keys    table[T, K]
	turns   list.List[key[T, K]] // the keys that have a task ready
	timed   keyHeap[T, K]
	resting list.List[key[T, K]] // the keys that are kept only for their spent tokens, the longest idle first
	ready   int
	retries int // the queued tasks that have run before

	all      list.List[node[T, K]] // every queued task, each key's in order
	arrivals uint64
	walkNext *node[T, K] // the node that a Walk will visit after its pause

	lastStarted *key[T, K]  // for PopMore
	lastPutBack *node[T, K] // while it is queued

	spareKeys  spares[key[T, K]]
	spareNodes spares[node[T, K]]
}

// node is a task that is queued or running.
type node[T any, K comparable] struct {
	entry   queue.Entry[T] // empty while it runs; the At of a retry is when that is due
	key     *key[T, K]
	arrival uint64 // the node's number in the order of arrival
	serial  uint64 // the task's, which is later if it has replaced another
	inKey   list.Link[node[T, K]]
	inAll   list.Link[node[T, K]]
}

// Init prepares an empty queue.
func (q *Queue[T, K]) Init(keyOf func(T) K, clock *queue.Clock) {
	q.keyOf, q.clock, q.seed = keyOf, clock, maphash.MakeSeed()
	q.keys.init()
	q.intake.ring.Init()
}

// Traits says that a task with a key of its own takes some sixteen times the memory of a slot in a ring.
func (q *Queue[T, K]) Traits() queue.Traits {
	return queue.Traits{LongBacklog: max(sizes.LongBacklog/16, 1)}
}

// Configure applies the settings. If those for keys have changed, it looks at every live key.
func (q *Queue[T, K]) Configure(flow queue.Flow) {
	q.catchUp()
	old, oldLimit := q.flow, q.limit
	q.flow, q.limit = flow, bucket.NewLimit(flow.PerKeyRate, flow.PerKeyBurst)
	if old.PerKey == flow.PerKey && old.PerKeyQueue == flow.PerKeyQueue && old.Coalesce == flow.Coalesce &&
		old.BatchSize == flow.BatchSize && oldLimit == q.limit {
		return
	}
	now := q.clock.Refresh()
	q.keys.each(func(k *key[T, K]) {
		k.bucket.Change(oldLimit, q.limit, now)
		q.callBlocked(k)
	}, func(int) {})
	for n := q.all.First(); n != nil; n = n.inAll.Next() { // in this order, the oldest task gets the first new turn
		if n == n.key.tasks.First() {
			q.update(n.key)
		}
	}
	q.Tend()
}

// Backlog counts as ready the tasks that their keys allow to start.
func (q *Queue[T, K]) Backlog() queue.Backlog {
	q.collect()
	if len(q.timed) > 0 {
		q.updateDue()
	}
	return queue.Backlog{Len: q.all.Len(), Ready: q.ready, Next: q.timed.next()}
}

// Push adds an entry behind the others of its key.
func (q *Queue[T, K]) Push(e *queue.Entry[T]) error {
	q.add(q.useTicket(e.Ticket), e.Task, e.Job, e.At)
	return nil
}

func (q *Queue[T, K]) newNode(k *key[T, K]) *node[T, K] {
	n := q.spareNodes.take()
	q.arrivals++
	n.key, n.arrival, n.serial = k, q.arrivals, q.arrivals
	return n
}

func (q *Queue[T, K]) freeNode(n *node[T, K]) {
	n.key = nil
	q.spareNodes.put(n, q.all.Len())
}

func (q *Queue[T, K]) add(k *key[T, K], task T, job *queue.Job, at queue.Instant) {
	n := q.newNode(k)
	n.entry.Task, n.entry.Job, n.entry.At = task, job, at
	n.noteInJob()
	k.tasks.PushBack(n, &n.inKey)
	q.all.PushBack(n, &n.inAll)
	if k.running < q.flow.PerKey && k.tasks.Len() <= max(q.flow.PerKey, q.flow.BatchSize) { // otherwise it cannot be ready
		q.update(k)
	}
}

func (n *node[T, K]) noteInJob() {
	if n.entry.Job.Tracked() {
		layout.SetNode(n.entry.Job, n)
	}
}

func (n *node[T, K]) moveOut(into *queue.Entry[T]) {
	*into, n.entry = n.entry, queue.Entry[T]{}
	if into.Job.Tracked() {
		into.Job.Node = nil
	}
}

// take moves a node's entry out of the queue.
func (q *Queue[T, K]) take(n *node[T, K], into *queue.Entry[T]) {
	if q.walkNext == n {
		q.walkNext = n.inAll.Next()
	}
	if q.lastPutBack == n {
		q.lastPutBack = nil
	}
	n.key.tasks.Remove(&n.inKey)
	q.all.Remove(&n.inAll)
	if n.entry.Retries > 0 {
		q.retries--
	}
	n.moveOut(into)
}

// drop is take for a task that will not run.
func (q *Queue[T, K]) drop(n *node[T, K], into *queue.Entry[T]) {
	k := n.key
	q.take(n, into)
	q.freeNode(n)
	q.update(k)
}

// Pop removes the first task of the key whose turn it is.
func (q *Queue[T, K]) Pop(into *queue.Entry[T]) bool {
	if q.stopped && q.all.Len() > 0 {
		q.drop(q.all.First(), into)
		return true
	}
	q.catchUp()
	if q.turns.Len() == 0 || q.flow.PerKey > 1 { // otherwise no key can get a turn ahead of what has come since
		q.collect()
	}
	k := q.turns.First()
	if k == nil {
		return false
	}
	if q.limit.Binds() {
		k.bucket.Spend(q.limit, q.clock)
	}
	q.startFirst(k, into)
	return true
}

// startFirst takes a key's first task for a worker, and puts the key last in turn.
func (q *Queue[T, K]) startFirst(k *key[T, K], into *queue.Entry[T]) {
	n := k.tasks.First()
	q.take(n, into)
	into.Ticket, q.lastStarted = layout.NewTicket(n), k
	k.running++
	if k.ready > 0 {
		q.turns.Remove(&k.link)
		q.ready, k.ready = q.ready-k.ready, 0
	}
	if k.running < q.flow.PerKey || k.blocked.Len() > 0 || k.bucket.Awaited { // otherwise nothing can change until a task ends
		q.update(k)
	}
}

// Ended frees a task's key or, if the task is to be tried again, gives it back its place among that key's tasks.
// If tasks coalesce, one that is waiting takes the place of the retry.
func (q *Queue[T, K]) Ended(e *queue.Entry[T], _ *queue.Outcome) (again bool) {
	q.catchUp()
	q.collect() // so that the keys of earlier submits get their turns first
	n := layout.FromTicket[node[T, K]](e.Ticket)
	k := n.key
	k.running--
	isSuperseded := q.flow.Coalesce && k.tasks.Len() > 0 && k.tasks.Last().serial > n.serial
	again = !isSuperseded && e.Requeue()
	if again {
		q.putBack(n, e)
	} else {
		q.freeNode(n)
	}
	q.update(k)
	return again
}

func (q *Queue[T, K]) putBack(n *node[T, K], e *queue.Entry[T]) {
	n.entry = queue.Entry[T]{Task: e.Task, Job: e.Job, At: e.At, Retries: e.Retries}
	n.noteInJob()
	k := n.key
	later, last := k.tasks.First(), q.lastPutBack
	if last != nil && last.key == k && last.serial < n.serial { // a batch comes back in order
		later = last
	}
	for later != nil && later.serial < n.serial {
		later = later.inKey.Next()
	}
	if later == nil {
		k.tasks.PushBack(n, &n.inKey)
		q.all.PushBack(n, &n.inAll)
	} else {
		k.tasks.InsertBefore(n, &n.inKey, &later.inKey)
		q.all.InsertBefore(n, &n.inAll, &later.inAll)
	}
	q.lastPutBack = n
	q.retries++
}

// Unlink removes a job's entry.
func (q *Queue[T, K]) Unlink(job *queue.Job, into *queue.Entry[T]) bool {
	q.collectClaimed()
	n := layout.Node[node[T, K]](job)
	if n != nil {
		q.catchUp()
		q.drop(n, into)
	}
	return n != nil
}

// Displace has a task replace the waiting one of its key, if tasks coalesce. Otherwise it drops
// the oldest task of a key that is over its limit, or else the oldest of all.
func (q *Queue[T, K]) Displace(newcomer queue.Entry[T], victim *queue.Entry[T]) (bool, error) {
	t := layout.FromTicket[ticket[T, K]](newcomer.Ticket)
	oldest := q.all.First()
	switch t.fit {
	case queue.Replaces:
		q.replaceLast(q.useTicket(newcomer.Ticket), &newcomer, victim)
		return true, nil
	case queue.OverLimit:
		oldest = t.key.tasks.First()
	case queue.Ready, queue.Delayed:
	}
	if oldest == nil {
		return false, nil
	}
	err := q.Push(&newcomer) // first, since the drop may forget the key
	q.drop(oldest, victim)
	return true, err
}

func (q *Queue[T, K]) replaceLast(k *key[T, K], newcomer, victim *queue.Entry[T]) {
	n := k.tasks.Last()
	q.arrivals++
	n.serial = q.arrivals
	n.moveOut(victim)
	if victim.Retries > 0 {
		q.retries--
	}
	n.entry = queue.Entry[T]{Task: newcomer.Task, Job: newcomer.Job, At: newcomer.At}
	if victim.Retries == 0 && victim.At != 0 { // or a key that is often updated would never have waited long enough for a batch
		n.entry.At = victim.At
	}
	n.noteInJob()
	q.update(k)
}

// Walk visits the entries in about their order of arrival, and each key's in exactly that.
func (q *Queue[T, K]) Walk(visit func(*queue.Entry[T]), pause func()) {
	defer func() { q.walkNext = nil }()
	last := q.arrivals
	for n := q.all.First(); n != nil; n = q.walkNext {
		q.walkNext = n.inAll.Next()
		if n.arrival > last && n.entry.Retries == 0 { // or submitters could keep it going for ever
			return
		}
		visit(&n.entry)
		n.noteInJob()
		pause()
	}
}

// Close makes every task ready once the pool has stopped, so that it can be handed back.
func (q *Queue[T, K]) Close(terms queue.Closing) (func(*queue.Entry[T]) bool, bool) {
	q.collectClaimed()
	q.stopped = terms.Now
	return nil, false
}
