package cell

import (
	"sync/atomic"

	"github.com/poolgen/poolgen/internal/rt"
)

// Reminder lets the caller of Get sleep through a short task without watching its own context. Asking a
// context for its channel and selecting on that costs about as much as all that the pool does for the call.
//
// The reminder is a goroutine that is started just before a worker is woken. Go runs the worker first, and
// then the caller whom that wakes, so the reminder runs only once the handler blocks or a processor is free. It
// then wakes the caller, who sleeps again in the usual way. Until then, it serves each of that worker's tasks in turn.
type Reminder struct {
	// Swapped by whoever gives the worker a task, and swapped to nil by the goroutine. It is nil unless that has yet to run.
	job atomic.Pointer[Job]

	// These belong to whoever gives the worker a task.
	run   func() // remind, so that it is allocated once
	skips int    // the tasks that must do without, once the goroutine has run
}

// Set is for a job that has begun and that no other goroutine can reach. The job of the last Set must have ended.
func (r *Reminder) Set(job *Job) {
	if r.skips > 0 && r.job.Load() == nil {
		r.skips--
		return
	}
	job.word.Init(job.word.Load() | hasReminder)
	earlier := r.job.Swap(job)
	if earlier != nil {
		return
	}
	if r.run == nil {
		r.run = r.remind
	}
	// A processor that has just run one reminder would otherwise take each new one at once, and never go to sleep.
	r.skips = 2
	rt.Go(r.run)
}

func (r *Reminder) remind() {
	job := r.job.Swap(nil)
	job.move(Running, Running, reminded)
	job.Wake()
}

// awaitsReminder reports whether the job is running and its reminder has yet to call Wake.
func (j *Job) awaitsReminder() bool {
	return j.word.Load()&(phaseMask|hasReminder|reminded) == uint32(Running)|hasReminder
}
