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

	// The feeder stores each job once it is admitted, and the consumer clears
	// it once it has ended. A nil slot is the feeder's to fill.
	window []atomic.Pointer[Job[T, R]]

	fed              chan struct{}   // closed when the feeder has returned
	err              error           // why it stopped early; read after fed
	_                [cacheLine]byte // workers read origin for every task
	feeder, consumer bell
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
		fed:    make(chan struct{}),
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
		rt.Await(s.fed, nil)
		s.each(func(job *Job[T, R]) { job.State().Wait(nil) })
		s.whole.refuse(executor.ErrCanceled)
	}()
	finished = s.consume(yield)
}

func (s *stream[T, R]) slot(i uint) *atomic.Pointer[Job[T, R]] {
	return &s.window[i&uint(len(s.window)-1)]
}

func (s *stream[T, R]) each(do func(*Job[T, R])) {
	for i := range s.window {
		if job := s.window[i].Load(); job != nil {
			do(job)
		}
	}
}

func (s *stream[T, R]) feed(tasks iter.Seq[T]) {
	defer s.consumer.ring()
	defer close(s.fed)
	x, abort := s.origin.x, s.ctx.Done()
	var slab slab[T, R]
	var jobs []*Job[T, R] // the last in each slot
	var next uint
	guard(func() {
		for task := range tasks {
			slot := s.slot(next)
			if !s.feeder.await(func() bool { return slot.Load() == nil }, abort) {
				s.err = ended(s.ctx)
				return
			}
			// If the watcher still holds the slot's last job, the context has ended by now.
			if s.ctx.Err() != nil {
				s.err = ended(s.ctx)
				return
			}
			i := int(next) & (len(s.window) - 1)
			if i == len(jobs) {
				jobs = append(jobs, nil)
			}
			if jobs[i] == nil || !jobs[i].reuse(task) {
				jobs[i] = slab.newJob(s.ctx, &s.origin, task, len(jobs))
			}
			job := jobs[i]
			if err := x.check(s.ctx, task); err != nil {
				job.refuse(err)
			} else if s.err = x.submit(job, Waiting); s.err != nil {
				return
			}
			slot.Store(job)
			s.consumer.ring()
			if s.ctx.Err() != nil { // the watcher may have been and gone
				job.expire()
				s.err = ended(s.ctx)
				return
			}
			next++
		}
	}, func(failure error) {
		s.err = failure
		x.log(s.ctx, "the input of Map failed", failure) // the consumer may have left
	})
}

// consume reports whether it reached the feeder's last job.
func (s *stream[T, R]) consume(yield func(R, error) bool) bool {
	var none R
	abort := s.ctx.Done()
	quarter := max(uint(len(s.window))/4, 1) // waking the feeder for each free slot would cost a switch per task
	for next := uint(0); ; next++ {
		slot := s.slot(next)
		job := slot.Load()
		if job == nil || !job.State().Phase().Final() { // about to sleep
			s.feeder.ring()
		}
		if job == nil && s.consumer.await(func() bool { return slot.Load() != nil || rt.Closed(s.fed) }, abort) {
			if job = slot.Load(); job == nil {
				if s.err != nil {
					yield(none, s.err)
				}
				return true
			}
		}
		if job == nil || !job.State().Wait(abort) || rt.Closed(abort) {
			yield(none, ended(s.ctx))
			return false
		}
		result, err := job.cell.Result()
		job.cell.Set(none) // the job outlives its task
		slot.Store(nil)
		if next&(quarter-1) == 0 {
			s.feeder.ring()
		}
		if !yield(result, err) {
			return false
		}
	}
}
