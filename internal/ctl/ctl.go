// Package ctl is the control word that every pool shares: a run state and a
// worker count in one 32-bit value. No other package knows its layout.
package ctl

import "sync/atomic"

const countBits = 29

// MaxWorkers is the largest count that a word holds.
const MaxWorkers = 1<<countBits - 1

// State is a run state. States compare in the order of a pool's life.
type State int32

// The five states.
const (
	Running    State = iota - 1 // accepts tasks
	Shutdown                    // refuses tasks, runs those queued
	Stop                        // refuses tasks, has handed back those queued
	Tidying                     // no worker is left; the terminated hook runs
	Terminated                  // the hook has ended
)

// Word holds a State in its top 3 bits and a count in the other 29, so words
// order by state first and only a running pool's word is negative.
type Word int32

// Pack builds a word from a count between 0 and MaxWorkers.
func Pack(s State, workers int) Word { return Word(s)<<countBits | Word(workers) }

// State returns the run state.
func (w Word) State() State { return State(w >> countBits) }

// Workers returns the worker count.
func (w Word) Workers() int { return int(w & MaxWorkers) }

// WithWorker counts one more worker, unless the count is full or the pool has stopped.
func (w Word) WithWorker() (Word, bool) {
	if w.Workers() == MaxWorkers || w.State() >= Stop {
		return w, false
	}
	return w + 1, true
}

// WithoutWorker counts one worker fewer, unless there is none.
func (w Word) WithoutWorker() (Word, bool) {
	if w.Workers() == 0 {
		return w, false
	}
	return w - 1, true
}

// WithState takes a legal forward step and refuses any other.
func (w Word) WithState(to State) (Word, bool) {
	from, legal := w.State(), false
	switch to {
	case Shutdown, Stop:
		legal = from < to
	case Tidying:
		legal = (from == Shutdown || from == Stop) && w.Workers() == 0
	case Terminated:
		legal = from == Tidying
	case Running:
	}
	if !legal {
		return w, false
	}
	return Pack(to, w.Workers()), true
}

// Ctl is a pool's word. Its writers must exclude each other; anyone may read.
type Ctl struct {
	// Written by the holder of the pool's lock. A reader that sees Terminated
	// also sees all that the pool's tasks and hooks wrote.
	word atomic.Int32
}

// Init makes the word Running with no workers.
func (c *Ctl) Init() { c.word.Store(int32(Pack(Running, 0))) }

// Load returns the current word.
func (c *Ctl) Load() Word { return Word(c.word.Load()) }

// AddWorker reports whether the caller may start a worker, now counted.
func (c *Ctl) AddWorker() bool { return c.commit(c.Load().WithWorker()) }

// RemoveWorker reports whether there was a worker to uncount.
func (c *Ctl) RemoveWorker() bool { return c.commit(c.Load().WithoutWorker()) }

// Advance reports whether this call took the step, and so owes its side effects.
func (c *Ctl) Advance(to State) bool { return c.commit(c.Load().WithState(to)) }

func (c *Ctl) commit(w Word, ok bool) bool {
	if ok {
		c.word.Store(int32(w))
	}
	return ok
}
