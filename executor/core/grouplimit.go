package core

import (
	"fmt"
	"slices"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/queue"
	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/rt"
)

// groupLimit is the state of a group that has had a SetLimit. The group's lock guards it.
type groupLimit[T any] struct {
	most     int64
	freed    chan struct{} // if not nil, it is closed when a task ends or the limit changes
	heldBack heldBack[T]
}

// heldBack is a fork's tasks that have entered the group and wait for the limit, oldest first.
type heldBack[T any] struct {
	refused []queue.Entry[T] // those that met a full pool; they come first, from the end
	waiting []queue.Entry[T]
}

func (h *heldBack[T]) len() int { return len(h.refused) + len(h.waiting) }

func (h *heldBack[T]) takeOldest() (e queue.Entry[T]) {
	last := len(h.refused) - 1
	if last >= 0 {
		e, h.refused[last] = h.refused[last], e
		h.refused = h.refused[:last]
	} else {
		e, h.waiting[0] = h.waiting[0], e
		h.waiting = h.waiting[1:]
	}
	return e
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
	submitted := g.unfinished.Load() - int64(limit.heldBack.len())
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
	fits := g.isBelowLimit() && (limit.heldBack.len() == 0 || mode == waiting)
	if !fits && mode == NoWait {
		g.mu.Unlock()
		return executor.ErrFull
	}
	entered := g.enter()
	if entered && !fits {
		limit.heldBack.waiting = append(limit.heldBack.waiting, queue.Entry[T]{Task: task, Job: job})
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
	maySubmit := g.maySubmitHeldBack()
	g.mu.Unlock()
	if freed != nil {
		close(freed)
	}
	switch {
	case !maySubmit:
	case g.x.traits.CallsUserCode || g.x.config.Load().Spawn != nil:
		// The caller may be a worker between two tasks, which must survive a runtime.Goexit in that code.
		done := make(chan struct{})
		rt.Go(func() {
			defer close(done)
			g.submitAllAllowed()
		})
		rt.Await(done, nil)
	default:
		g.submitAllAllowed()
	}
}

func (g *group[T, R]) submitAllAllowed() {
	for more := true; more && g.scope.Err() == nil; {
		more = g.submitHeldBack(tryLater)
	}
}

// maySubmitHeldBack needs the lock.
func (g *group[T, R]) maySubmitHeldBack() bool {
	limit := g.limit.Load()
	return limit != nil && limit.heldBack.len() > 0 && g.isBelowLimit()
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
	e := limit.heldBack.takeOldest()
	g.mu.Unlock()
	if g.submit(e.Job, e.Task, mode) != executor.ErrFull { //nolint:errorlint // it comes unwrapped
		return true
	}
	// The pool is full, so Wait must run the task.
	g.mu.Lock()
	limit.heldBack.refused = append(limit.heldBack.refused, e)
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
	entries := slices.Concat(limit.heldBack.refused, limit.heldBack.waiting)
	limit.heldBack = heldBack[T]{}
	g.mu.Unlock()
	for _, e := range entries {
		e.Job.End(cell.Queued, e.Job.Expired())
	}
}
