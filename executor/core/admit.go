package core

import (
	"context"
	"errors"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/guard"
	"github.com/poolgen/poolgen/internal/rt"
	"github.com/poolgen/poolgen/internal/sched"
	"github.com/poolgen/poolgen/internal/taskctx"
)

// Mode is how a submit meets a full pool.
type Mode int

// The modes.
const (
	ByPolicy   Mode = iota // the config decides
	NoWait                 // it is refused
	waiting                // it waits for room
	runInPlace             // the submitter runs it, as an accepted task
	tryLater               // nothing happens, and the submitter will try again
)

// errDropped is what the locked part of a submit returns for a task that it has accepted and discarded.
var errDropped = errors.New("dropped")

// admit is every submit's way into the queue. Ctx bounds any wait for room.
// If it returns nil, a tracked job will end.
func (x *Executor[T, R]) admit(ctx context.Context, e *queue.Entry[T], mode Mode) error {
	x.prepare(e)
	if x.leaser != nil && x.leaser.Offer(e.Task, e.Job, e.At) {
		return nil
	}
	if x.leaser != nil || x.gate != nil || x.traits.Timed {
		return x.admitWithLock(ctx, e, mode, 0)
	}
	// Every submit to such a queue takes the lock, so it pays to skip the steps that few of them need.
	s := &x.sched
	s.Lock()
	if !s.WouldQueueQuietly() {
		return x.admitLocked(ctx, e, mode, 0)
	}
	err := x.push(e)
	if err != nil {
		return x.endSubmit(err)
	}
	s.Counts.Accepted++
	s.UnlockUnchanged()
	return nil
}

// admitWithLock is admit for a prepared entry that cannot use the lease. If there is a deadline, the pool may shed the task.
func (x *Executor[T, R]) admitWithLock(ctx context.Context, e *queue.Entry[T], mode Mode, deadline queue.Instant) error {
	if x.ticketer != nil {
		err := x.issueTicket(e)
		if err != nil {
			return err
		}
		defer x.releaseTicket(e.Ticket)
	}
	x.sched.Lock()
	return x.admitLocked(ctx, e, mode, deadline)
}

// prepare gives an entry what the queue and the timings need.
func (x *Executor[T, R]) prepare(e *queue.Entry[T]) {
	if x.traits.Timed {
		x.ensureTracked(e)
	}
	if e.At == 0 && x.needsTime() {
		e.At = x.Clock().Read()
	}
}

// needsTime is false if prepare has nothing to do.
func (x *Executor[T, R]) needsTime() bool { return x.traits.Timed || x.timed.Load() }

// ensureTracked gives an entry a job if it has none, or only one of the kind Values.
func (x *Executor[T, R]) ensureTracked(e *queue.Entry[T]) {
	values := e.Job
	if values.Tracked() {
		return
	}
	job := newJob[R](x, &x.origins[cell.Executed])
	job.Parent = context.Background()
	if values != nil {
		job.Parent = values.Parent
		x.forgetValues(values)
	}
	e.Job = job
}

// admitLocked is called with the lock, and releases it.
func (x *Executor[T, R]) admitLocked(ctx context.Context, e *queue.Entry[T], mode Mode, deadline queue.Instant) error {
	config := x.config.Load()
	custom := mode == ByPolicy && config.OnReject != nil
	policy := executor.Abort
	if mode == waiting {
		policy = executor.Block
	} else if mode == ByPolicy && !custom {
		policy = config.WhenFull
	}

	var err error
	if deadline != 0 && x.sched.Accepts() && x.isDoomed(e, deadline) {
		err = x.endSubmit(executor.ErrOverloaded)
	} else {
		err = x.enqueue(ctx, e, mode, policy)
	}
	//nolint:errorlint // these come unwrapped, and a wrapped one is some other pool's
	if custom && (err == executor.ErrFull || err == executor.ErrOverloaded || err == executor.ErrShutdown) {
		err = config.OnReject(ctx, e.Task, err)
		if err == nil {
			err = errDropped
		}
	}
	if err != errDropped { //nolint:errorlint // the same
		return err
	}
	if e.Job.Tracked() {
		e.Job.End(cell.Queued, cell.Abort(executor.ErrDiscarded))
	} else {
		x.forgetValues(e.Job)
	}
	return nil
}

// enqueue gives the entry to a worker or the queue, or else applies the policy. It is called
// with the lock, counts what it did, and releases the lock.
func (x *Executor[T, R]) enqueue(ctx context.Context, e *queue.Entry[T], mode Mode, policy executor.Policy) error {
	s := &x.sched
	if x.leaser != nil && (mode == ByPolicy || mode == waiting) { // under the lock, submitters cannot outrun workers
		s.LetWorkersCatchUp(policy == executor.Block)
	}
	request := sched.Request{
		Delayed: e.Delayed,
		Waits:   policy == executor.Block || mode == runInPlace || mode == tryLater,
		Evicts:  policy == executor.DiscardOldest,
	}
	var abort <-chan struct{}
	abortIsKnown := ctx == context.Background()
	for {
		switch x.place(&request, e) {
		case sched.Closed:
			return x.endSubmit(executor.ErrShutdown)
		case sched.NoWorker:
			return x.endSubmit(request.SpawnErr)
		case sched.OnNewWorker:
			if x.handsOver() && s.HandOver(request.Worker) {
				w := request.Worker.Body.(*Worker[T, R])
				w.Entry, w.handed = *e, true
				return x.endSubmit(nil)
			}
			return x.endSubmit(x.push(e))
		case sched.InQueue:
			if request.Replaces {
				return x.endSubmit(x.displace(e))
			}
			return x.endSubmit(x.push(e))
		case sched.Full:
		}
		resumed := s.Resumed()
		switch {
		case resumed != nil && (mode == runInPlace || policy == executor.CallerRuns):
			s.Unlock()
			isResumed := rt.Await(resumed, ctx.Done())
			s.Lock()
			if isResumed {
				continue
			}
		case policy != executor.Block:
			return x.overflow(e, mode, policy)
		case !abortIsKnown: // asking for the channel is user code, and often allocates
			s.Unlock()
			abort, abortIsKnown = ctx.Done(), true
			request.Waits = abort == nil || !rt.Closed(abort)
			s.Lock()
			continue
		case request.Waits && request.OverLimit:
			if s.AwaitTurn(x.ticketer.Turn(e.Ticket), abort) {
				continue
			}
		case request.Waits:
			switch x.awaitRoom(&request, e, abort) {
			case sched.Admitted:
				return nil
			case sched.TryAgain:
				continue
			case sched.Aborted:
			}
		}
		_ = x.endSubmit(executor.ErrFull)
		return taskctx.Because(ctx, executor.ErrFull)
	}
}

// push adds an entry to the queue.
func (x *Executor[T, R]) push(e *queue.Entry[T]) error {
	hasMaxWait, returned := x.trackForMaxWait(e), false
	if x.traits.CallsUserCode {
		defer x.endExitedSubmit(&returned)
	}
	x.scratch = *e // since e would escape to the heap
	err := x.queue.Push(&x.scratch)
	x.scratch, returned = queue.Entry[T]{}, true
	if hasMaxWait && err == nil {
		x.noteArrival(e.Job)
	}
	return err
}

// displace adds an entry in the place of another.
func (x *Executor[T, R]) displace(e *queue.Entry[T]) error {
	returned := false
	defer x.endExitedSubmit(&returned)
	hasMaxWait := x.trackForMaxWait(e)
	found, err := x.queue.Displace(*e, &x.scratch)
	returned = true
	switch {
	case found:
		if hasMaxWait {
			x.noteArrival(e.Job)
		}
		x.discard(&x.sched.Counts.Discarded, executor.ErrDiscarded)
	case err == nil:
		return errDropped
	}
	return err
}

// endExitedSubmit ends a submit whose order function has called runtime.Goexit. It must be deferred. The queue
// recovers from that function's panics, so any that comes this far is the queue's own.
func (x *Executor[T, R]) endExitedSubmit(returned *bool) {
	if *returned {
		return
	}
	recovered := recover()
	if recovered != nil {
		panic(recovered)
	}
	x.scratch = queue.Entry[T]{}
	_ = x.endSubmit(guard.ErrGoexit)
}

// endSubmit counts the outcome of a submit, and releases the lock.
func (x *Executor[T, R]) endSubmit(err error) error {
	counts := &x.sched.Counts
	switch {
	case err == nil:
		counts.Accepted++
	case err != errDropped: //nolint:errorlint // it comes unwrapped
		counts.Rejected++
	default:
		counts.Accepted++
		counts.Discarded++
	}
	x.sched.Unlock()
	return err
}

// overflow is the end of enqueue for a full pool and a submitter that does not wait.
func (x *Executor[T, R]) overflow(e *queue.Entry[T], mode Mode, policy executor.Policy) error {
	switch {
	case mode == tryLater:
		x.sched.Unlock()
		return executor.ErrFull
	case mode == runInPlace:
		x.sched.Counts.Accepted++
		x.runAsGuest(x.newGuest(e, true))
		return nil
	case policy == executor.CallerRuns:
		x.sched.Counts.CallerRan++
		x.runAsGuest(x.newGuest(e, false))
		return nil
	case policy == executor.Discard:
		return x.endSubmit(errDropped)
	case policy == executor.DiscardOldest:
		return x.endSubmit(x.displace(e))
	default:
		return x.endSubmit(executor.ErrFull)
	}
}

// blockedSubmitter is a submitter that waits for room, with its task.
type blockedSubmitter[T any] struct {
	sched.Submitter
	entry queue.Entry[T]
}

func (x *Executor[T, R]) awaitRoom(request *sched.Request, e *queue.Entry[T], abort <-chan struct{}) sched.Wait {
	sub, reused := x.submitters.Get().(*blockedSubmitter[T])
	if !reused {
		sub = x.newBlockedSubmitter()
	}
	sub.entry = *e
	wait := x.sched.AwaitRoom(request, &sub.Submitter, abort)
	sub.entry = queue.Entry[T]{}
	x.submitters.Put(sub)
	return wait
}

func (x *Executor[T, R]) newBlockedSubmitter() *blockedSubmitter[T] {
	sub := new(blockedSubmitter[T])
	if !x.traits.CallsUserCode && x.gate == nil { // a gate must be asked again
		sub.Push = func() { _ = x.push(&sub.entry) } // only user code can make it fail
	}
	return sub
}
