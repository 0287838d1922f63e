// Package list is a doubly linked list whose elements carry their own links, so that joining one allocates nothing.
package list

// Link is an element's place in one list.
type Link[E any] struct {
	element    *E
	next, prev *Link[E]
}

// List is empty to begin with.
type List[E any] struct {
	head, tail *Link[E]
	len        int
}

// get returns the element at a link, or nil past either end.
func (l *Link[E]) get() *E {
	if l == nil {
		return nil
	}
	return l.element
}

// Next returns the element after this one, or nil.
func (l *Link[E]) Next() *E { return l.next.get() }

// Prev returns the element before this one, or nil.
func (l *Link[E]) Prev() *E { return l.prev.get() }

// Len counts the elements.
func (l *List[E]) Len() int { return l.len }

// First returns the first element, or nil.
func (l *List[E]) First() *E { return l.head.get() }

// Last returns the last element, or nil.
func (l *List[E]) Last() *E { return l.tail.get() }

// PushBack adds an element, whose own link is given, at the end.
func (l *List[E]) PushBack(e *E, own *Link[E]) {
	own.element = e
	l.join(l.tail, own)
	l.tail = own
	l.len++
}

// PushFront adds it at the front.
func (l *List[E]) PushFront(e *E, own *Link[E]) { l.insert(nil, e, own, l.head) }

// InsertBefore adds it in front of the element whose link is next.
func (l *List[E]) InsertBefore(e *E, own, next *Link[E]) { l.insert(next.prev, e, own, next) }

// InsertAfter adds it behind the element whose link is prev.
func (l *List[E]) InsertAfter(e *E, own, prev *Link[E]) { l.insert(prev, e, own, prev.next) }

func (l *List[E]) insert(prev *Link[E], e *E, own, next *Link[E]) {
	own.element = e
	l.join(prev, own)
	l.join(own, next)
	l.len++
}

// Remove takes out the element with this link.
func (l *List[E]) Remove(own *Link[E]) {
	l.join(own.prev, own.next)
	own.prev, own.next = nil, nil
	l.len--
}

// join makes two links neighbours. Either may be nil, for an end of the list.
func (l *List[E]) join(a, b *Link[E]) {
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
