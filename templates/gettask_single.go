//go:build single && !priority && !scheduled

package templates

import "github.com/poolgen/poolgen/executor/core"

const singleConsumer = true

// getTask takes the only worker's next task. With no rival it never retries, and
// it does not give slots back: taking one proves that it has left the one before.
func (p *Pool) getTask(w *worker) bool {
	q := &p.queue
	head := q.ends.Head()
	r := q.ring.Load()
	i := r.index(head)
	tag := &r.slots[i].tag
	if head.Gated() || tag.Load() != head.Tag() && (!w.Linger() || tag.Load() != head.Tag()) || !q.ends.Advance(head) {
		return false
	}
	r.empty(i, &w.Entry)
	w.Flush()
	if i%core.Stride == 0 {
		r.fetchFilled(head)
	}
	return true
}
