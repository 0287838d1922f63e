package executor

import "time"

// RunningTask is a task whose handler has not returned.
type RunningTask[T any] struct {
	Task  T
	Since time.Time // when this attempt started
}

// KeyLoad is how many tasks one key of a pool has.
type KeyLoad[K comparable] struct {
	Key     K
	Queued  int
	Running int
}
