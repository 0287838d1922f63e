//go:build priority && !scheduled && !key && !rate && !retry && !batch

package templates

// getTask takes a busy worker's next task, under the lock.
func (p *Pool) getTask(w *worker, _ *taker) bool {
	found := w.LockToTake() && p.queue.Pop(&w.Entry)
	w.Unlock()
	return found
}
