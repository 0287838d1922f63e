package core

import (
	"context"

	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/rt"
	"github.com/poolgen/poolgen/internal/sched"
	"github.com/poolgen/poolgen/internal/taskctx"
)

// taskSet is what a group and a stream have in common: a context for their tasks, and one job
// that stands for them all. That job is watched and waited for, so the tasks need not be.
type taskSet struct {
	whole       cell.Job
	wholeOrigin cell.Origin
	origin      cell.Origin // of the tasks
	sched       *sched.Scheduler

	// The tasks' parent. It is an allocation of its own, or their subtasks would keep the set, and it its parent.
	scope *taskctx.Scope
}

// open begins a set of some kind of task. The owner must be a cell.Expirer.
func (b *taskSet) open(ctx context.Context, home *cell.Home, s *sched.Scheduler, kind cell.Kind, owner cell.Batch) {
	b.wholeOrigin = cell.Origin{Kind: cell.Whole, Home: home, Batch: owner}
	b.origin = cell.Origin{Kind: kind, Home: home, Batch: owner}
	b.whole.Origin = &b.wholeOrigin
	b.whole.Adopt(ctx)
	b.sched, b.scope = s, b.whole.NewScope()
	s.Watch(&b.whole)
}

// awaitScopeEnd must begin an Expire. A context ends its children one at a time, so news of
// its end can come before the scope has ended, and the tasks take their error from the scope.
func (b *taskSet) awaitScopeEnd() {
	if b.scope.Err() == nil {
		rt.Await(b.scope.Done(), nil)
	}
}

// close ends a set whose tasks have all ended. It may be repeated.
func (b *taskSet) close() {
	b.scope.Close()
	b.sched.Unwatch(&b.whole)
	b.whole.End(cell.Queued, cell.Outcome{Phase: cell.Succeeded})
}
