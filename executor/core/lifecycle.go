package core

import (
	"context"

	"github.com/poolgen/poolgen/internal/cell"
	"github.com/poolgen/poolgen/internal/ctl"
	"github.com/poolgen/poolgen/internal/rt"
)

// tryTerminate reports whether it moved the pool to Tidying; the caller then owes a terminate.
func (p *pool) tryTerminate() bool {
	if p.holds > 0 || p.workers() > 0 || p.backlog() > 0 || !p.ctl.Advance(ctl.Tidying) {
		return false
	}
	if p.ring != nil && p.ring.size > keptRing {
		p.typed.sweep()
	}
	if p.alarm != nil {
		p.alarm.Stop()
	}
	p.trimAt = Never
	return true
}

func (p *pool) terminate() {
	defer func() {
		p.mu.Lock()
		p.ctl.Advance(ctl.Terminated)
		close(p.terminated)
		p.mu.Unlock()
	}()
	p.mu.Lock()
	hook := p.settings.OnTerminated
	p.mu.Unlock()
	if hook != nil {
		p.runHook(p.ctx, "OnTerminated", hook)
	}
}

// AwaitTermination waits until the pool has terminated or ctx ends.
func (p *pool) AwaitTermination(ctx context.Context) error {
	if ctx == nil {
		return cell.ErrNilContext
	}
	if rt.Await(p.terminated, ctx.Done()) || p.ctl.Load().State() == ctl.Terminated {
		return nil
	}
	return ctx.Err()
}

func (p *pool) quiet() bool { return p.busy == 0 && p.queued() == 0 }

// WaitIdle waits for a moment at which nothing is queued or running.
func (p *pool) WaitIdle(ctx context.Context) error {
	if ctx == nil {
		return cell.ErrNilContext
	}
	p.lock()
	if p.drained == nil {
		p.drained = make(chan struct{})
	}
	drained := p.drained
	p.unlock()
	if rt.Await(drained, ctx.Done()) {
		return nil
	}
	return ctx.Err()
}
