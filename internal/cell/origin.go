package cell

import (
	"context"
	"runtime/pprof"
	"sync"
	"time"

	"github.com/poolgen/poolgen/internal/taskctx"
)

// Kind is the way in that a job came by. It decides what the handler's context is,
// and where an error goes.
type Kind uint8

// The kinds. Those up to Series have nobody who must look at the result.
const (
	// Values is no task's record. It brings a context's values to any number of tasks from ExecuteContext.
	Values Kind = iota
	// Executed is a task from Execute that needs a record after all, to be found again.
	Executed
	// Timer is a scheduled task that runs once.
	Timer
	// Series is a scheduled task that runs again and again.
	Series
	// Submitted is a task whose submitter has its future.
	Submitted
	// Called is a task from Do, whose context outlives it.
	Called
	// Grouped is a task of a group. Its parent is the group's scope.
	Grouped
	// Invoked is a task of InvokeAll or InvokeAny. If it ends after its parent, its result is ignored.
	Invoked
	// Streamed is a task of a stream. It shares the stream's context, so that its record can be used again.
	Streamed
	// Whole stands for a whole group or stream, so that it can be watched and waited for as a task is.
	Whole
	// Promised is a future that user code completes.
	Promised
)

// ReportsErrors reports whether a handler's error goes to OnError.
func (k Kind) ReportsErrors() bool { return k <= Series }

// Detached reports whether the submitter's context gives only values, and cannot end the task.
func (k Kind) Detached() bool { return k <= Executed }

// Origin is what the jobs from one way in have in common.
type Origin struct {
	Kind   Kind
	Home   *Home
	Batch  Batch // nil unless the jobs belong to one
	Shared *Job  // for the kind Streamed, the job whose context every handler gets
	Plan   Plan  // nil unless the one job is a series, or a timer on the wall clock
}

// Batch is a call that owns many jobs: a group, a stream or InvokeAny. Its methods
// are called with no lock held.
type Batch interface {
	// Ended is called once for each job of the batch, after the job has ended.
	Ended(*Job)
}

// Expirer is a Batch that has a job of the kind Whole.
type Expirer interface {
	// Expire withdraws the batch's queued tasks, because its context has ended.
	Expire()
}

// Plan says when a timer runs. Package timers has the one implementation.
type Plan interface{ Repeats() bool }

// Pool is what a future asks of the pool that has its task.
type Pool interface {
	// Stop cancels a job that has not started, and reports whether it did.
	Stop(*Job) bool
	// Expire ends a job that has not started, because its parent has ended.
	Expire(*Job)
	// Awaited says that somebody is about to sleep on a job without watching its parent.
	Awaited()
	// RunHere runs a job that has not started on the calling goroutine, if the pool allows that.
	RunHere(waiter context.Context, job *Job)
	// StopTimer, Delay and Reschedule are a timer's methods.
	StopTimer(*Job) bool
	Delay(*Job) time.Duration
	Reschedule(*Job, time.Duration) bool
	// DelayTermination keeps the pool from terminating until release is called.
	DelayTermination() (release func())
	// RunCallback calls a function from OnDone, and logs its panic.
	RunCallback(func())
}

// Home is what all the jobs of one pool have in common.
type Home struct {
	Pool    Pool
	Stopper taskctx.Stopper

	labels pprof.LabelSet
	// Labels holds the workers' profile label, and nothing else.
	Labels context.Context

	// The sleepers of goroutines that have waited on a future. Each pool has its
	// own, because a channel belongs to the synctest bubble that made it.
	sleepers sync.Pool
}

// Init prepares the home of a new pool.
func (h *Home) Init(pool Pool, name string) {
	h.Pool, h.labels = pool, pprof.Labels("pool", name)
	h.Labels = pprof.WithLabels(context.Background(), h.labels)
	h.Stopper.Init(context.WithValue(h.Labels, homeKey{}, h))
}
