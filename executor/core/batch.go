package core

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/sched"
)

// batch is the tasks that one call of a batch handler gets.
//
// Each task goes through the same steps as on any other pool, on a Worker record of its own: its
// member. If no task has a job, a key or a hook to run, members are made only if the batch fails.
type batch[T, R any] struct {
	entries queue.Batch[T]
	given   []T // the handler's own copy, less the tasks that have ended unrun
	members []*Worker[T, R]
	spare   []*Worker[T, R]

	begun, ended int // how many members have come so far
	results      []R // those that no member has been given yet

	finished []*cell.Job // those that are owed a Notify
}

// takeBatch moves the entry that the worker has just taken to a batch, with those that go with it. The lock is held.
func (w *Worker[T, R]) takeBatch() {
	x := w.x
	b, reused := x.batches.Get().(*batch[T, R])
	if !reused {
		b = new(batch[T, R])
	}
	b.entries.KeepsTimes = x.Hooked()
	b.entries.Add(&w.Entry)
	if w.Retries == 0 { // a task that has failed a batch must be able to fail alone
		x.batcher.PopRest(&b.entries)
	}
	w.batch, w.Entry = b, queue.Entry[T]{Retries: w.Retries}
	x.sched.AddBatched(len(b.entries.Tasks) - 1)
}

func (b *batch[T, R]) makeMembers(x *Executor[T, R]) {
	for i := len(b.members); i < len(b.entries.Tasks); i++ {
		if i == len(b.spare) {
			b.spare = append(b.spare, x.newWorker())
		}
		b.spare[i].Entry, b.spare[i].isMember = b.entries.Entry(i), true
	}
	b.members = b.spare[:len(b.entries.Tasks)]
}

// BeginBatch is Begin for a pool that runs batches. Unless no task is left, the handler must be called next.
func (w *Worker[T, R]) BeginBatch() (context.Context, []T) {
	x, b := w.x, w.batch
	w.InUserCode = true
	if b.entries.IsPlain() && !x.Hooked() {
		b.given = append(b.given, b.entries.Tasks...)
	} else {
		b.makeMembers(x)
	}
	for _, member := range b.members {
		b.begun++
		if member.beginMember() {
			b.given = append(b.given, member.Task)
		}
	}
	w.ctx, w.InUserCode = x.ctx, len(b.given) > 0
	if w.InUserCode {
		w.beginAttempt(x.config.Load().Timeout)
	}
	return w.ctx, b.given[:len(b.given):len(b.given)]
}

// beginMember reports whether the task should go to the handler. A BeforeExecute that panics fails only its own task.
func (w *Worker[T, R]) beginMember() (begun bool) {
	defer func() {
		if !begun && w.InUserCode {
			w.fail(recover())
		}
	}()
	return w.Begin() != nil
}

// EndBatch is End for a pool that runs batches. A handler that has no results gives nil.
func (w *Worker[T, R]) EndBatch(results []R, err error) {
	var none R
	given := len(w.batch.given)
	switch {
	case len(results) == given:
		w.endBatch(results, err, mayRetry)
	case err != nil || results == nil && unsafe.Sizeof(none) == 0:
		w.endBatch(nil, err, mayRetry)
	default:
		w.endBatch(nil, fmt.Errorf("executor: the handler returned %d results for a batch of %d tasks", len(results), given), noRetry)
	}
}

func (w *Worker[T, R]) endBatch(results []R, err error, how ending) {
	w.Returned()
	b := w.batch
	isLate := w.timeout != nil && w.timeout.HasRunOut()
	if w.timeout != nil {
		w.endTimeout(false)
	}
	w.ctx = nil
	if err != nil || isLate {
		b.makeMembers(w.x)
	}
	b.results = results
	defer func() { // a hook may call runtime.Goexit
		if b.ended < len(b.members) {
			sched.FinishAside(func() { b.endMembers(err, how, isLate) })
		}
		b.results = nil
	}()
	b.endMembers(err, how, isLate)
}

// endMembers ends the members that have not ended yet.
func (b *batch[T, R]) endMembers(err error, how ending, isLate bool) {
	for b.ended < len(b.members) {
		member, wasBegun := b.members[b.ended], b.ended < b.begun
		b.ended++
		if !wasBegun && member.Job.Tracked() && !member.start(member.Job) {
			member.skipped = true
		}
		if member.skipped || wasBegun && !member.InUserCode {
			continue
		}
		var result R
		results := b.results
		if len(results) > 0 {
			result, b.results = results[0], results[1:]
		}
		member.hadCompany, member.isLate = len(b.given) > 1, isLate
		member.end(result, err, how)
	}
}

// concludeBatch is conclude for a worker that holds a batch.
func (w *Worker[T, R]) concludeBatch() {
	x, b := w.x, w.batch
	w.batch, w.Retries = nil, 0
	x.sched.AddBatched(1 - len(b.entries.Tasks))
	retried := x.sched.Counts.Retried
	for _, member := range b.members {
		job := member.letGo()
		if job != nil {
			b.finished = append(b.finished, job)
		}
	}
	if x.sched.Counts.Retried > retried+1 {
		x.sched.StartWorkersForRetries()
	}
	b.entries.Reset()
	clear(b.given)
	b.given, b.members, b.begun, b.ended = b.given[:0], nil, 0, 0
	if len(b.finished) == 0 {
		x.batches.Put(b)
		return
	}
	x.sched.Later(func() {
		for _, job := range b.finished {
			job.Notify()
		}
		clear(b.finished)
		b.finished = b.finished[:0]
		x.batches.Put(b)
	})
}
