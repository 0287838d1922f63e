package taskctx

import (
	"context"
	"sync"
)

// Stopper holds the contexts that end when a pool stops, whether or not a task is running.
type Stopper struct {
	ctx    context.Context
	cancel context.CancelCauseFunc

	// This is an allocation of its own, because a long-lived parent keeps it, and must not keep the pool.
	joined *joined
}

// joined is the contexts that Join has returned and that have not ended, by their parents' channels.
type joined struct {
	mu     sync.Mutex // never held across a call
	byDone map[<-chan struct{}]*standard
}

// Init prepares the stopper of a pool. Its context has the given one's values.
func (s *Stopper) Init(values context.Context) {
	s.ctx, s.cancel = context.WithCancelCause(values)
	s.joined = new(joined)
}

// Context returns the context that Stop ends.
func (s *Stopper) Context() context.Context { return s.ctx }

// Stop ends the stopper's context, and each one that Join has returned.
func (s *Stopper) Stop(cause error) {
	s.cancel(cause)
	s.joined.mu.Lock()
	all := s.joined.byDone
	s.joined.byDone = nil
	s.joined.mu.Unlock()
	for _, ctx := range all {
		ctx.cancel(cause)
	}
}

// Join returns a context that ends with parent or at Stop, and in no other way.
// Its values mean nothing. Such a context stays registered with its parent, so
// parents that end together share one, or a long-lived parent would collect them.
func (s *Stopper) Join(parent context.Context) context.Context {
	done := parent.Done()
	if done == nil {
		return s.ctx
	}
	all := s.joined
	all.mu.Lock()
	shared := all.byDone[done]
	all.mu.Unlock()
	if shared != nil && parent.Err() == nil { // contexts that ended early share a channel, but no cause
		return shared.Context
	}

	own := new(standard)
	own.Context, own.cancel = context.WithCancelCause(Canceler(parent))
	if own.Err() != nil {
		return own.Context
	}
	shared = all.share(done, own)
	if shared != own {
		own.cancel(nil)
		return shared.Context
	}
	if s.ctx.Err() != nil { // Stop may have come before share
		own.cancel(context.Cause(s.ctx))
	}
	context.AfterFunc(own.Context, func() { all.forget(done) })
	return own.Context
}

// share records a joined context unless a rival has, and returns the one that is recorded.
func (j *joined) share(done <-chan struct{}, ctx *standard) *standard {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.byDone == nil {
		j.byDone = map[<-chan struct{}]*standard{}
	}
	if j.byDone[done] == nil {
		j.byDone[done] = ctx
	}
	return j.byDone[done]
}

func (j *joined) forget(done <-chan struct{}) {
	j.mu.Lock()
	defer j.mu.Unlock()
	delete(j.byDone, done)
	if len(j.byDone) == 0 { // a map does not shrink by itself
		j.byDone = nil
	}
}
