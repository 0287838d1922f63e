package executor

import (
	"context"

	"github.com/poolgen/poolgen/internal/cell"
)

// noCopy makes go vet flag a copy of the struct that holds it.
type noCopy struct{}

func (*noCopy) Lock()   {}
func (*noCopy) Unlock() {}

// Future is the result of a submitted task. It always completes: with the handler's
// result, a [*PanicError], [ErrCanceled], [ErrDiscarded] or [ErrShutdown]. Any number of
// goroutines may use it. Get one from a pool's Submit, or from [NewPromise].
type Future[R any] struct {
	_    noCopy
	cell *cell.Cell[R]
}

// state returns the future's cell. A nil or zero future gets one that has failed.
func (f *Future[R]) state() *cell.Cell[R] {
	if f != nil && f.cell != nil {
		return f.cell
	}
	return noFuture[R]()
}

// noFuture is apart from state so that the compiler can inline that.
func noFuture[R any]() *cell.Cell[R] {
	failed := cell.NewPromise[R]()
	failed.Job.End(cell.Queued, cell.Abort(cell.ErrNoFuture))
	return failed
}

// NewPromise returns a future that belongs to no pool, and the function that completes
// it. That function reports false, and changes nothing, if the future is complete already.
// It is for fakes of a pool, and for wrappers that change a result.
func NewPromise[R any]() (*Future[R], func(R, error) bool) {
	promise := cell.NewPromise[R]()
	return &Future[R]{cell: promise}, promise.Complete
}

// Get waits for the result. If ctx ends first it returns ctx's error and leaves the task alone.
func (f *Future[R]) Get(ctx context.Context) (result R, err error) {
	if f != nil { // in this form the compiler inlines the method
		result, err = f.cell.Get(ctx)
		return
	}
	return result, cell.ErrNoFuture
}

// Join is Get for a task that waits on its own pool. If the awaited task has not started,
// Join runs it on the calling goroutine, so the wait cannot deadlock for want of a worker.
// The Submit before it still meets the pool's policy, and under Block that can wait for ever.
//
// Called from outside the pool, it runs the task outside the pool's limit on workers.
// A single pool does not allow that: there, Join is Get unless ctx is the context of the
// pool's running task, and only that task's own goroutine may pass it. On a pool with
// keys, a rate, retries, batches or state, Join is always Get.
func (f *Future[R]) Join(ctx context.Context) (R, error) {
	c := f.state()
	if ctx != nil && c.Job.Phase() == cell.Queued && ctx.Err() == nil {
		c.Job.Origin.Home.Pool.RunHere(ctx, &c.Job)
	}
	return c.Get(ctx)
}

// Done returns a channel that is closed when Get would not wait.
func (f *Future[R]) Done() <-chan struct{} {
	job := &f.state().Job
	job.Watched()
	return job.Done()
}

// OnDone has callback called once, with what Get would return. If the future is complete,
// that happens before OnDone returns. Otherwise the future's callbacks run in order on a
// goroutine of their own, and the pool does not terminate until they have. A panic in a
// callback is logged. A nil callback is ignored.
func (f *Future[R]) OnDone(callback func(R, error)) {
	if callback != nil {
		c := f.state()
		c.Job.OnDone(func() { callback(c.Result()) })
	}
}

// Started reports whether the task has started. If it is false for a future that is
// complete, the handler was never called, and the task is safe to submit again.
func (f *Future[R]) Started() bool { return f.state().Job.Started() }

// Cancel completes the future with [ErrCanceled], and reports false if it was
// complete already. A queued task never runs; a running one has its context
// canceled and its result ignored.
func (f *Future[R]) Cancel() bool { return f.state().Job.Cancel() }

// Stop cancels a task that has not started or is waiting to be retried, and reports whether it did.
func (f *Future[R]) Stop() bool { return f.state().Job.Stop() }
