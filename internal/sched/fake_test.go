package sched_test

import (
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/internal/ctl"
	"github.com/poolgen/poolgen/internal/sched"
)

// task runs until the test ends it.
type task struct {
	due    sched.Instant // 0 unless it is delayed
	done   chan struct{}
	taker  atomic.Pointer[worker] // atomic, since an alarm orders nothing after a test's last look
	placed sched.Placement
	wait   sched.Wait // how its submitter's last wait for room ended
}

// ranOn returns the worker that has started the task, or nil.
func (t *task) ranOn() *worker { return t.taker.Load() }

// fakeQueue is a slice that records its lease, and never uses it.
type fakeQueue struct {
	tasks []*task
	lease sched.Lease
	usage sched.Usage // for the next RevokeSubmits to report
}

func (q *fakeQueue) Backlog() sched.Backlog {
	b := sched.Backlog{Len: len(q.tasks), Next: sched.Never}
	for _, t := range q.tasks {
		if t.due == 0 {
			b.Ready++
		} else {
			b.Next = min(b.Next, t.due)
		}
	}
	return b
}

func (q *fakeQueue) Grant(lease sched.Lease) { q.lease = lease }
func (q *fakeQueue) RevokeTakes()            { q.lease.Takes = false }

func (q *fakeQueue) RevokeSubmits() (used sched.Usage) {
	used, q.usage = q.usage, sched.Usage{}
	q.lease = sched.Lease{Takes: q.lease.Takes}
	return used
}

func (q *fakeQueue) pop(now sched.Instant) *task {
	for i, t := range q.tasks {
		if t.due <= now {
			q.tasks = slices.Delete(q.tasks, i, i+1)
			return t
		}
	}
	return nil
}

// pool is the least host that a scheduler needs. Each of its helpers returns once all has come to rest.
type pool struct {
	sched.Scheduler
	queue        fakeQueue
	over         chan struct{} // ends every task
	prepared     chan struct{} // if not nil, new workers wait for it
	abandoned    error
	tendings     int
	terminations int
	disagreed    bool // WouldQueueQuietly has said yes where Admit has not
}

// withPool runs a test in a bubble, and then checks that the pool terminates exactly once.
func withPool(t *testing.T, limits sched.Limits, test func(*testing.T, *pool)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		p := &pool{over: make(chan struct{})}
		p.Init(&p.queue, p)
		p.configure(limits)
		defer func() {
			p.locked(func() { p.Stop(); p.queue.tasks = nil })
			close(p.over)
			synctest.Wait()
			assert.Equal(t, ctl.Terminated, p.State())
			assert.Equal(t, 1, p.terminations)
			assert.False(t, p.disagreed)
		}()
		test(t, p)
	})
}

func (p *pool) NewWorker() *sched.Worker {
	w := &worker{pool: p}
	w.place.Body = w
	return &w.place
}

func (p *pool) FailQueued(cause error) { p.abandoned, p.queue.tasks = cause, nil }
func (p *pool) Tend()                  { p.tendings++ }
func (p *pool) Terminating()           { p.terminations++ }

func (p *pool) locked(do func()) {
	p.Lock()
	do()
	p.Unlock()
	synctest.Wait()
}

func (p *pool) configure(limits sched.Limits) {
	p.locked(func() { p.Configure(limits); p.StartNeededWorkers() })
}

func (p *pool) snapshot() (s sched.Snapshot) {
	p.locked(func() { s = p.Snapshot() })
	return s
}

func (p *pool) submit() *task { return p.offer(0, sched.Request{}, nil) }

func (p *pool) schedule(delay time.Duration) *task {
	return p.offer(p.Clock().Read().Add(delay), sched.Request{Delayed: true}, nil)
}

func (p *pool) submitOrWait(abort <-chan struct{}) *task {
	return p.offer(0, sched.Request{Waits: true}, abort)
}

// offer submits on a goroutine of its own. A task is placed as Full for as long as that is blocked.
func (p *pool) offer(due sched.Instant, request sched.Request, abort <-chan struct{}) *task {
	t := &task{due: due, done: make(chan struct{})}
	submitter := &sched.Submitter{Push: func() { p.queue.tasks, t.placed = append(p.queue.tasks, t), sched.InQueue }}
	go func() {
		p.Lock()
		wouldQueue := !request.Delayed && p.WouldQueueQuietly()
		t.placed = p.Admit(&request)
		p.disagreed = p.disagreed || wouldQueue && t.placed != sched.InQueue
		for t.placed == sched.Full && request.Waits && t.wait != sched.Aborted {
			t.wait = p.AwaitRoom(&request, submitter, abort)
			if t.wait == sched.Admitted {
				return
			}
			if t.wait == sched.TryAgain {
				t.placed = p.Admit(&request)
			}
		}
		if t.placed == sched.InQueue || t.placed == sched.OnNewWorker {
			p.queue.tasks = append(p.queue.tasks, t)
			p.Counts.Accepted++
		}
		p.Unlock()
	}()
	synctest.Wait()
	return t
}

func finish(tasks ...*task) {
	for _, t := range tasks {
		close(t.done)
		synctest.Wait()
	}
}

// pass moves the bubble's clock.
func pass(d time.Duration) {
	synctest.Sleep(d)
}

type worker struct {
	pool  *pool
	place sched.Worker
}

func (w *worker) Interrupt() {}

func (w *worker) Main() {
	if w.pool.prepared != nil {
		<-w.pool.prepared
	}
	for t := w.awaitTask(); t != nil; t = w.awaitTask() {
		select {
		case <-t.done:
		case <-w.pool.over:
		}
	}
}

func (w *worker) awaitTask() (t *task) {
	p := w.pool
	p.Lock()
	p.Release(&w.place)
	for awake := true; awake; awake = p.awaitTask(&w.place) {
		if p.MayTake() {
			t = p.queue.pop(p.Clock().Refresh())
		}
		if t != nil {
			t.taker.Store(w)
			p.Took(&w.place)
			p.Unlock()
			return t
		}
	}
	return nil
}

// awaitTask is called with the lock, and returns with it unless the worker has been retired.
func (p *pool) awaitTask(w *sched.Worker) (awake bool) {
	lookAgain, _ := p.AwaitTask(w, false)
	if lookAgain {
		return true
	}
	w.Sleep()
	if w.Retired() {
		return false
	}
	p.Lock()
	return true
}
