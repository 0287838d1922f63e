package core

import (
	"time"

	"github.com/poolgen/poolgen/internal/rt"
)

// A worker that follows its submitters closely pulls each cache line from under
// them, and one that sleeps makes them pay for a wake-up. So a worker that runs
// out of tasks lingers, and comes back to a batch.
const (
	maxLinger     = 16000 // cycles in a round
	lingerPerSlot = 16    // about what a submitter needs to fill one

	floodPerRound, floodRounds, fullBatch = 8, 8, 512 // see gather
	lingerPatience, lingerRetry           = 2, 16     // see Linger
	longestStreak                         = 6 * streakPerRound

	slowYield, restPerSlowYield = 500 * time.Microsecond, 100
)

// habits is what a worker has learned of its load.
type habits struct {
	misses uint8 // looks at an empty queue since lingering last paid
	rash   uint8 // lost takes to retry at once; see Backoff
	woke   bool  // it has completed a future that somebody slept on
	streak int   // futures that it has gone straight on from since it slept, less what standing by has cost
}

// lingerFor is short for a small queue, which would fill and stall its submitters.
func lingerFor(capacity, workers int, lazy bool) int {
	if lazy {
		capacity += workers
	}
	return min(capacity, maxLinger/lingerPerSlot) * lingerPerSlot
}

// Linger is for a busy worker that has found no task, and reports whether one
// came. A new worker, or one that keeps missing, tries only now and then.
func (w *Worker[T, R]) Linger() bool {
	cycles := int(w.x.linger.Load())
	if cycles == 0 || w.finished != nil {
		return false
	}
	w.misses++
	return (w.misses <= lingerPatience || w.misses%lingerRetry == 0) && w.gather(cycles)
}

// gather waits for a round, and for more only while tasks flood in.
func (w *Worker[T, R]) gather(cycles int) (found bool) {
	backlog := 0
	for range floodRounds {
		rt.Spin(cycles)
		before := backlog
		if backlog = w.x.ring.Len(); backlog-before < floodPerRound || backlog >= fullBatch || cycles < maxLinger {
			break
		}
	}
	if backlog > 0 {
		w.misses = 0
	}
	return backlog > 0
}

// mayStandBy reports whether a searcher has run enough futures in a row to expect more.
func (w *Worker[T, R]) mayStandBy() bool {
	x := w.x
	return w.streak >= streakPerRound && x.ring != nil && x.linger.Load() == maxLinger && x.ring.Len() == 0 &&
		x.running() && x.workers() <= x.most && (!w.woke || x.clock.read() >= x.yieldFrom)
}

// standBy is lingering for a worker that had to complete a future first, and so
// is a searcher. It is called and returns with the lock.
//
// Go runs a goroutine that it has woken on the same processor, once it sleeps;
// other processors leave that one alone for some 50 µs. Yielding lets it run
// here at once, and moves the worker to a free processor. If there is none,
// tasks wait for the worker's turn, so after a slow yield the pool rests from it.
func (w *Worker[T, R]) standBy(completed notifier) {
	x := w.x
	x.unlockAndNotify(completed)
	var start, end Instant
	if w.woke {
		start = x.clock.read()
		rt.Yield()
		end = x.clock.read()
	}
	w.woke = false
	for found := false; !found && w.streak >= streakPerRound; w.streak -= streakPerRound {
		found = w.gather(maxLinger)
	}
	x.lock()
	if took := time.Duration(end - start); took > slowYield {
		x.yieldFrom = end.add(restPerSlowYield * min(took, time.Second))
	}
}
