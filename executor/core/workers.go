package core

import (
	"fmt"

	"github.com/poolgen/poolgen/internal/ctl"
	"github.com/poolgen/poolgen/internal/rt"
)

// role is what the pool counts a worker as. It changes under the lock.
type role uint8

const (
	resting role = iota // idle, or handed to a custom Spawn that may be slow to run it
	searching
	busy
	retired
)

func (p *pool) become(w *waiter, to role) {
	p.tally(w.role, -1)
	p.tally(to, +1)
	w.role = to
}

func (p *pool) tally(r role, delta int) {
	switch r {
	case searching:
		p.searching += delta
	case busy:
		p.busy += delta
	default:
	}
}

func (p *pool) started(w *waiter, as role) {
	p.become(w, as)
	p.largest = max(p.largest, p.workers()-p.spawning)
}

func (p *pool) retire(w *waiter) {
	p.revoke()
	p.become(w, retired)
	p.ctl.RemoveWorker()
}

// addWorker starts a worker in a pool that has not stopped. The worker does
// nothing until the lock is next released, so the caller can still give it a
// task. A custom Spawn runs unlocked; reserve is 1 to keep other submitters
// from counting on this worker meanwhile.
func (p *pool) addWorker(w *waiter, run func(), reserve int) (err error) {
	p.revoke()
	p.ctl.AddWorker()
	spawn := p.settings.Spawn
	if spawn == nil {
		p.started(w, searching)
		rt.Go(run)
		return nil
	}

	p.spawning++
	p.reserved += reserve
	err = errGoexit
	returned := false
	defer func() {
		if err != nil {
			err = fmt.Errorf("executor: starting a worker: %w", err)
			p.typed.survey() // the queue may be abandoned
		}
		p.lock()
		p.revoke()
		p.spawning--
		p.reserved -= reserve
		if err == nil {
			p.started(w, resting)
		} else {
			p.rollBack(w, err)
		}
		w.parker.Unpark()
		if !returned {
			p.unlock()
		}
	}()
	p.unlock()
	guard(func() {
		err = spawn(func() {
			w.parker.Park(nil) // until it is known whether Spawn succeeded
			run()
		})
	}, func(failure error) { err = failure })
	returned = true
	return err
}

// rollBack uncounts a worker that never started.
func (p *pool) rollBack(w *waiter, cause error) {
	p.retire(w)
	if p.unattended() {
		p.typed.abandon(cause)
	}
}

// addWorkersWhile starts workers while wanted says so, and returns how many.
func (p *pool) addWorkersWhile(wanted func(started int) bool) (started int) {
	for wanted(started) {
		if state := p.ctl.Load().State(); state >= ctl.Stop || state == ctl.Shutdown && !p.hasWorkToSpare() {
			break
		}
		if w, run := p.typed.newWorker(); p.addWorker(w, run, 0) != nil {
			break
		}
		started++
	}
	return started
}

// hasWorkToSpare reports whether a new worker would have a task, or tombstones that no other will clear.
func (p *pool) hasWorkToSpare() bool { return p.queued() > 0 || p.unattended() }

func (p *pool) unattended() bool { return p.workers() == 0 && p.backlog() > 0 }

// staff starts the workers that the admission order allows for the tasks now queued.
func (p *pool) staff() {
	p.addWorkersWhile(func(int) bool {
		limit := max(p.core, 1)
		if p.startsBeforeQueueing() {
			limit = p.most
		}
		return p.workers() < limit && (p.queued() > p.vacancies() || p.unattended())
	})
}

// Prestart starts up to n core workers and returns how many it started.
func (p *pool) Prestart(n int) int {
	p.lock()
	started := p.addWorkersWhile(func(started int) bool { return started < n && p.workers() < p.core })
	p.unlock()
	return started
}

// processWorkerExit replaces a worker whose goroutine is ending by runtime.Goexit.
func (p *pool) processWorkerExit(w *waiter) {
	p.lock()
	p.retire(w)
	p.addWorkersWhile(func(started int) bool { return started == 0 && p.workers() < p.most })
	p.unlock()
}
