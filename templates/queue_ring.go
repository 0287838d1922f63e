//go:build !priority && !scheduled && !key

package templates

import "github.com/poolgen/poolgen/executor/queue/ring"

type queue = ring.Queue[Task]

func (p *Pool) initQueue() { p.queue.Init() }

// offer makes one try at queuing a task without the lock.
func (p *Pool) offer(task Task) bool {
	tail := p.queue.Tail()
	segment := p.queue.Last()
	if !p.queue.Claim(tail, 1) {
		return false
	}
	segment.Fill(tail, task)
	return true
}
