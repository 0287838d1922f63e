package core

import (
	"slices"

	"github.com/poolgen/poolgen/internal/cell"
)

// members is the admitted jobs of a batch, oldest first, less some that it has no more use for.
// Its owner must guard it.
type members struct {
	jobs   []*cell.Job
	next   int          // the jobs before this one have been popped
	inline [4]*cell.Job // most recursions split a problem in no more parts than this
}

// add appends a job. Before the list grows, it drops those that are no longer wanted.
func (m *members) add(job *cell.Job, unwanted func(*cell.Job) bool) {
	switch {
	case m.jobs == nil:
		m.jobs = m.inline[:0]
	case len(m.jobs) == cap(m.jobs):
		m.jobs = slices.DeleteFunc(slices.Delete(m.jobs, 0, m.next), unwanted)
		m.next = 0
		m.jobs = slices.Grow(m.jobs, len(m.jobs)) // so that the next pass is as far off as this one was long
	}
	m.jobs = append(m.jobs, job)
}

func (m *members) isEmpty() bool { return m.next == len(m.jobs) }

// pop removes the oldest job, or returns nil.
func (m *members) pop() *cell.Job {
	if m.isEmpty() {
		return nil
	}
	job := m.jobs[m.next]
	m.jobs[m.next] = nil
	m.next++
	return job
}

// takeAll empties the list.
func (m *members) takeAll() []*cell.Job {
	jobs := slices.Clone(m.jobs[m.next:])
	*m = members{}
	return jobs
}

func hasLeftQueue(job *cell.Job) bool { return job.Phase() != cell.Queued }
func hasEnded(job *cell.Job) bool     { return job.Phase().Final() }

// expireAll ends queued jobs, the last first, so that the workers meet as few of them as possible.
func expireAll(jobs []*cell.Job) {
	for _, job := range slices.Backward(jobs) {
		job.Expire()
	}
}
