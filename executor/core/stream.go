package core

import (
	"context"
	"iter"
	"math/bits"
	"sync/atomic"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/rt"
)

// window returns how far Map may run ahead of its loop: about as many tasks as
// the config lets be unfinished, since each may hold a large result.
func (s *Settings) window(kind Kind) int {
	const largest, ifUnbounded = 8192, 1024
	_, most, capacity := s.sizes(kind)
	if capacity == executor.Unbounded {
		capacity = ifUnbounded
	}
	return 1 << bits.Len(uint(min(max(2*most, capacity), largest)-1))
}

// stream is one run of Map. A feeder goroutine reads the input, so that a
// finished result never waits for the next input to arrive.
type stream[T, R any] struct {
	origin origin[T, R]
	ctx    context.Context
	whole  Job[T, R] // gives every handler its context, so that the other jobs can be used again

	// Stored by the feeder once a job is admitted, unless it is the slot's last job again.
	window []atomic.Pointer[Job[T, R]]

	over chan struct{} // closed when the feeder has returned
	err  error         // why it stopped early; read after over

	_ [cacheLine]byte // workers read origin for every task
	// Counts of jobs. The feeder's publishes them, and the consumer's gives their slots back.
	fed      atomic.Uint64
	consumer bell
	_        [cacheLine]byte
	consumed atomic.Uint64
	feeder   bell
}

// bell lets one goroutine sleep until another has changed something.
type bell struct {
	// Set by the sleeper before its last look, and cleared by the ringer after
	// its change, so one of them sees the other.
	asleep atomic.Bool
	parker rt.Parker
}

// await reports false if abort is closed before ready holds.
func (b *bell) await(ready func() bool, abort <-chan struct{}) bool {
	for !ready() {
		b.asleep.Store(true)
		if !ready() && !b.parker.Park(abort) {
			return false
		}
	}
	return true
}

func (b *bell) ring() {
	if b.asleep.Load() && b.asleep.Swap(false) {
		b.parker.Unpark()
	}
}

// Map runs the tasks and yields their results in input order.
func (x *Executor[T, R]) Map(parent context.Context, tasks iter.Seq[T]) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		var err error
		switch {
		case parent == nil:
			err = cell.ErrNilContext
		case tasks == nil:
			err = ErrNilFunc
		default:
			x.stream(parent, tasks, yield)
			return
		}
		var none R
		yield(none, err)
	}
}

func (x *Executor[T, R]) stream(parent context.Context, tasks iter.Seq[T], yield func(R, error) bool) {
	ctx, cancel := context.WithCancelCause(parent)
	s := &stream[T, R]{
		origin: x.own(origin[T, R]{}),
		ctx:    ctx,
		window: make([]atomic.Pointer[Job[T, R]], x.config.Load().window(x.kind)),
		over:   make(chan struct{}),
	}
	s.origin.context = s.whole.init(ctx, &s.origin, *new(T)).context()
	s.feeder.parker, s.consumer.parker = rt.NewParker(), rt.NewParker()
	unwatch := context.AfterFunc(ctx, func() { s.each((*Job[T, R]).expire) })
	rt.Go(func() { s.feed(tasks) })

	finished := false
	defer func() {
		if finished {
			unwatch()
		}
		cancel(executor.ErrCanceled)
		rt.Await(s.over, nil)
		s.each(func(job *Job[T, R]) { job.State().Wait(nil) })
		s.whole.refuse(executor.ErrCanceled)
	}()
	finished = s.consume(yield)
}

func (s *stream[T, R]) slot(i uint64) *atomic.Pointer[Job[T, R]] {
	return &s.window[i&uint64(len(s.window)-1)]
}

func (s *stream[T, R]) each(do func(*Job[T, R])) {
	for i, end := s.consumed.Load(), s.fed.Load(); i < end; i++ {
		do(s.slot(i).Load())
	}
}

func (s *stream[T, R]) feed(tasks iter.Seq[T]) {
	defer s.consumer.ring()
	defer close(s.over)
	x := s.origin.x
	var slab slab[T, R]
	var next, limit uint64
	guard(func() {
		for task := range tasks {
			if next == limit {
				if limit = s.awaitSlots(next); s.err != nil {
					return
				}
			}
			slot := s.slot(next)
			job := slot.Load()
			fresh := job == nil || !job.reuse(task)
			if fresh {
				job = slab.newJob(s.ctx, &s.origin, task, int(min(next+1, limit-next)))
			}
			if x.isNil(task) {
				job.refuse(executor.ErrNilTask)
			} else if s.err = x.submit(job, Waiting); s.err != nil {
				return
			}
			if fresh {
				slot.Store(job)
			}
			next++
			s.fed.Store(next)
			s.consumer.ring()
			if s.ctx.Err() != nil { // the watcher may have been and gone
				job.expire()
				s.err = ended(s.ctx)
				return
			}
		}
	}, func(failure error) {
		s.err = failure
		x.log(s.ctx, "the input of Map failed", failure) // the consumer may have left
	})
}

// awaitSlots returns how far the feeder may go. If the watcher could still take
// one of those slots' jobs for unfinished, the context has ended by the last look.
func (s *stream[T, R]) awaitSlots(next uint64) (limit uint64) {
	s.feeder.await(func() bool {
		limit = s.consumed.Load() + uint64(len(s.window))
		return limit > next
	}, s.ctx.Done())
	if s.ctx.Err() != nil {
		s.err = ended(s.ctx)
	}
	return limit
}

func (s *stream[T, R]) giveBack(consumed uint64) {
	s.consumed.Store(consumed)
	s.feeder.ring()
}

// consume reports whether it reached the feeder's last job.
func (s *stream[T, R]) consume(yield func(R, error) bool) bool {
	var none R
	abort := s.ctx.Done()
	quarter := max(uint64(len(s.window))/4, 1) // waking the feeder for each free slot would cost a switch per task
	for next, fed := uint64(0), uint64(0); ; {
		if next == fed {
			s.giveBack(next)
			if !s.consumer.await(func() bool { return s.fed.Load() > next || rt.Closed(s.over) }, abort) {
				break
			}
			if fed = s.fed.Load(); next == fed {
				if s.err != nil {
					yield(none, s.err)
				}
				return true
			}
		}
		job := s.slot(next).Load()
		if !job.State().Phase().Final() {
			s.giveBack(next)
			job.State().Wait(abort)
		}
		if rt.Closed(abort) {
			break
		}
		result, err := job.cell.Result()
		job.cell.Set(none) // the job outlives its task
		if next++; next&(quarter-1) == 0 {
			s.giveBack(next)
		}
		if !yield(result, err) {
			return false
		}
	}
	yield(none, ended(s.ctx))
	return false
}
