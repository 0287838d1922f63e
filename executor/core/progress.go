package core

import (
	"sync/atomic"

	"github.com/poolgen/poolgen/internal/rt"
)

// progress is a count that only rises, and that one goroutine at a time can wait for.
type progress struct {
	// Written by those who make progress, which it publishes. They then read wakeAt.
	count atomic.Uint64
	// Set by the waiter, which then reads count again, so one of them sees the other.
	// Whoever clears it gives the permit. It is 0 while nobody waits.
	wakeAt atomic.Uint64
	parker *rt.Parker

	_ [rt.CacheLine]byte
}

func (p *progress) set(count uint64) {
	p.count.Store(count)
	p.wake(count)
}

func (p *progress) increment() uint64 {
	count := p.count.Add(1)
	p.wake(count)
	return count
}

func (p *progress) wake(count uint64) {
	at := p.wakeAt.Load()
	if at != 0 && count >= at && p.wakeAt.CompareAndSwap(at, 0) {
		p.parker.Unpark()
	}
}

// await reports false if abort is closed before the count has reached n.
func (p *progress) await(n uint64, abort <-chan struct{}) bool {
	for p.count.Load() < n {
		p.wakeAt.Store(n)
		if p.count.Load() < n && !p.parker.Park(abort) {
			return false
		}
	}
	return true
}
