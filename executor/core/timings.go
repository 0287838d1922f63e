package core

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/rt"
)

var bucketBounds = [...]time.Duration{
	time.Microsecond, 2500 * time.Nanosecond, 5 * time.Microsecond,
	10 * time.Microsecond, 25 * time.Microsecond, 50 * time.Microsecond,
	100 * time.Microsecond, 250 * time.Microsecond, 500 * time.Microsecond,
	time.Millisecond, 2500 * time.Microsecond, 5 * time.Millisecond,
	10 * time.Millisecond, 25 * time.Millisecond, 50 * time.Millisecond,
	100 * time.Millisecond, 250 * time.Millisecond, 500 * time.Millisecond,
	time.Second, 2500 * time.Millisecond, 5 * time.Second,
	10 * time.Second, 25 * time.Second, 50 * time.Second,
	100 * time.Second, 250 * time.Second, 500 * time.Second,
}

// mostLongest is the most ages in [executor.Timings.Longest].
const mostLongest = 10

// timings is the histograms and the running tasks. They are spread over
// stripes, so that workers seldom meet at a lock or on a cache line.
type timings[T any] struct {
	stripes [16]stripe[T]

	// Added to by each worker that needs a stripe. It orders nothing.
	assigned atomic.Uint32
}

// stripe is the timings of some of the workers. No other lock is held together with its own.
type stripe[T any] struct {
	mu              sync.Mutex
	newest          *timing[T] // the head of the list of running tasks
	queued, running histogram

	_ [rt.CacheLine]byte
}

// timing is a worker's part of the timings.
type timing[T any] struct {
	stripe *stripe[T] // chosen for the worker's first timed task

	// Under the stripe's lock, from begin to end. The worker leaves its task alone for that long.
	task         *T
	startedAt    queue.Instant
	newer, older *timing[T]
}

func (t *timings[T]) begin(own *timing[T], e *queue.Entry[T], now queue.Instant) {
	if own.stripe == nil {
		own.stripe = &t.stripes[t.assigned.Add(1)%uint32(len(t.stripes))]
	}
	s := own.stripe
	s.mu.Lock()
	if e.At != 0 {
		s.queued.add(now - e.At)
	}
	own.task, own.startedAt, own.older = &e.Task, now, s.newest
	if s.newest != nil {
		s.newest.newer = own
	}
	s.newest = own
	s.mu.Unlock()
}

func (*timings[T]) end(own *timing[T], startedAt, now queue.Instant) {
	s := own.stripe
	s.mu.Lock()
	s.running.add(now - startedAt)
	if own.newer != nil {
		own.newer.older = own.older
	} else {
		s.newest = own.older
	}
	if own.older != nil {
		own.older.newer = own.newer
	}
	own.task, own.newer, own.older = nil, nil, nil
	s.mu.Unlock()
}

// eachStripe calls visit under the lock of each stripe in turn.
func (t *timings[T]) eachStripe(visit func(*stripe[T])) {
	for i := range t.stripes {
		s := &t.stripes[i]
		s.mu.Lock()
		visit(s)
		s.mu.Unlock()
	}
}

// Running returns the tasks that began while timings were on and are still running, the oldest first.
func (x *Executor[T, R]) Running() (tasks []executor.RunningTask[T]) {
	t := x.timings.Load()
	if t == nil {
		return nil
	}
	wall, now := x.Clock().ReadWall()
	t.eachStripe(func(s *stripe[T]) {
		for r := s.newest; r != nil; r = r.older {
			tasks = append(tasks, executor.RunningTask[T]{Task: *r.task, Since: wall.Add(time.Duration(r.startedAt - now))})
		}
	})
	slices.SortFunc(tasks, func(a, b executor.RunningTask[T]) int { return a.Since.Compare(b.Since) })
	return tasks
}

// Timings returns the histograms and the greatest ages, which are empty if timings have never been on.
func (x *Executor[T, R]) Timings() executor.Timings {
	t := x.timings.Load()
	if t == nil {
		return executor.Timings{}
	}
	var queued, running histogram
	var ages []time.Duration
	now := x.Clock().Read()
	t.eachStripe(func(s *stripe[T]) {
		queued.merge(&s.queued)
		running.merge(&s.running)
		for r := s.newest; r != nil; r = r.older {
			ages = append(ages, time.Duration(max(now-r.startedAt, 0)))
		}
	})
	slices.SortFunc(ages, func(a, b time.Duration) int { return cmp.Compare(b, a) })
	longest := slices.Clone(ages[:min(len(ages), mostLongest)])
	return executor.Timings{Queued: queued.public(), Running: running.public(), Longest: longest}
}

type histogram struct {
	// The sum of nanoseconds has 128 bits, because a large backlog waits 584 years in a few hours.
	sumLow, sumHigh uint64
	counts          [len(bucketBounds) + 1]uint64
}

func (h *histogram) add(span queue.Instant) {
	d := time.Duration(max(span, 0))
	// A search from the short end is quickest for the tasks that are short enough to notice.
	bucket := 0
	for bucket < len(bucketBounds) && d > bucketBounds[bucket] {
		bucket++
	}
	h.counts[bucket]++
	h.addToSum(uint64(d), 0)
}

func (h *histogram) addToSum(low, high uint64) {
	var carry uint64
	h.sumLow, carry = bits.Add64(h.sumLow, low, 0)
	h.sumHigh += high + carry
}

func (h *histogram) merge(other *histogram) {
	for i, n := range other.counts {
		h.counts[i] += n
	}
	h.addToSum(other.sumLow, other.sumHigh)
}

func (h *histogram) public() executor.Histogram {
	return executor.Histogram{
		Bounds:  slices.Clone(bucketBounds[:]),
		Counts:  slices.Clone(h.counts[:]),
		Seconds: (float64(h.sumHigh)*0x1p64 + float64(h.sumLow)) / 1e9,
	}
}
