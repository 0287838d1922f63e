//go:build priority && !scheduled

package templates

import "github.com/poolgen/poolgen/executor/queue/ordered"

type queue = ordered.Queue[Task]

func (p *Pool) initQueue() { p.queue.Init(p.search) }

// search returns how many of the sorted tasks are at least as urgent as this one. It goes in
// strides and then in steps: a binary search compares less, but its branches cannot be guessed.
func (p *Pool) search(task Task, sorted []Task) int {
	const stride = 8 // about the square root of a node's size
	i := len(sorted)
	for i > stride && p.order(task, sorted[i-stride]) < 0 {
		i -= stride
	}
	for i > 0 && p.order(task, sorted[i-1]) < 0 {
		i--
	}
	return i
}
