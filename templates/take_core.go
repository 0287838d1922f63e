//go:build (scheduled || key || rate || retry) && !batch

package templates

// getTask declines, because this queue must hear of each task's end. The core tells it, and takes the next task.
func (*Pool) getTask(*worker, *taker) bool { return false }
