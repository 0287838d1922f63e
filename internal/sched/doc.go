// Package sched is a pool's scheduler. It decides where a task goes, which worker
// wakes, and when the pool terminates. It never sees a task: it knows the queue only
// through [Queue], and the typed layer above it only through [Host] and [Body].
//
// # Glossary
//
//   - A submitter is a goroutine that offers a task. It is blocked while it waits for room.
//   - A worker is one of the pool's places for running a task, usually with a goroutine.
//   - A guest is a goroutine that runs a task outside those places, as under caller_runs.
//   - The backlog is the queued tasks. Those that could start now are ready; the
//     others, such as timers, are delayed.
//   - A vacancy is a worker that holds no task. Room is the queue's free capacity
//     plus the vacancies that no ready task is waiting for.
//   - A lease lets submitters or workers use the queue without the pool's lock.
//   - To settle is to wake whoever the pool's state calls for. Unlock does it, and UnlockUnchanged has no need to.
//   - An errand is work that the lock's holder leaves for just after its Unlock, such as a hook.
//
// # A worker's states
//
//	      a ready task         it runs                it takes one
//	idle --------------> woken -------> searching -------------------> busy
//	  |  <-----------------------------           <-------------------
//	  |            it finds none                   the task has ended
//	  |
//	  +--> retired: it is surplus, its keep-alive is over, or the pool is shut down
//
// A new worker begins as woken, or as starting while a custom Spawn has yet to run
// it or it is making its state. It goes straight to busy if its submitter hands it a task. So does an idle worker
// whose place a caller borrows. A worker that was made to be borrowed has no
// goroutine until it is first woken. Between loans it is offered, which is idle to
// everybody else. States change only under the lock.
//
// # Lock order
//
// Locks are taken in this order, and any may be skipped:
//
//  1. the core's lock for a walk of the queue;
//  2. the pool's lock;
//  3. the lock of a timer queue's intake, of the context watcher's notes, or of the shedder's history;
//  4. the lock of one job.
//
// The locks of groups, streams, scopes, timeouts, timings and watches are never held together with another.
//
// The wake-up protocol is explained in settle.go, which is the place to start reading.
package sched
