package variants

// large is a task that is big enough for a queue's smallest size to matter.
type large struct {
	gate <-chan struct{}
	_    [1 << 20]byte
}

func runLarge(task large) { <-task.gate }

func largeTie(_, _ large) int { return 0 }
