//go:build priority && !scheduled && !key && !rate && !retry && !batch

package templates

// taskGetter returns getTask, which takes a busy worker's next task under the lock.
func (p *Pool) taskGetter(w *worker, _ *taker) func() bool {
	return func() bool {
		found := w.LockToTake() && p.queue.Pop(&w.Entry)
		w.Unlock()
		return found
	}
}
