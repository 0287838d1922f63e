// Package layout holds every conversion in the project that relies on how memory is
// laid out, and asserts that layout at compile time.
//
// A task's record is one allocation, so that a submit makes only one:
//
//	+--------+----------+------+
//	| result | cell.Job | task |   (only a timer holds its task)
//	+--------+----------+------+
//
// Queues and the scheduler pass the job around without knowing the other two types.
// Those who know them find them by position. A job is as strictly aligned as any Go
// type, so the position of either neighbour does not depend on the other.
package layout

import (
	"sync/atomic"
	"unsafe"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/cell"
)

const strictestAlignment = unsafe.Alignof(atomic.Int64{})

// Each index must be 0, or the package does not compile.
var _ = [...]struct{}{
	[1]struct{}{}[unsafe.Alignof(cell.Job{})-strictestAlignment],
	[1]struct{}{}[unsafe.Sizeof(cell.Job{})%strictestAlignment],
	[1]struct{}{}[unsafe.Offsetof(cell.Cell[struct{}]{}.Job)],
	[1]struct{}{}[unsafe.Offsetof(cell.Cell[byte]{}.Job)-strictestAlignment],

	// A future or a timer is nothing but a pointer to its cell, and a group nothing but a cell.Group.
	[1]struct{}{}[unsafe.Sizeof(executor.Future[int]{})-unsafe.Sizeof(cell.Job{}.Handle)],
	[1]struct{}{}[unsafe.Sizeof(executor.Timer[int]{})-unsafe.Sizeof(cell.Job{}.Handle)],
	[1]struct{}{}[unsafe.Sizeof(executor.Group[int]{})-unsafe.Sizeof(cell.Group[int](nil))],
}

type withTask[T any] struct {
	job  cell.Job
	task T
}

// NewJob returns a job with a result.
func NewJob[R any]() *cell.Job { return &new(cell.Cell[R]).Job }

// NewJobWithTask returns a job with a result and a task.
func NewJobWithTask[T, R any]() *cell.Job {
	return &new(struct {
		result R
		rest   withTask[T]
	}).rest.job
}

// Cell returns the cell of a job that was made with a result of type R. Any job
// will do if R has no size.
func Cell[R any](job *cell.Job) *cell.Cell[R] {
	var c *cell.Cell[R]
	return (*cell.Cell[R])(unsafe.Add(unsafe.Pointer(job), -int(unsafe.Offsetof(c.Job))))
}

// Task returns the task of a job that was made with one of type T.
func Task[T any](job *cell.Job) *T { return &(*withTask[T])(unsafe.Pointer(job)).task }

// Future returns the future of a job that was made with a result of type R. It lives
// inside the job and points to the cell, so a copy of it is as good as the original.
func Future[R any](job *cell.Job) *executor.Future[R] {
	job.Handle = unsafe.Pointer(Cell[R](job))
	return (*executor.Future[R])(unsafe.Pointer(&job.Handle))
}

// Timer is Future for a scheduled task.
func Timer[R any](job *cell.Job) *executor.Timer[R] {
	return (*executor.Timer[R])(unsafe.Pointer(Future[R](job)))
}

// Group returns the group that users see for the pool's side of it.
func Group[T any](group *cell.Group[T]) *executor.Group[T] {
	return (*executor.Group[T])(unsafe.Pointer(group))
}

// Node returns the node that SetNode has noted in a job, or nil.
func Node[N any](job *cell.Job) *N { return (*N)(job.Node) }

// SetNode notes in a job which node of its queue holds it.
func SetNode[N any](job *cell.Job, node *N) { job.Node = unsafe.Pointer(node) }

// Ticket points to a record of a queue's, whose type only that queue knows. An interface would make every entry a word longer.
type Ticket struct{ record unsafe.Pointer }

// NewTicket returns a ticket for a record.
func NewTicket[N any](record *N) Ticket { return Ticket{unsafe.Pointer(record)} }

// FromTicket returns the record of a ticket that was made for one of type N.
func FromTicket[N any](t Ticket) *N { return (*N)(t.record) }
