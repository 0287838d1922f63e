//go:build priority || scheduled

package templates

// taker is what getTask keeps between calls.
type taker struct{}

// Leave has nothing to report.
func (*taker) Leave() {}

// offer declines: this queue takes a task only under the pool's lock.
func (*Pool) offer(Task) bool { return false }
