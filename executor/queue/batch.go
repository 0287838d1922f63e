package queue

// BatchSource is a base queue that can fill batches. Its methods are called under the pool's lock, with no lease out.
type BatchSource[T any] interface {
	// PopMore follows a Pop that gave no retry, and moves up to n more entries to a batch.
	PopMore(into *Batch[T], n int)

	// Takeable returns how many of the ready tasks are sure to leave if batches are taken one after another.
	Takeable() int

	// OldestReady returns the least At of the ready tasks, or 0 if the oldest has none. It may look at each.
	OldestReady() Instant
}

// Batcher is the layer that makes batches.
type Batcher[T any] interface {
	// PopRest follows a Pop that gave no retry, and moves the rest of that entry's batch.
	PopRest(into *Batch[T])
}

// Batch is a run of entries. It keeps their tasks side by side, and the rest only if some entry needs that.
type Batch[T any] struct {
	Tasks []T

	// KeepsTimes says that an entry's At is wanted.
	KeepsTimes bool

	rest []Entry[struct{}] // beside the first of the tasks, up to the last that is not plain
}

// Add appends an entry. One that is nothing but a task may be appended to Tasks instead.
func (b *Batch[T]) Add(e *Entry[T]) {
	if e.Job != nil || e.Ticket != (Ticket{}) || e.Retries > 0 || e.At != 0 && b.KeepsTimes {
		b.rest = append(b.rest, make([]Entry[struct{}], len(b.Tasks)-len(b.rest))...)
		b.rest = append(b.rest, Entry[struct{}]{Job: e.Job, At: e.At, Retries: e.Retries, Ticket: e.Ticket})
	}
	b.Tasks = append(b.Tasks, e.Task)
}

// IsPlain reports whether the entries are nothing but their tasks.
func (b *Batch[T]) IsPlain() bool { return len(b.rest) == 0 }

// Entry returns one of the entries.
func (b *Batch[T]) Entry(i int) Entry[T] {
	if i >= len(b.rest) {
		return Entry[T]{Task: b.Tasks[i]}
	}
	e := &b.rest[i]
	return Entry[T]{Task: b.Tasks[i], Job: e.Job, At: e.At, Retries: e.Retries, Ticket: e.Ticket}
}

// Reset empties the batch, and keeps its memory.
func (b *Batch[T]) Reset() {
	clear(b.Tasks)
	clear(b.rest)
	b.Tasks, b.rest = b.Tasks[:0], b.rest[:0]
}
