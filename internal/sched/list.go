package sched

// link is an element's place in a list.
type link[E any] struct {
	element    *E
	next, prev *link[E]
}

// list is a doubly linked list whose elements carry their own links, so that joining it allocates nothing.
type list[E any] struct {
	head, tail *link[E]
	len        int
}

// get returns the element at a link, or nil past either end.
func (l *link[E]) get() *E {
	if l == nil {
		return nil
	}
	return l.element
}

func (l *list[E]) first() *E { return l.head.get() }
func (l *list[E]) last() *E  { return l.tail.get() }

func (l *list[E]) pushBack(e *E, own *link[E])  { l.insert(l.tail, e, own, nil) }
func (l *list[E]) pushFront(e *E, own *link[E]) { l.insert(nil, e, own, l.head) }

// insertAfter puts an element after a link, or first if that is nil.
func (l *list[E]) insertAfter(prev *link[E], e *E, own *link[E]) {
	if prev == nil {
		l.pushFront(e, own)
	} else {
		l.insert(prev, e, own, prev.next)
	}
}

func (l *list[E]) insert(prev *link[E], e *E, own, next *link[E]) {
	own.element = e
	l.join(prev, own)
	l.join(own, next)
	l.len++
}

func (l *list[E]) remove(own *link[E]) {
	l.join(own.prev, own.next)
	own.prev, own.next = nil, nil
	l.len--
}

// join makes two links neighbours. Either may be nil, for an end of the list.
func (l *list[E]) join(a, b *link[E]) {
	if a == nil {
		l.head = b
	} else {
		a.next = b
	}
	if b == nil {
		l.tail = a
	} else {
		b.prev = a
	}
}
