//go:build !single && !priority && !scheduled

package templates

import "github.com/poolgen/poolgen/executor/core"

const singleConsumer = false

// getTask takes a busy worker's next task from a ring that others take from too.
// It looks at the slot and not at the tail, whose cache line the submitters own.
// It reads no clock: the pool's one alarm expires idle workers, the coldest first.
func (p *Pool) getTask(w *worker) bool {
	q := &p.queue
	for lingered := false; ; {
		head := q.ends.Head()
		r := q.ring.Load()
		i := r.index(head)
		switch {
		case head.Gated():
			return false
		case r.slots[i].tag.Load() == head.Tag() && q.ends.Advance(head):
			r.empty(i, &w.Entry)
			w.Flush()
			if i%core.Stride == 0 {
				r.fetchFilled(head)
			}
			return true
		case q.ends.Head() != head:
			w.Backoff(head)
		case lingered || !w.Linger():
			return false
		default:
			lingered = true
		}
	}
}
