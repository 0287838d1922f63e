package taskctx

import (
	"context"
	"sync"
)

// Stopper holds the contexts that end when a pool stops, whether or not a task is running.
type Stopper struct {
	ctx    context.Context
	cancel context.CancelCauseFunc

	mu     sync.Mutex // never held across a call
	joined map[<-chan struct{}]*standard
}

// Init prepares the stopper of a pool. Its context has the given one's values.
func (s *Stopper) Init(values context.Context) { s.ctx, s.cancel = context.WithCancelCause(values) }

// Context returns the context that Stop ends.
func (s *Stopper) Context() context.Context { return s.ctx }

// Stop ends the stopper's context, and each one that Join has returned.
func (s *Stopper) Stop(cause error) {
	s.cancel(cause)
	s.mu.Lock()
	joined := s.joined
	s.joined = nil
	s.mu.Unlock()
	for _, ctx := range joined {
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
	s.mu.Lock()
	shared := s.joined[done]
	s.mu.Unlock()
	if shared != nil && parent.Err() == nil { // contexts that ended early share a channel, but no cause
		return shared.Context
	}

	own := new(standard)
	own.Context, own.cancel = context.WithCancelCause(Canceler(parent))
	if own.Err() != nil {
		return own.Context
	}
	shared = s.share(done, own)
	if shared != own {
		own.cancel(nil)
		return shared.Context
	}
	if s.ctx.Err() != nil { // Stop may have come before share
		own.cancel(context.Cause(s.ctx))
	}
	context.AfterFunc(own.Context, func() { s.forget(done) })
	return own.Context
}

// share records a joined context unless a rival has, and returns the one that is recorded.
func (s *Stopper) share(done <-chan struct{}, ctx *standard) *standard {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.joined == nil {
		s.joined = map[<-chan struct{}]*standard{}
	}
	if s.joined[done] == nil {
		s.joined[done] = ctx
	}
	return s.joined[done]
}

func (s *Stopper) forget(done <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.joined, done)
	if len(s.joined) == 0 { // a map does not shrink by itself
		s.joined = nil
	}
}
