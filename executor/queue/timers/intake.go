package timers

import (
	"sync"
	"time"

	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/layout"
	"github.com/poolgen/poolgen/internal/rt"
	"github.com/poolgen/poolgen/internal/sizes"
)

// intakeLead is the least delay that the intake takes, and so how long workers can fire
// timers before they must collect it. It is half of the lateness that Go's own timers have.
const intakeLead = 250 * time.Microsecond

// intake is how this queue uses the lease on delayed tasks. It holds the newest one-shots
// under a lock of its own. So submitters do not wait for workers, and a timer that is
// stopped soon is never filed: its canceler and the collector race for it in the job's word.
type intake struct {
	_        [rt.CacheLine]byte
	mu       sync.Mutex    // taken after the pool's; it guards the rest
	from     queue.Instant // no timer here is due before it
	credits  int           // places that may be used
	end      int           // places that have been used
	canceled uint64
	jobs     [sizes.Intake]*queue.Job // some may be canceled, and then hold no task
	due      [sizes.Intake]queue.Instant
}

// OfferDelayed adds a new one-shot if the lease allows. It needs no lock. If it reports
// false, the caller must File the job before it is pushed.
func (q *Queue[T]) OfferDelayed(task T, job *queue.Job, due queue.Instant) bool {
	in := &q.intake
	in.mu.Lock()
	if in.end > 0 && in.jobs[in.end-1].Phase() == cell.Canceled {
		in.end--
		in.discard(in.end)
	}
	taken := in.end < in.credits && due >= in.from
	if taken {
		*layout.Task[T](job) = task
		in.jobs[in.end], in.due[in.end] = job, due
		in.end++
	}
	in.mu.Unlock()
	return taken
}

// CancelOffered cancels a one-shot if it is still in the intake. It needs no lock. If it
// reports true, the caller owes a Notify.
func (q *Queue[T]) CancelOffered(job *queue.Job) bool {
	if !job.CancelUnfiled() {
		return false
	}
	takeTask[T](job)
	return true
}

// discard counts a canceled timer. Its canceler holds no lock, and may not have closed its channel yet.
func (in *intake) discard(i int) {
	in.jobs[i].CloseDone()
	in.jobs[i] = nil
	in.canceled++
}

// Grant opens the intake, if the last task that came through the lock could have used it.
func (q *Queue[T]) Grant(lease queue.Lease) {
	if !q.wantsIntake || lease.Delayed == 0 || lease.From == queue.Never {
		return
	}
	q.horizon = max(lease.From, q.clock.Last().Add(intakeLead))
	in := &q.intake
	in.mu.Lock()
	in.from, in.credits = q.horizon, min(lease.Delayed, sizes.Intake)
	in.mu.Unlock()
}

// RevokeTakes does nothing, since workers take timers only under the lock.
func (q *Queue[T]) RevokeTakes() {}

// RevokeSubmits closes the intake, and files what it holds.
func (q *Queue[T]) RevokeSubmits() (used queue.Usage) {
	if q.horizon == queue.Never {
		return used
	}
	in := &q.intake
	in.mu.Lock()
	for i, job := range in.jobs[:in.end] {
		if !job.File() {
			in.discard(i)
			continue
		}
		q.number(job, 0)
		q.wheel.add(in.due[i], job, q.passed())
		in.jobs[i] = nil
		used.Accepted++
	}
	used.Accepted += in.canceled
	used.Canceled = in.canceled
	in.credits, in.end, in.canceled = 0, 0, 0
	in.mu.Unlock()
	q.horizon = queue.Never
	return used
}
