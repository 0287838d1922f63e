//go:build !priority && !scheduled && !key && !rate && !retry && !batch

package templates

import "github.com/poolgen/poolgen/executor/queue/ring"

type taker = ring.Taker[Task]

// taskGetter returns getTask, which takes a busy worker's next task without the lock, if there is one
// at hand. It looks at the slot and not at the tail, whose cache line the submitters own. It reads no
// clock: the pool's one alarm expires idle workers.
func (p *Pool) taskGetter(w *worker, t *taker) func() bool {
	return func() bool {
		for {
			head := p.queue.Head()
			segment := p.queue.First()
			slot := segment.Filled(head)
			switch {
			case head.Closed():
				return false
			case slot == nil:
				if p.queue.Head() == head {
					return false
				}
			case p.queue.Advance(head):
				hasExtras := slot.Empty(&w.Entry)
				if hasExtras {
					segment.EmptyExtras(head, &w.Entry)
				}
				t.Emptied(segment)
				if head.BeginsStride() {
					t.KeepDistance(head, w.Job)
				}
				return true
			case p.queue.Backoff(head):
				w.Outpaced = true
				return false
			}
		}
	}
}
