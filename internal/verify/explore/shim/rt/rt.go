// Package rt stands in for internal/rt under the explorer.
package rt

import (
	"time"

	"github.com/poolgen/poolgen/internal/rt"
	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/atomic"
)

const CacheLine = 16

func Backoff()        {}
func Go(f func())     { sched.Go(f) }
func Yield()          { sched.Yield() }
func Multicore() bool { return true }
func Spin(int)        {}

// Jitter gives none, so that a schedule can be replayed.
func Jitter(time.Duration) time.Duration { return 0 }

func Await(event, abort <-chan struct{}) bool {
	sched.Block(func() bool { return rt.Closed(event) || rt.Closed(abort) })
	return sched.Saw(rt.Closed(event))
}

func AwaitAny(a, b, c <-chan struct{}) {
	sched.Block(func() bool { return rt.Closed(a) || rt.Closed(b) || rt.Closed(c) })
}

func Closed(event <-chan struct{}) bool {
	sched.Step()
	return sched.Saw(rt.Closed(event))
}

type Word struct{ atomic.Uint32 }

func (w *Word) Init(value uint32) { w.Store(value) }

type Parker struct {
	object sched.Object
	permit bool
}

func NewParker() *Parker { return new(Parker) }

// Park prefers abort when both are ready, which leaves a permit behind: the harder case.
func (p *Parker) Park(abort <-chan struct{}) bool {
	sched.Block(func() bool { return p.permit || rt.Closed(abort) })
	aborted := sched.Saw(rt.Closed(abort))
	if aborted {
		return false
	}
	p.permit = false
	p.object.Write()
	return true
}

func (p *Parker) Wait() { p.Park(nil) }

func (p *Parker) Unpark() {
	sched.Step()
	p.permit = true
	p.object.Write()
}

// Origin is what the wall clock shows when a run starts.
var Origin = time.Unix(1e9, 0)

type Epoch struct{}

func NewEpoch() Epoch { return Epoch{} }

func (Epoch) WallCanStep() bool { return true }

func (Epoch) Elapsed() time.Duration {
	elapsed, _ := sched.Now()
	return elapsed
}

func (Epoch) Read() (time.Time, time.Duration) {
	elapsed, skew := sched.Now()
	return Origin.Add(elapsed + skew), elapsed
}

type Alarm = *sched.Alarm

func NewAlarm(d time.Duration, ring func()) Alarm {
	alarm := &sched.Alarm{Ring: ring}
	alarm.Reset(d)
	return alarm
}
