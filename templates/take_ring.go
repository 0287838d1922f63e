//go:build !priority && !scheduled && !key && !rate && !retry && !batch

package templates

import "github.com/poolgen/poolgen/executor/queue/ring"

type taker = ring.Taker[Task]

// getTask takes a busy worker's next task without the lock, if there is one at hand. It looks
// at the slot and not at the tail, whose cache line the submitters own. It reads no clock:
// the pool's one alarm expires idle workers.
func (p *Pool) getTask(w *worker, t *taker) bool {
	for {
		head := p.queue.Head()
		segment := p.queue.First()
		holds := segment.Holds(head)
		switch {
		case head.Closed():
			return false
		case holds && p.queue.Advance(head):
			hasExtras := segment.Empty(head, &w.Entry)
			if hasExtras {
				segment.EmptyExtras(head, &w.Entry)
			}
			t.Emptied(segment)
			if head.BeginsStride() {
				t.KeepDistance(head, w.Job)
			}
			return true
		case p.queue.Head() == head:
			return false
		default:
			ring.Backoff()
		}
	}
}
