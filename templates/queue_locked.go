//go:build priority || scheduled

package templates

// offer declines: this queue takes a task only under the pool's lock.
func (*Pool) offer(Task) bool { return false }
