package shed

import "math"

// Retries knows how many retries the latest tasks have needed. Its zero value has seen none.
type Retries struct {
	lastRetried, lastCompleted uint64
	isNoted                    bool

	// Recent counts, in which each task weighs less with every later one.
	retried, completed float64
}

// Note takes a pool's counts of retries and of completed tasks, and returns the retries since the last call.
func (r *Retries) Note(retried, completed uint64) (since float64) {
	const tasksRemembered = 200 // enough to know a share of a few in a hundred
	if r.isNoted {
		since = float64(retried - r.lastRetried)
		ended := float64(max(int64(completed-r.lastCompleted), 0))
		weight := tasksRemembered / (tasksRemembered + ended)
		r.retried, r.completed = (r.retried+since)*weight, (r.completed+ended)*weight
	}
	r.lastRetried, r.lastCompleted, r.isNoted = retried, completed, true
	return since
}

// Among returns how many retries so many tasks are likely to need.
func (r *Retries) Among(tasks int) int {
	return int(min(float64(tasks)*r.retried/max(r.completed, smallSample), math.MaxInt32/2))
}
