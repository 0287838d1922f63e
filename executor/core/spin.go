package core

import (
	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/rt"
)

// Lengths of spins, in cycles.
const (
	backoffCycles = 4000 // after a lost compare-and-swap
	pollCycles    = 32   // between two looks in a rally
	headStart     = 300  // before Get's first look, which would pull the job from under its worker
)

// Backoff leaves a contended cursor to the winner for a while, which is faster
// for both than passing its cache line back and forth.
func Backoff() { rt.Spin(backoffCycles) }

// Backoff is for a worker that has lost the take at head. If the winner gets few
// tasks meanwhile, they are long and losses rare, so it stops backing off for a while.
func (w *Worker[T, R]) Backoff(head Cursor) {
	const few, retries = 8, 32
	if w.rash > 0 {
		w.rash--
		return
	}
	if Backoff(); w.x.ring.Head().since(head) < few {
		w.rash = retries
	}
}

// Yield lets other goroutines run, such as a submitter that has yet to fill the slot it has claimed.
func Yield() { rt.Yield() }

// lockPatiently backs off from a lock that is held, as from a lost compare-and-swap.
func (p *pool) lockPatiently() {
	for range lockTries {
		if p.mu.TryLock() {
			return
		}
		Backoff()
	}
	p.mu.Lock()
}

// makeWay gives the workers a moment before a submit that would run into them.
func (p *pool) makeWay(policy executor.Policy) {
	if p.ring == nil || p.capacity < 4*Stride {
		return
	}
	if room := p.room(); room > 0 && room < Stride && p.multicore && policy == executor.Block {
		// A small grant would soon bring the submitter back to pull at the head's cache line.
		p.unlock()
		Backoff()
		p.lock()
	}
	// A large ring need not grow if its workers are clearing it briskly, or only lack a processor.
	const rounds, patience, brisk = 256, 2, 16
	for round, slow := 0, 0; round < rounds && slow < patience && p.crowded(); round++ {
		head := p.ring.Head()
		p.unlock()
		Yield()
		Backoff()
		p.lock()
		if slow++; p.ring.Head().since(head) >= brisk {
			slow = 0
		}
	}
}

func (p *pool) crowded() bool {
	return p.ring.size >= crowdedRing && p.ring.Cramped() && p.room() > p.ring.size
}

// poll returns how many times, up to limit, it found done false.
func poll(limit int, done func() bool) (polls int) {
	for ; polls < limit && !done(); polls++ {
		rt.Spin(pollCycles)
	}
	return polls
}
