package queue

// Placer is a base queue in which a newcomer need not wait for every other task. A pool
// that sheds asks it where one would stand. In any other queue, the whole backlog is ahead.
type Placer[T any] interface {
	// Ahead is called under the pool's lock with no lease out for submits, and may call user code if Push
	// does. If that panics it finds nothing ahead, which leaves Push to meet the panic and report it.
	Ahead(newcomer Entry[T]) Ahead
}

// Ahead is what stands before a task that has not been pushed.
type Ahead struct {
	// Least is how many of the queued tasks would certainly start first, and Likely how many may.
	Least, Likely int

	// OfKey is how many of them have the newcomer's key.
	OfKey int

	// Since is the earliest At among the tasks just ahead, or 0. It shows how long
	// such tasks do wait, which counts cannot, since later arrivals overtake them.
	Since Instant
}
