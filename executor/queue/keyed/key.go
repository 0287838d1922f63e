package keyed

import (
	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/bucket"
	"github.com/poolgen/poolgen/internal/list"
	"github.com/poolgen/poolgen/internal/sizes"
)

// key is the state of one live key: one that has a task, a waiting submitter, or tokens to regain.
type key[T any, K comparable] struct {
	id          hashed[K]
	nextInChain *key[T, K]

	tasks   list.List[node[T, K]] // queued, in order of arrival
	running int
	ready   int                  // how many of its tasks count as ready
	link    list.Link[key[T, K]] // in the queue's turns if any task is ready, or among the resting keys

	heapIndex int           // plus one, so that 0 means that it is not in the heap
	due       queue.Instant // when to look at it again, if it is
	isResting bool

	called  int                     // submitters that have been told to ask again, and have a place kept
	blocked list.List[ticket[T, K]] // those that wait for that

	bucket bucket.Bucket
}

// startable returns how many of a key's tasks are ready or, if none is, when time alone will change that.
func (q *Queue[T, K]) startable(k *key[T, K]) (ready int, due queue.Instant) {
	first := k.tasks.First()
	if first == nil || k.running >= q.flow.PerKey {
		return 0, queue.Never
	}
	ready, now := min(k.tasks.Len(), q.flow.PerKey-k.running), q.clock.Last()
	if q.limit.Binds() {
		ready = min(ready, k.bucket.Tokens(q.limit, now))
	}
	isRetry := first.entry.Retries > 0
	tokenAt := now
	if ready == 0 {
		tokenAt = max(k.bucket.When(q.limit, 1), now+1)
	}
	switch {
	case isRetry && first.entry.At > tokenAt:
		return 0, first.entry.At
	case ready == 0:
		k.bucket.Awaited = true
		return 0, tokenAt
	case isRetry:
		// The next may be a retry that is not due. Among batches a retry is a whole one, and waits for no company.
		return max(q.flow.BatchSize, 1), queue.Never
	case q.flow.BatchSize > 0:
		return min(k.tasks.Len(), q.flow.BatchSize), queue.Never
	default:
		return ready, queue.Never
	}
}

// update must follow every change to a key. It may forget the key.
func (q *Queue[T, K]) update(k *key[T, K]) {
	ready, due := q.startable(k)
	q.setReady(k, ready)
	if due != queue.Never || k.heapIndex != 0 {
		q.timed.set(k, due)
	}
	if k.blocked.Len() > 0 {
		q.callBlocked(k)
	}
	if k.tasks.Len() == 0 {
		k.bucket.Awaited = false
		if k.running+k.called == 0 {
			q.restOrForget(k)
		}
	}
}

func (q *Queue[T, K]) setReady(k *key[T, K], ready int) {
	switch {
	case k.ready > 0 && ready == 0:
		q.turns.Remove(&k.link)
	case k.ready > 0 || ready == 0:
	case q.flow.BatchSize > 0 && k.tasks.First().entry.Retries > 0: // or it would start the batch ahead of it too early
		q.turns.PushFront(k, &k.link)
	default:
		q.turns.PushBack(k, &k.link)
	}
	q.ready += ready - k.ready
	k.ready = ready
}

// catchUp must come before any step that can give a key a turn. While no task could start, the pool sets
// no alarm for a key's time, and a key whose time has come must not end up behind one that was ready later.
func (q *Queue[T, K]) catchUp() {
	if len(q.timed) > 0 || q.limit.Binds() {
		q.clock.Refresh()
		q.updateDue()
	}
}

// updateDue looks at the keys whose time had come by the last reading of the clock, but not at so many as to keep the lock long.
func (q *Queue[T, K]) updateDue() {
	for n := 0; n < sizes.BulkStep && q.timed.next() <= q.clock.Last(); n++ {
		q.update(q.timed[0])
	}
}
