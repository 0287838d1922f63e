package cell

import (
	"github.com/poolgen/poolgen/internal/rt"
)

// Sleep waits until the job ends, somebody calls Wake, or abort is closed, and
// reports false in the last case. Abort may be nil. If wanted is not nil, it is
// asked once the caller is sure to be woken, and false ends the sleep at once.
//
// The first waiter borrows a parker and so allocates nothing. Any others use the
// job's channel, which Wake does not reach.
func (j *Job) Sleep(abort <-chan struct{}, wanted func() bool) bool {
	sleeper := j.attachSleeper()
	if sleeper == nil {
		return rt.Await(j.Done(), abort)
	}
	sleeps := !j.Phase().Final() && (wanted == nil || wanted())
	woken := sleeps && sleeper.parker.Park(abort)
	j.detachSleeper(sleeper, woken)
	return woken || !sleeps
}

// attachSleeper returns a sleeper that the next Wake will wake, or nil if the job has one already.
func (j *Job) attachSleeper() *attachment {
	sleepers := &j.Origin.Home.sleepers
	sleeper, reused := sleepers.Get().(*attachment)
	if !reused {
		sleeper = &attachment{parker: rt.NewParker()}
	}
	if j.swapSleeper(nil, sleeper) {
		return sleeper
	}
	sleepers.Put(sleeper)
	return nil
}

func (j *Job) detachSleeper(sleeper *attachment, woken bool) {
	if !woken && !j.swapSleeper(sleeper, nil) {
		sleeper.parker.Wait() // somebody owns the wake-up, and its permit must not reach the parker's next user
	}
	j.Origin.Home.sleepers.Put(sleeper)
}

// swapSleeper is a compare-and-swap of the job's sleeper, which moves into the extra when that is made.
func (j *Job) swapSleeper(old, next *attachment) bool {
	if j.attached.CompareAndSwap(old, next) {
		return true
	}
	x := j.extra()
	return x != nil && x.sleeper.CompareAndSwap(old, next)
}

// HasCaller guesses whether a caller of Get or Do is asleep on the job, which may be nil.
func (j *Job) HasCaller() bool {
	return j != nil && j.attached.Load() != nil && (j.Origin.Kind == Submitted || j.Origin.Kind == Called)
}

// Wake wakes the goroutine that is in Sleep, if there is one.
func (j *Job) Wake() {
	sleeper := j.attached.Load()
	if sleeper != nil && sleeper.extra != nil {
		sleeper = sleeper.extra.sleeper.Load()
	}
	if sleeper != nil && j.swapSleeper(sleeper, nil) {
		sleeper.parker.Unpark()
	}
}

// Wait waits until the job ends or abort, which may be nil, is closed. It reports
// whether the job has ended.
func (j *Job) Wait(abort <-chan struct{}) bool {
	for !j.Phase().Final() {
		if !j.Sleep(abort, nil) {
			return j.Phase().Final()
		}
	}
	return true
}

// Await is Wait for a job that its parent may end while it is queued. A waiter who
// has no other use for its second channel watches the parent itself.
func (j *Job) Await(abort <-chan struct{}) bool {
	j.ExpireIfDue()
	if j.Phase() == Queued {
		switch parentDone := j.Parent.Done(); {
		case parentDone == nil || parentDone == abort:
		case abort != nil:
			j.Origin.Home.Pool.Awaited()
		case !j.Wait(parentDone):
			j.Expire()
		}
	}
	if j.Wait(abort) {
		return true
	}
	j.ExpireIfDue() // it is often the same context, and the caller may want the room next
	return j.Phase().Final()
}

// Done returns a channel that is closed when the job has ended.
func (j *Job) Done() <-chan struct{} {
	x := j.needExtra()
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.done == nil {
		x.done = make(chan struct{})
	}
	if j.Phase().Final() {
		x.closeDone()
	}
	return x.done
}

// CloseDone closes the channel of a job that has ended, if it has one.
func (j *Job) CloseDone() {
	if j.attached.Load() != nil {
		j.closeDone()
	}
}

func (j *Job) closeDone() {
	x := j.extra()
	if x == nil {
		return
	}
	x.mu.Lock()
	if j.Phase().Final() { // see Reset
		x.closeDone()
	}
	x.mu.Unlock()
}

func (x *extra) closeDone() {
	if x.done != nil && !x.closed {
		x.closed = true
		close(x.done)
	}
}
