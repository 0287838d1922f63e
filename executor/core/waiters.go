package core

import "github.com/poolgen/poolgen/internal/rt"

// waiter is a goroutine that can sleep in a list: an idle worker or a blocked submitter.
type waiter struct {
	next, prev *waiter
	parker     rt.Parker
	listed     bool
	role       role    // of a worker
	idleSince  Instant // of a worker, if the pool has any that can expire
	admit      func()  // of a submitter: queues its entry, under the lock
}

// waitList is an intrusive list, oldest first.
type waitList struct{ first, last *waiter }

func (l *waitList) empty() bool { return l.first == nil }

// insert puts w between two neighbours, either of which may be nil.
func (l *waitList) insert(prev, w, next *waiter) {
	w.listed = true
	l.join(prev, w)
	l.join(w, next)
}

func (l *waitList) pushBack(w *waiter)  { l.insert(l.last, w, nil) }
func (l *waitList) pushFront(w *waiter) { l.insert(nil, w, l.first) }

func (l *waitList) remove(w *waiter) *waiter {
	l.join(w.prev, w.next)
	w.prev, w.next, w.listed = nil, nil, false
	return w
}

func (l *waitList) join(a, b *waiter) {
	if a == nil {
		l.first = b
	} else {
		a.next = b
	}
	if b == nil {
		l.last = a
	} else {
		b.prev = a
	}
}
