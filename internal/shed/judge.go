// Package shed decides whether a task would miss its deadline. It is arithmetic alone: it has
// no lock and reads no clock. An instant is a [time.Duration] since any fixed origin.
//
// A pool that keeps up refuses only what is hopeless: a task that would be late even if every
// run took as little as the fastest recent one. That alone fails under overload, where the queue
// stays at the longest that is allowed and nearly every task is just too late. But there a refusal
// costs nothing, since another task will take the place. So while more work keeps coming than the
// pool can do, it accepts only what has time to spare.
//
// The constants were chosen with the simulations in this package's tests.
package shed

import "time"

// overtakenWeight is how much longer tasks are taken to wait than they have been overtaken for. Those of a rank
// that is overtaken may never start, so it is better to find out with a few of them than with a queue full.
const overtakenWeight = 8

// Newcomer is a task that asks to be admitted, and what it would wait for.
type Newcomer struct {
	Now, Deadline time.Duration

	Pool, Key Line

	// HasWorker says that a worker is free for it, and for each run ahead.
	HasWorker bool

	// LastStart is when the pool's latest run began, or 0.
	LastStart time.Duration

	// Overtaken is how long after the tasks just ahead a more urgent one has come, and started first.
	Overtaken time.Duration

	// KeyWaited is how long the first task of its key has waited.
	KeyWaited time.Duration
}

// Load is what has been asked of a pool since the last newcomer, accepted or not, in runs.
type Load struct {
	Runs float64

	// Unqueued is how many of those found a worker free and the queue empty.
	Unqueued float64

	// KeyRuns is the newcomer alone, weighted by its key's share of the backlog. Over
	// time it adds up to the load on the keys that tasks wait for, with no record for each.
	KeyRuns float64

	// QueueIsEmpty says that no task waits.
	QueueIsEmpty bool
}

// Judge decides on the newcomers of one pool. Its zero value has seen no load.
type Judge struct{ pool, key overload }

// Note must hear of each newcomer once, before it is judged.
func (j *Judge) Note(n *Newcomer, p Pace, load Load) {
	// What has not had to wait adds to no backlog, and leaving it out ends an overload sooner.
	j.pool.note(n.Now, load.Runs-load.Unqueued, n.Pool.interval(p.mean), load.Unqueued > 0)
	if n.Key.Places > 0 {
		j.key.note(n.Now, load.KeyRuns, n.Key.interval(p.mean), load.QueueIsEmpty)
	}
}

// IsDoomed reports whether to refuse a newcomer. The pace never counts against one that
// has a worker and nothing ahead, so there is always a next run to correct it.
func (j *Judge) IsDoomed(n *Newcomer, p Pace) bool {
	allowed := float64(n.Deadline - n.Now)
	if n.HasWorker && n.Key.Least == 0 {
		p.fastest = 0
	}
	if n.leastWait(p.fastest)+p.fastest >= allowed {
		return true
	}
	isOverloaded := j.pool.holds(allowed, n.Pool.interval(p.mean), p.variation) ||
		n.Key.Least > 0 && j.key.holds(allowed, n.Key.interval(p.mean), p.variation)
	// The first in line is spared, or a worker would be idle until the next task came.
	return isOverloaded && n.Pool.Likely > 0 && n.safeWait(p)+p.mean >= allowed
}

func (n *Newcomer) leastWait(run float64) float64 {
	wait := n.Pool.leastTime(n.Pool.Least, run)
	if n.LastStart != 0 {
		wait = max(wait, float64(n.LastStart-n.Now)+n.Pool.leastTime(n.Pool.Least+1, run))
	}
	if n.Key.Least > 0 {
		wait = max(wait, n.Key.leastTime(n.Key.Least, run))
	}
	return wait
}

func (n *Newcomer) safeWait(p Pace) float64 {
	wait := n.Pool.safeWait(p)
	if n.Key.Least > 0 {
		wait = max(wait, n.Key.safeWait(p))
	}
	return wait + float64(n.KeyWaited) + overtakenWeight*float64(n.Overtaken)
}
