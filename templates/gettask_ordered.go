//go:build priority || scheduled

package templates

// getTask takes a busy worker's next task from a queue that the pool's lock guards.
func (p *Pool) getTask(w *worker) (found bool) {
	if w.Lock() {
		var e entry
		if e, found = p.queue.Pop(); found {
			w.Entry = e
		}
	}
	w.Unlock(found)
	return found
}

// Offer declines: every submit takes the lock.
func (*queue) Offer(Task, *job) bool { return false }
