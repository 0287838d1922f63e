package timers

import (
	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/layout"
	"github.com/poolgen/poolgen/internal/sizes"
)

// block is some timers of one bucket of the wheel, in order of arrival. It has their
// due times, so that finding the earliest waits for no timer's cache line.
type block struct {
	next, prev *block
	bucket     uint16
	end, live  uint8
	jobs       [sizes.Block]*queue.Job // nil where one has left
	due        [sizes.Block]queue.Instant
}

func (b *block) isFull() bool { return b.end == sizes.Block }

// isSparse reports whether the block should be merged with a neighbour that is sparse too.
func (b *block) isSparse() bool { return b.live <= sizes.Block/4 }

func (b *block) add(due queue.Instant, job *queue.Job) {
	b.jobs[b.end], b.due[b.end] = job, due
	layout.SetNode(job, b)
	b.end++
	b.live++
}

// fetchJobs reads each job in a loop so short that their cache misses overlap. Moving the timers writes
// to their jobs, and in a large wheel would otherwise wait for memory once for every few.
func (b *block) fetchJobs() {
	for _, job := range &b.jobs {
		if job != nil {
			job.Phase()
		}
	}
}

// clear forgets timers that are now in other blocks.
func (b *block) clear() {
	clear(b.jobs[:])
	b.end, b.live = 0, 0
}

// absorbNext takes over the timers of the next block, and returns that block.
func (b *block) absorbNext() *block {
	for _, from := range [...]*block{b, b.next} {
		jobs := from.jobs
		from.clear()
		for i, job := range jobs {
			if job != nil {
				b.add(from.due[i], job)
			}
		}
	}
	return b.next
}

// earliest returns which timer to fire first, when it is due, and when the one after it is.
func (b *block) earliest() (first int, due, following queue.Instant) {
	due, following = queue.Never, queue.Never
	for i, at := range b.due[:b.end] {
		following = min(following, max(due, at))
		if at < due || at == due && b.jobs[first] == nil {
			first, due = i, at
		}
	}
	return first, due, following
}

// position returns where a timer is in the wheel.
func position(job *queue.Job) (b *block, i int) {
	b = layout.Node[block](job)
	for i = int(b.end) - 1; b.jobs[i] != job; {
		i--
	}
	return b, i
}

func (b *block) remove(i int) {
	b.jobs[i].Node = nil
	b.jobs[i], b.due[i] = nil, queue.Never
	b.live--
	for b.end > 0 && b.jobs[b.end-1] == nil {
		b.end--
	}
}
