// Package rt is a pool's only door to the scheduler and the clock, so that the
// interleaving explorer can run the shipped code with this package replaced.
package rt

import (
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"time"
)

// CacheLine is the distance that keeps two fields from slowing each other's cores.
// It is two lines of 64 bytes, because processors fetch them in pairs.
const CacheLine = 128

// Go starts a goroutine.
func Go(f func()) { go f() }

// Yield lets other goroutines run. A loop that waits for one must call it.
func Yield() { runtime.Gosched() }

// Multicore reports whether another goroutine can make progress during a Spin.
// GOMAXPROCS can change while a program runs, so ask each time.
func Multicore() bool { return runtime.GOMAXPROCS(0) > 1 }

// Spin burns about n cycles without touching memory. It counts instead of
// reading a clock, which stands still inside testing/synctest.
//
//go:noinline
func Spin(n int) {
	for range n {
	}
}

// Backoff leaves a contended word to the goroutine that has just won it, for about a
// microsecond. That is faster for both than passing its cache line back and forth,
// which takes up to 0.2 µs each way.
func Backoff() { Spin(4000) }

// Jitter returns a random duration from 0 to most.
func Jitter(most time.Duration) time.Duration { return rand.N(most + 1) }

// Await blocks until one of two channels is closed, and reports whether event
// is. Abort may be nil.
func Await(event, abort <-chan struct{}) bool {
	if abort == nil {
		<-event
		return true
	}
	select {
	case <-event:
		return true
	case <-abort:
		return Closed(event)
	}
}

// AwaitAny blocks until one of three channels is closed. Any may be nil.
func AwaitAny(a, b, c <-chan struct{}) {
	select {
	case <-a:
	case <-b:
	case <-c:
	}
}

// Closed reports whether a channel on which nobody sends is closed.
func Closed(event <-chan struct{}) bool {
	select {
	case <-event:
		return true
	default:
		return false
	}
}

// Word is an atomic word that can be given its first value for free, as atomic.Uint32 cannot.
type Word struct{ value uint32 }

// Init sets a word that no other goroutine can reach yet.
func (w *Word) Init(value uint32) { w.value = value }

// Load is atomic.Uint32.Load.
func (w *Word) Load() uint32 { return atomic.LoadUint32(&w.value) }

// CompareAndSwap is atomic.Uint32.CompareAndSwap.
func (w *Word) CompareAndSwap(old, next uint32) bool {
	return atomic.CompareAndSwapUint32(&w.value, old, next)
}

// Parker puts one goroutine to sleep. It remembers one Unpark that comes early.
type Parker struct{ permit chan struct{} }

// NewParker returns a Parker with no permit.
func NewParker() *Parker { return &Parker{make(chan struct{}, 1)} }

// Wait waits for the permit and takes it.
func (p *Parker) Wait() { <-p.permit }

// Park waits for the permit and takes it, or reports false once abort, which
// may be nil, is closed.
func (p *Parker) Park(abort <-chan struct{}) bool {
	if abort == nil {
		<-p.permit
		return true
	}
	select {
	case <-p.permit:
		return true
	case <-abort:
		return false
	}
}

// Unpark gives the permit. It never blocks.
func (p *Parker) Unpark() {
	select {
	case p.permit <- struct{}{}:
	default:
	}
}

// Epoch is the origin of a pool's monotonic clock. Each pool has its own,
// because each synctest bubble has its own time.
type Epoch struct{ origin time.Time }

// NewEpoch starts a clock.
func NewEpoch() Epoch { return Epoch{time.Now()} }

// Elapsed reads the monotonic clock.
func (e Epoch) Elapsed() time.Duration { return time.Since(e.origin) }

// Read returns the wall clock and the monotonic clock together.
func (e Epoch) Read() (wall time.Time, elapsed time.Duration) {
	now := time.Now()
	return now.Round(0), now.Sub(e.origin)
}

// WallCanStep reports whether the wall clock is a clock of its own. Inside testing/synctest a
// time has no monotonic reading, so both clocks are the same one.
func (e Epoch) WallCanStep() bool { return e.origin != e.origin.Round(0) }

// Alarm calls a function on a new goroutine after a delay.
type Alarm = *time.Timer

// NewAlarm returns an armed Alarm.
func NewAlarm(d time.Duration, ring func()) Alarm { return time.AfterFunc(d, ring) }
