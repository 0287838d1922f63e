package core

import (
	"context"
	"sync/atomic"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/rt"
	"github.com/poolgen/poolgen/internal/sched"
	"github.com/poolgen/poolgen/internal/taskctx"
)

// Worker is the state of one worker, or of one guest. Generated code runs its Entry and,
// while it can, takes the next one without the lock. Everything slower happens here.
type Worker[T, R any] struct {
	// Entry is the task that the worker holds.
	queue.Entry[T]

	// InUserCode is set while the handler or BeforeExecute runs. A panic is recovered only then.
	InUserCode bool

	// Outpaced is set by a getTask that has left the queue to faster rivals.
	Outpaced bool

	// Labels must be intact when a task starts.
	Labels taskctx.Labels

	handed     bool // a submitter has put a task in Entry
	begun      bool // the job is Running already
	unaccepted bool // the task runs under caller_runs
	skipped    bool // the job ended before the worker could start it
	failed     bool
	isMember   bool // it holds one task of a batch, and has no goroutine or place of its own
	hadCompany bool // other tasks were in that batch
	isLate     bool // the attempt's timeout has run out

	x        *Executor[T, R]
	record   sched.Worker
	reminder cell.Reminder
	state    *WorkerState[T, R] // nil unless the pool has state, and the worker has made its own
	batch    *batch[T, R]       // nil unless the worker holds one

	// From Begin to End, if the task has hooks to run, a timeout or an earlier attempt.
	ctx       context.Context
	hooks     *Config[T]
	timeout   *cell.Timeout
	startedAt queue.Instant // kept only for timings and for shedding
	timing    timing[T]

	// From End until the worker has taken its next task, or the lock.
	finished  *cell.Job
	outcome   cell.Outcome
	endedAt   queue.Instant
	justEnded *Config[T]      // if not nil, a task that starts under this config can take endedAt for its start
	retryAt   queue.Instant   // 0 unless the task is to be tried again
	retryCtx  context.Context // for OnError, should that not happen after all

	// Stored by the worker before a tracked job's handler runs, after which it reads the pool's
	// state. ShutdownNow writes the state and then reads this, so one of them interrupts the job.
	current atomic.Pointer[cell.Job]

	_ [rt.CacheLine]byte // workers are allocated side by side, and each writes its own for every task
}

func (x *Executor[T, R]) newWorker() *Worker[T, R] {
	w := &Worker[T, R]{x: x}
	w.record.Body = w
	return w
}

// Main is the worker's goroutine.
func (w *Worker[T, R]) Main() {
	w.ResetLabels()
	retired := false
	defer func() {
		if !retired {
			w.exit(recover())
		}
	}()
	for !retired {
		if w.x.parts.OpenState == nil {
			retired = w.serve(w.x.parts.RunWorker)
		} else {
			retired = !w.openState() || w.serve(w.state.Run)
		}
		if w.state != nil {
			w.closeState()
		}
	}
}

// serve runs tasks until the worker is retired or a task panics, so that recovering costs
// a deferred call for each panic and not for each task.
func (w *Worker[T, R]) serve(run func(*Worker[T, R])) (retired bool) {
	defer w.recoverTask()
	for {
		if !w.Labels.Intact() {
			w.ResetLabels()
		}
		w.justEnded = nil
		for !w.handed {
			mustSleep := w.record.OnLoan() && w.tryOfferAgain() || !w.takeNext()
			if !mustSleep {
				break
			}
			w.record.Sleep()
			if !w.handed && w.record.Retired() {
				return true
			}
		}
		w.handed = false
		run(w)
	}
}

// exit replaces a worker whose goroutine is ending because user code has called runtime.Goexit.
// A panic that comes this far is the pool's own, and must end the program.
func (w *Worker[T, R]) exit(recovered any) {
	if recovered != nil {
		panic(recovered)
	}
	defer w.replace()
	if w.state != nil {
		w.closeState()
	}
}

func (w *Worker[T, R]) replace() {
	s := &w.x.sched
	s.Lock()
	if w.record.Retired() { // it was running OnTerminated, or closing its state
		s.Unlock()
		return
	}
	s.EndOffer(&w.record)
	if w.record.Busy() {
		w.conclude()
	}
	s.Release(&w.record)
	s.Replace(&w.record)
	s.Unlock()
}

// takeNext is the slow half of getTask. It lets go of the last task and takes the next, under the
// lock. If it reports false, the worker must sleep.
func (w *Worker[T, R]) takeNext() bool {
	x, s, wokeCaller := w.x, &w.x.sched, w.finished.HasCaller()
	s.LockBusy()
	s.EndOffer(&w.record)
	if w.record.Busy() {
		w.conclude()
	}
	s.Release(&w.record)
	if w.Outpaced {
		w.Outpaced = false
		s.StepAside()
	}
	for !s.MayTake() || !w.take() {
		lookAgain, isOffered := s.AwaitTask(&w.record, wokeCaller)
		if isOffered {
			x.offered.Get() // the entry from its last offer may be unused, and those must not pile up
			x.offered.Put(w)
		}
		if !lookAgain {
			return false
		}
	}
	s.Took(&w.record)
	s.Unlock()
	return true
}

// take takes the worker's next task or batch, if one is ready. The lock is held.
func (w *Worker[T, R]) take() bool {
	x := w.x
	if len(x.arrivals.list) > 0 {
		x.arrivals.oldest() // so that a pool that goes idle keeps no task that has run
	}
	if x.batcher == nil {
		return x.pop(&w.Entry)
	}
	x.sched.RevokeSubmits()
	found := x.pop(&w.Entry)
	if found {
		w.takeBatch()
	}
	return found
}

// LockToTake takes the pool's lock for a busy worker, and reports whether it may take its next
// task straight from the queue. The queue does not hear that the last one has ended.
func (w *Worker[T, R]) LockToTake() bool {
	w.x.sched.LockBusy()
	return w.x.sched.MayTakeQuietly()
}

// Unlock must follow LockToTake, whatever that has said.
func (w *Worker[T, R]) Unlock() { w.x.sched.UnlockUnchanged() }

// ResetLabels undoes whatever a handler has done to the worker's profile labels.
func (w *Worker[T, R]) ResetLabels() { w.Labels.Set(w.x.home.Labels) }

// Interrupt cancels the context of the task that the worker is running.
func (w *Worker[T, R]) Interrupt() {
	job := w.current.Load()
	if job != nil && !job.Phase().Final() {
		job.Interrupt(executor.ErrShutdown)
	}
}
