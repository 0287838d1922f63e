package core

import (
	"context"
	"iter"
	"sync"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/guard"
	"github.com/poolgen/poolgen/internal/layout"
	"github.com/poolgen/poolgen/internal/rt"
)

// streamStyle is how a stream orders its results and treats a task's error.
type streamStyle int

const (
	inOrder      streamStyle = iota // Map
	untilFailure                    // Pipe
	asFinished                      // MapUnordered
)

// inputGrace is how long a loop that is left waits for its input to return. Nothing can tell
// an input that is blocked from one that is busy, so this is longer than a busy one is likely
// to need, even on a loaded machine, and too short for a person to mind.
const inputGrace = 100 * time.Millisecond

// fedAll is set in the count of deliverable results once no more will come.
const fedAll = 1 << 63

// stream is one run of Map, Pipe or MapUnordered, with results of type V. The loop's goroutine
// is the consumer. A feeder goroutine reads the input, so that a finished result never waits
// for the next input to arrive.
type stream[V, T, R any] struct {
	taskSet
	x        *Executor[T, R]
	style    streamStyle
	reuses   bool     // a job may serve another task once its result has been read
	handlers cell.Job // gives every handler its context
	done     <-chan struct{}

	// The jobs in the order of their results. A store publishes nothing: deliverable does that.
	window []atomic.Pointer[cell.Job]

	feederDone chan struct{}
	err        error // why the feeder stopped early; deliverable's fedAll publishes it

	// Set by the consumer when it leaves, and by a task that ends a Pipe. They order nothing
	// but what is said at share.entered.
	leaving, failed atomic.Bool

	_ [rt.CacheLine]byte // workers read the above for every task

	deliverable progress // results that have a slot in the window
	consumed    progress // results that have been read, which gives their slots back
	share       share

	mu     sync.Mutex // for the style asFinished; never held across a call
	queued members
}

// runStream returns the results of a stream. Bind gives the task for an input and its job.
func runStream[V, In, T, R any](
	ctx context.Context, x *Executor[T, R], style streamStyle, inputs iter.Seq2[In, error], bind func(In, *cell.Job) T, reuses bool,
) iter.Seq2[V, error] {
	return func(yield func(V, error) bool) {
		var none V
		switch {
		case ctx == nil:
			yield(none, cell.ErrNilContext)
		case inputs == nil:
			yield(none, ErrNilFunc)
		default:
			s := &stream[V, T, R]{x: x, style: style, reuses: reuses && style != asFinished}
			s.init(ctx)
			rt.Go(func() { feed(ctx, s, inputs, bind) })
			complete := false
			defer func() { s.finish(complete) }()
			complete = s.consume(yield)
		}
	}
}

// withoutErrors returns nil for a nil input.
func withoutErrors[In any](inputs iter.Seq[In]) iter.Seq2[In, error] {
	if inputs == nil {
		return nil
	}
	return func(yield func(In, error) bool) { inputs(func(in In) bool { return yield(in, nil) }) }
}

func itself[T any](task T, _ *cell.Job) T { return task }

// Map runs the tasks and yields their results in input order.
func (x *Executor[T, R]) Map(ctx context.Context, tasks iter.Seq[T]) iter.Seq2[R, error] {
	return runStream[R](ctx, x, inOrder, withoutErrors(tasks), itself[T], true)
}

// MapUnordered runs the tasks and yields their results as they finish.
func (x *Executor[T, R]) MapUnordered(ctx context.Context, tasks iter.Seq[T]) iter.Seq2[R, error] {
	return runStream[R](ctx, x, asFinished, withoutErrors(tasks), itself[T], true)
}

// Pipe is Map, but ends with the first error, whether the input's or a task's.
func (x *Executor[T, R]) Pipe(ctx context.Context, tasks iter.Seq2[T, error]) iter.Seq2[R, error] {
	return runStream[R](ctx, x, untilFailure, tasks, itself[T], true)
}

func (s *stream[V, T, R]) init(ctx context.Context) {
	x := s.x
	_, workers, capacity := x.config.Load().sizes(x.parts.Shape.Kind)
	s.window = make([]atomic.Pointer[cell.Job], window(workers, capacity))
	s.feederDone = make(chan struct{})
	s.deliverable.parker, s.consumed.parker, s.share.finished.parker = rt.NewParker(), rt.NewParker(), rt.NewParker()
	x.streams.join(&s.share)
	s.open(ctx, &x.home, &x.sched, cell.Streamed, s)
	s.done = s.scope.Done()
	s.handlers.Origin, s.handlers.Parent = &x.origins[cell.Submitted], s.scope
	s.handlers.Start()
	s.origin.Shared = &s.handlers
}

func (s *stream[V, T, R]) slot(i uint64) *atomic.Pointer[cell.Job] {
	return &s.window[i&uint64(len(s.window)-1)]
}

// Ended implements cell.Batch. The feeder gives nil for a task that it has entered but could not submit.
func (s *stream[V, T, R]) Ended(job *cell.Job) {
	switch {
	case job == &s.whole:
		return
	case job == nil:
	case s.style == asFinished:
		s.deliver(job)
	case s.style == untilFailure && job.Phase() > cell.Succeeded:
		s.failed.Store(true)
	}
	finished := s.share.finished.increment()
	if s.leaving.Load() && finished == s.share.entered.Load() {
		s.close()
	}
}

// deliver gives the next slot to a job that has ended.
func (s *stream[V, T, R]) deliver(job *cell.Job) {
	s.mu.Lock()
	n := s.deliverable.count.Load()
	s.slot(n).Store(job)
	s.deliverable.count.Store(n + 1)
	s.mu.Unlock()
	s.deliverable.wake(n + 1)
}

// Expire implements cell.Expirer.
func (s *stream[V, T, R]) Expire() {
	s.awaitScopeEnd()
	s.mu.Lock()
	jobs := s.queued.takeAll()
	s.mu.Unlock()
	if s.style != asFinished {
		for i, end := s.consumed.count.Load(), s.deliverable.count.Load()&^fedAll; i < end; i++ {
			jobs = append(jobs, s.slot(i).Load())
		}
	}
	expireAll(jobs)
}

// feed is the feeder's goroutine. The context is the caller's own.
func feed[V, In, T, R any](ctx context.Context, s *stream[V, T, R], inputs iter.Seq2[In, error], bind func(In, *cell.Job) T) {
	var next, admitted, limit uint64
	var err error
	defer func() { // the input, Spawn or the order function may call runtime.Goexit
		if admitted < next {
			s.Ended(nil)
		}
		if s.style == asFinished {
			s.share.finished.await(s.share.entered.Load(), s.done)
		}
		s.err = err
		close(s.feederDone)
		s.deliverable.wake(s.deliverable.count.Or(fedAll) | fedAll)
	}()
	guard.Call(func() {
		for in, failure := range inputs {
			if failure == nil && next == limit {
				limit, failure = s.awaitSlots(next)
			}
			if failure != nil || s.failed.Load() {
				err = failure
				return
			}
			job := s.slot(next).Load()
			if job == nil || !s.reuses || !job.Reset() {
				job = s.newJob()
			}
			next++
			failure = s.submit(job, bind(in, job), next)
			if failure != nil {
				err = failure
				return
			}
			admitted = next
		}
		// An input that watches the context may have returned early. It can do so before the
		// scope has heard, since a context closes its channel first and then ends its children.
		switch {
		case s.scope.Err() != nil:
			err = canceledBy(s.scope)
		case ctx.Err() != nil:
			err = canceledBy(ctx)
		}
	}, func(failure error) {
		err = failure
		s.x.log(s.scope, "the input of a stream failed", failure) // the consumer may have left
	})
}

// awaitSlots returns how far the feeder may go, once that is beyond next. If Expire could still
// take the job in one of those slots for unfinished, the context has ended by the last look.
func (s *stream[V, T, R]) awaitSlots(next uint64) (limit uint64, err error) {
	allowed := s.share.allowed // only this goroutine writes it
	for allowed == next && s.scope.Err() == nil {
		core, workers, capacity := s.x.config.Load().sizes(s.x.parts.Shape.Kind)
		var finished uint64
		allowed, finished = s.x.streams.allow(&s.share, workers, capacity)
		if allowed != next {
			break
		}
		if core < workers && capacity != executor.Unbounded { // a stream never fills the queue, which is what makes such a pool grow
			s.x.sched.Lock()
			s.x.sched.GrowForBacklog()
			s.x.sched.Unlock()
		}
		s.share.finished.await(finished, s.done)
	}
	size := uint64(len(s.window))
	if next >= size {
		s.consumed.await(next-size+1, s.done)
	}
	limit = s.consumed.count.Load() + size
	if s.scope.Err() != nil {
		return next, canceledBy(s.scope)
	}
	return min(limit, allowed), nil
}

func (s *stream[V, T, R]) newJob() *cell.Job {
	job := newJob[V](s.x, &s.origin)
	job.Parent = s.scope
	return job
}

// submit admits the nth task.
func (s *stream[V, T, R]) submit(job *cell.Job, task T, n uint64) error {
	x := s.x
	s.share.entered.Store(n)
	switch {
	case x.isNil(task):
		job.End(cell.Queued, cell.Abort(executor.ErrNilTask))
	case s.scope.Err() == nil && x.mayOffer() && x.leaser.Offer(task, job, 0):
	default:
		err := x.admitJob(s.scope, job, task, waiting)
		if err != nil {
			return err
		}
	}
	if s.style == asFinished {
		s.mu.Lock()
		s.queued.add(job, hasLeftQueue)
		s.mu.Unlock()
	} else {
		if s.slot(n-1).Load() != job {
			s.slot(n - 1).Store(job)
		}
		s.deliverable.set(n)
	}
	if s.scope.Err() != nil { // Expire may have been and gone
		job.Expire()
	}
	return nil
}

// consume yields the results, and reports whether it has yielded them all.
func (s *stream[V, T, R]) consume(yield func(V, error) bool) bool {
	var none V
	quarter := max(uint64(len(s.window))/4, 1) // waking the feeder for each free slot would cost a switch for each task
	for next, known := uint64(0), uint64(0); ; {
		if next == known {
			s.consumed.set(next)
			if !s.deliverable.await(next+1, s.done) {
				break
			}
			known = s.deliverable.count.Load() &^ fedAll
		}
		if next == known {
			if s.err == nil && s.style == asFinished && next < s.share.entered.Load() {
				break // the feeder gave up its wait for the last tasks
			}
			if s.err != nil {
				yield(none, s.err)
			}
			return true
		}
		job := s.slot(next).Load()
		if !job.Phase().Final() {
			s.consumed.set(next)
			job.Wait(s.done)
		}
		if s.scope.Err() != nil {
			break
		}
		c := layout.Cell[V](job)
		result, err := c.Result()
		c.Value = none // the job outlives its task
		next++
		if next&(quarter-1) == 0 {
			s.consumed.set(next)
		}
		if !yield(result, err) || err != nil && s.style == untilFailure {
			return false
		}
	}
	yield(none, canceledBy(s.scope))
	return false
}

// finish cancels what is left of a stream, and waits for its handlers and, for a moment, its input.
func (s *stream[V, T, R]) finish(complete bool) {
	if !complete {
		s.scope.Cancel(executor.ErrCanceled)
		s.Expire()
	}
	s.leaving.Store(true)
	if s.share.finished.count.Load() == s.share.entered.Load() {
		s.close()
	}
	s.whole.Wait(nil)
	s.handlers.End(cell.Running, s.handlers.Returned(nil, s.scope.Err() != nil))
	s.x.streams.leave(&s.share)
	awaitFor(s.feederDone, inputGrace)
}
