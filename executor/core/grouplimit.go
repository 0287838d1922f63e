package core

import (
	"fmt"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/rt"
)

// groupLimit is the state of a group that has had a SetLimit. The group's lock guards it.
type groupLimit[T any] struct {
	most     int64
	freed    chan struct{}    // if not nil, it is closed when a task ends or the limit changes
	heldBack []queue.Entry[T] // a fork's tasks that have entered the group and wait for the limit
}

func (g *group[T, R]) SetLimit(n int) {
	g.mu.Lock()
	if n < 1 {
		g.misuse = fmt.Errorf("executor: the group's limit is %d; it must be 1 or more", n)
		g.mu.Unlock()
		return
	}
	g.limit.CompareAndSwap(nil, new(groupLimit[T]))
	g.limit.Load().most = int64(n)
	g.mu.Unlock()
	g.useFreedLimit()
}

// isBelowLimit needs the lock.
func (g *group[T, R]) isBelowLimit() bool {
	limit := g.limit.Load()
	submitted := g.unfinished.Load() - int64(len(limit.heldBack))
	if !g.waited {
		submitted--
	}
	return submitted < limit.most
}

func (g *group[T, R]) addWithinLimit(job *cell.Job, task T, mode Mode) error {
	limit := g.limit.Load()
	g.mu.Lock()
	for mode == waiting && !g.isBelowLimit() && !hasEnded(&g.whole) {
		if limit.freed == nil {
			limit.freed = make(chan struct{})
		}
		freed := limit.freed
		g.mu.Unlock()
		if !rt.Await(freed, g.scope.Done()) {
			err := canceledBy(g.scope)
			g.fail(err)
			return err
		}
		g.mu.Lock()
	}
	fits := g.isBelowLimit() && (len(limit.heldBack) == 0 || mode == waiting)
	if !fits && mode == NoWait {
		g.mu.Unlock()
		return executor.ErrFull
	}
	entered := g.enter()
	if entered && !fits {
		limit.heldBack = append(limit.heldBack, queue.Entry[T]{Task: task, Job: job})
	}
	g.mu.Unlock()
	switch {
	case !entered:
		return g.refuseLate()
	case fits:
		return g.submit(job, task, mode)
	case g.scope.Err() != nil: // Expire may have been and gone
		g.Expire()
	default:
		g.useFreedLimit()
	}
	return nil
}

// useFreedLimit lets in the tasks that the limit now allows.
func (g *group[T, R]) useFreedLimit() {
	limit := g.limit.Load()
	g.mu.Lock()
	freed := limit.freed
	limit.freed = nil
	g.mu.Unlock()
	if freed != nil {
		close(freed)
	}
	for g.scope.Err() == nil && g.submitHeldBack(tryLater) {
	}
}

// maySubmitHeldBack needs the lock.
func (g *group[T, R]) maySubmitHeldBack() bool {
	limit := g.limit.Load()
	return limit != nil && len(limit.heldBack) > 0 && g.isBelowLimit()
}

// submitHeldBack submits the oldest task that is held back, if the limit and the pool allow, and reports whether it did.
func (g *group[T, R]) submitHeldBack(mode Mode) bool {
	limit := g.limit.Load()
	if limit == nil {
		return false
	}
	g.mu.Lock()
	if !g.maySubmitHeldBack() {
		g.mu.Unlock()
		return false
	}
	e := limit.heldBack[0]
	limit.heldBack[0] = queue.Entry[T]{}
	limit.heldBack = limit.heldBack[1:]
	g.mu.Unlock()
	if g.submit(e.Job, e.Task, mode) != executor.ErrFull { //nolint:errorlint // it comes unwrapped
		return true
	}
	// The pool is full, so Wait must run the task. It goes last, as putting it first would move all the others.
	g.mu.Lock()
	limit.heldBack = append(limit.heldBack, e)
	g.mu.Unlock()
	if g.scope.Err() != nil {
		g.expireHeldBack()
	}
	g.whole.Wake()
	return false
}

func (g *group[T, R]) expireHeldBack() {
	limit := g.limit.Load()
	if limit == nil {
		return
	}
	g.mu.Lock()
	entries := limit.heldBack
	limit.heldBack = nil
	g.mu.Unlock()
	for _, e := range entries {
		e.Job.End(cell.Queued, e.Job.Expired())
	}
}
