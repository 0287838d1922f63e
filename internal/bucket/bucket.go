// Package bucket is the token bucket behind a pool's rates. A token is spent when a task
// starts and never before, so a bucket has no debt, and a new rate applies at once.
package bucket

import (
	"math"
	"time"

	"github.com/poolgen/poolgen/internal/sched"
)

// Limit is a rate and a burst. The zero Limit never runs out.
type Limit struct {
	perNanosecond, burst float64
}

// NewLimit returns the limit of so many tokens a second, or of none if that is 0.
func NewLimit(perSecond float64, burst int) Limit {
	if perSecond == 0 || math.IsInf(perSecond, 1) {
		return Limit{}
	}
	return Limit{max(perSecond/1e9, math.SmallestNonzeroFloat64), float64(max(burst, 1))}
}

// Binds reports whether the limit can run out.
func (l Limit) Binds() bool { return l.perNanosecond > 0 }

// Bucket is the tokens that have been spent and not yet regained. The zero Bucket is full.
type Bucket struct {
	missing float64
	at      sched.Instant // when that was so

	// Awaited is set by the owner for as long as tasks have been waiting for tokens without a break.
	Awaited bool
}

// tolerance absorbs rounding, so that a token that is due at a whole nanosecond is not one late. It is less than a nanosecond's worth.
func (l Limit) tolerance() float64 { return min(l.perNanosecond, 1) / 16 }

func (b *Bucket) missingAt(l Limit, now sched.Instant) float64 {
	return max(b.missing-float64(max(now-b.at, 0))*l.perNanosecond, 0)
}

// Tokens returns how many whole tokens there are.
func (b *Bucket) Tokens(l Limit, now sched.Instant) int {
	if !l.Binds() {
		return math.MaxInt32
	}
	return int(min(l.burst-b.missingAt(l, now)+l.tolerance(), math.MaxInt32))
}

// mostCatchUp covers the lateness of Go's timers in an idle process, which is about a millisecond.
const mostCatchUp = 2 * time.Millisecond

// Spend takes a token, which must be there at the clock's last reading.
//
// If the alarm for that token came late, the token counts as spent when it was due. Otherwise
// a bucket with a small burst would lose each delay, and give at most a thousand tokens a second.
func (b *Bucket) Spend(l Limit, clock *sched.Clock) {
	if !l.Binds() {
		return
	}
	at := clock.Last()
	if b.Awaited {
		at = min(max(b.When(l, 1), at-sched.Instant(min(clock.Lateness(), mostCatchUp))), at)
	}
	b.missing, b.at = b.missingAt(l, at)+1, max(at, b.at)
}

// Change carries the tokens that there are now over to a new limit.
func (b *Bucket) Change(from, to Limit, now sched.Instant) {
	switch {
	case from == to:
	case from.Binds() && to.Binds():
		tokens := from.burst - b.missingAt(from, now)
		*b = Bucket{missing: max(to.burst-tokens, 0), at: now}
	default:
		*b = Bucket{}
	}
}

// When returns the instant from which there are n tokens, or at which the bucket is full if it holds fewer.
func (b *Bucket) When(l Limit, n int) sched.Instant {
	short := b.missing - max(l.burst-float64(n), 0)
	if !l.Binds() || short <= 0 {
		return b.at
	}
	wait := math.Ceil(max(short-l.tolerance()/2, 0) / l.perNanosecond)
	if wait >= float64(sched.Never-b.at) {
		return sched.Never
	}
	return b.at + sched.Instant(wait)
}

// Full returns the instant from which the bucket is as good as a new one.
func (b *Bucket) Full(l Limit) sched.Instant { return b.When(l, math.MaxInt32) }
