//go:build priority && !scheduled

package templates

import "github.com/poolgen/poolgen/executor/queue/ordered"

type queue = ordered.Queue[Task]

// initQueue gives the queue its search, which returns how many of the sorted tasks are at least as urgent as one.
// That goes in strides and then in steps: a binary search compares less, but its branches cannot be guessed.
// If initQueue were inlined, the compiler would not inline order into its copy of the search.
//
//go:noinline
func (p *Pool) initQueue() {
	p.queue.Init(func(task Task, sorted []Task) int {
		const stride = 8 // about the square root of a node's size
		for len(sorted) > stride && p.order(task, sorted[len(sorted)-stride]) < 0 {
			sorted = sorted[:len(sorted)-stride]
		}
		for len(sorted) > 0 && p.order(task, sorted[len(sorted)-1]) < 0 {
			sorted = sorted[:len(sorted)-1]
		}
		return len(sorted)
	})
}
