package core

import (
	"context"
	"time"
	"unsafe"

	"github.com/poolgen/poolgen/internal/cell"
)

// origin is what the jobs from one way in have in common.
type origin[T, R any] struct {
	owner    cell.Owner // first, since a job's state points here; see Job.origin
	x        *Executor[T, R]
	loud     bool             // errors go to OnError, future or not
	detached bool             // the parent context gives values, but no cancellation
	shared   bool             // the job is only a context, for any number of tasks
	strict   bool             // a result that comes after the parent has ended is ignored
	noting   bool             // the task's error comes by cell.State.Note
	rallies  bool             // the caller may wait for this one future; see rally
	offered  bool             // a timer that is in the intake until it is filed
	context  context.Context  // if set, what the handlers get
	ended    func(*Job[T, R]) // if set, called unlocked when a job has ended
	plan     *plan            // of its one timer, unless that is a one-shot on the monotonic clock
}

// own completes an origin.
func (x *Executor[T, R]) own(o origin[T, R]) origin[T, R] {
	o.x, o.owner = x, (*owner[T, R])(nil)
	return o
}

func (j *Job[T, R]) origin() *origin[T, R] {
	return (*origin[T, R])(unsafe.Pointer(j.cell.State().Owner))
}

// owner leads from a future's state back to its job, which begins with its cell.
type owner[T, R any] struct{}

func (*owner[T, R]) job(s *cell.State) *Job[T, R] { return (*Job[T, R])(unsafe.Pointer(cell.Of[R](s))) }

func (o *owner[T, R]) Cancel(s *cell.State) bool {
	j := o.job(s)
	return j.series() == nil && o.Stop(s) || j.cancel()
}

func (o *owner[T, R]) Stop(s *cell.State) bool {
	j := o.job(s)
	if j.origin().offered && s.CancelUnfiled() { // the intake will count it
		j.forgetTask()
		s.Notify()
		return true
	}
	j.expireIfDue()
	return j.stop()
}

func (o *owner[T, R]) Delay(s *cell.State) time.Duration {
	j := o.job(s)
	if j.origin().x.timers == nil { // a program can convert a Future to a Timer
		return 0
	}
	return j.Timer().delay()
}

func (o *owner[T, R]) Reschedule(s *cell.State, d time.Duration) bool {
	j := o.job(s)
	return j.origin().x.timers != nil && j.Timer().reschedule(d)
}
