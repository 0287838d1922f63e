package cell

import (
	"context"
	"sync/atomic"

	"github.com/poolgen/poolgen/internal/taskctx"
)

// A handler may submit tasks with its own context, or with one derived from it.
// Its return must not cancel them, and a long chain of them must cost no more than
// a short one. So a job can have two scopes, both made on demand:
//
//   - Its own scope is the handler's context. A task submitted with a derived context
//     holds it open, because nothing can be taken out of the middle of a context.
//   - Its subtask scope is the parent of the tasks submitted with the handler's
//     context itself. It refers to no job, so a finished job is not kept by them.

func (j *Job) ownScope() *taskctx.Scope     { return j.scope(&j.needExtra().own) }
func (j *Job) subtaskScope() *taskctx.Scope { return j.scope(&j.needExtra().subtasks) }

func (j *Job) scope(field *atomic.Pointer[taskctx.Scope]) *taskctx.Scope {
	if field.Load() == nil {
		scope := j.NewScope()
		installed := field.CompareAndSwap(nil, scope)
		if !installed || j.Phase().Final() { // Notify may have been and gone
			scope.Close()
		}
	}
	return field.Load()
}

// NewScope opens a scope below the job's parent.
func (j *Job) NewScope() *taskctx.Scope {
	scope, word := new(taskctx.Scope), j.word.Load()
	_, parentIsScope := j.Parent.(*taskctx.Scope)
	switch {
	case Phase(word&phaseMask).Final() && word&parentFirst == 0 && j.Origin.Kind != Called:
		scope.Init(context.WithoutCancel(j.Parent), nil) // the parent may have ended since, but it was not first
	case parentIsScope:
		scope.Init(j.Parent, nil)
	default:
		parent, held := Inherit(j.Parent, nil)
		scope.Init(parent, held)
		held.Release()
	}
	return scope
}

// Inherit returns the parent for tasks that are submitted to a pool with ctx. If ctx
// comes from a handler, it also returns a scope that the caller must release once
// those tasks have ended.
func Inherit(ctx context.Context, pool *Home) (parent context.Context, held *taskctx.Scope) {
	if ctx == context.Background() {
		return ctx, nil
	}
	var job *Job
	switch ctx := ctx.(type) {
	case *taskContext:
		job = (*Job)(ctx)
	case *callContext:
		job = (*Job)(ctx)
	}
	switch {
	case job == nil:
		held = scopeBehind(ctx)
	case job.Origin.Kind == Grouped && job.Origin.Home == pool:
		// Only its group or its pool can cancel such a job, and both reach these tasks without it.
		held = job.Parent.(*taskctx.Scope)
	default:
		held = job.subtaskScope()
	}
	switch {
	case !held.Hold():
		return ctx, nil
	case job != nil:
		return held, held
	default:
		return ctx, held
	}
}

// Adopt makes ctx, as Inherit sees it, the parent of a new job. If it reports true, the job
// must then be ended, or else be given a ReleaseParent.
func (j *Job) Adopt(ctx context.Context) (holds bool) {
	var held *taskctx.Scope
	j.Parent, held = Inherit(ctx, j.Origin.Home)
	if held != nil {
		j.word.Init(holdsParent)
	}
	return held != nil
}

// ReleaseParent undoes Adopt. Notify calls it.
func (j *Job) ReleaseParent() {
	if j.word.Load()&holdsParent != 0 {
		j.releaseParent()
	}
}

func (j *Job) releaseParent() { scopeBehind(j.Parent).Release() }

// scopeBehind returns the scope that would end ctx when some task returns, or nil.
func scopeBehind(ctx context.Context) *taskctx.Scope {
	scope, isScope := ctx.(*taskctx.Scope)
	if isScope {
		return scope
	}
	job, _ := ctx.Value(jobKey{}).(*Job)
	switch {
	case job == nil || job.Origin.Kind.Detached() || ctx.Done() == nil:
		return nil
	case job.Origin.Kind == Called:
		return scopeBehind(job.Parent)
	default:
		return job.ownScope()
	}
}

// ValuesOf returns a context with the values of ctx and none of a pool's wrappers
// on top, or nil if ctx plainly has no values.
func ValuesOf(ctx context.Context) context.Context {
	for {
		switch wrapper := ctx.(type) {
		case *valuesContext:
			ctx = wrapper.Parent
		case *callContext:
			ctx = wrapper.Parent
		case *taskContext:
			ctx = wrapper.Parent
		case *taskctx.Scope:
			ctx = wrapper.Root()
		default:
			if ctx == context.Background() || ctx == context.TODO() {
				return nil
			}
			return ctx
		}
	}
}

// CallerOf returns the parent for a call of Do with ctx. A call inside another on
// the same pool ends as that one does, so it can skip that one's context.
func (h *Home) CallerOf(ctx context.Context) context.Context {
	outer, nested := ctx.(*callContext)
	if nested && outer.Origin.Home == h {
		return outer.Parent
	}
	return ctx
}

// Runs reports whether ctx comes from a task of this pool that has not ended.
func (h *Home) Runs(ctx context.Context) bool {
	job, _ := ctx.Value(jobKey{}).(*Job)
	hasEnded := job.Tracked() && job.Phase().Final() && job.Phase() != Canceled
	return ctx.Value(homeKey{}) == any(h) && !hasEnded
}
