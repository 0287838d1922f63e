//go:build (scheduled || key || rate || retry) && !batch

package templates

// taskGetter returns a getTask that declines, because this queue must hear of each task's end. The core tells it, and takes the next task.
func (*Pool) taskGetter(*worker, *taker) func() bool {
	return func() bool { return false }
}
