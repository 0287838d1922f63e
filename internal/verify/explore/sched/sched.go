// Package sched runs goroutines one at a time, and searches the orders in which they can take turns.
package sched

import (
	"fmt"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"
)

// maxSteps ends a run that spins.
const maxSteps = 20_000

// thread is a goroutine that runs only while it has the baton.
type thread struct {
	id       int
	baton    chan struct{}
	ready    func() bool // nil if it can always run
	settling bool        // it runs only when no other can
	yielded  bool
	history  uint64 // a hash of all that it has seen
}

// run is one execution of a scenario.
type run struct {
	threads   []*thread // those that have not ended
	current   *thread
	spawned   int
	ended     uint64 // a hash of the threads that have ended
	steps     int
	exploring bool
	choose    func(options int, preempts bool) int
	over      chan string // the failure, or ""
	trace     *strings.Builder
	world     Object // stands for what no shim sees, so every step reads it

	clock    Object
	now      time.Duration
	wallSkew time.Duration
	alarms   []*Alarm
}

// r is the run in progress. Only the holder of the baton touches it.
var r *run

// Object is something shared. It holds a hash of the last write.
type Object struct{ written uint64 }

func mix(a, b uint64) uint64 {
	h := (a*0x9e3779b97f4a7c15 ^ b) + 0x632be59bd9b4e019
	h = (h ^ h>>32) * 0xd6e8feb86659fd93
	return h ^ h>>29
}

// Read records that the thread has seen the last write.
func (o *Object) Read() { r.current.history = mix(r.current.history, o.written) }

// Write records a write, which also depends on the last one.
func (o *Object) Write() {
	o.Read()
	o.written = r.current.history
}

// Saw records an outcome that comes from outside the shims.
func Saw(outcome bool) bool {
	if outcome {
		r.current.history = mix(r.current.history, 1)
	}
	return outcome
}

// Disturb precedes a change that others can see without a shim, such as the end of a context.
func Disturb() {
	Step()
	r.world.Write()
}

// Go starts a thread.
func Go(body func()) { GoWhen(nil, body) }

// GoWhen starts a thread that first waits for ready.
func GoWhen(ready func() bool, body func()) {
	t := &thread{id: r.spawned, ready: ready, baton: make(chan struct{}, 1)}
	parent := r.current
	if parent != nil {
		t.history, parent.history = mix(parent.history, 2), mix(parent.history, 3)
	}
	r.spawned++
	r.threads = append(r.threads, t)
	go func() {
		<-t.baton
		defer func() { // also after runtime.Goexit
			value := recover()
			if value != nil {
				Failf("panic: %v\n%s", value, debug.Stack())
			}
			r.threads = slices.DeleteFunc(r.threads, func(other *thread) bool { return other == t })
			r.ended += mix(t.history, 4)
			if len(r.threads) == 0 {
				r.over <- ""
				return
			}
			r.pick(nil).baton <- struct{}{}
		}()
		t.ready = nil
		r.world.Read()
		body()
	}()
}

// Step is a point at which another thread may run.
func Step() { Block(nil) }

// Block is a Step after which the thread goes on only once ready holds.
func Block(ready func() bool) {
	t := r.current
	r.steps++
	if r.steps > maxSteps {
		Failf("livelock: still running after %d steps", maxSteps)
	}
	t.ready = ready
	next := r.pick(t)
	if next != t {
		next.baton <- struct{}{}
		<-t.baton
	}
	t.ready = nil
	r.world.Read()
}

// Yield lets another thread take a step first, if one can.
func Yield() {
	r.current.yielded = true
	Step()
}

// Settle waits until no other thread can run. No alarm rings meanwhile.
func Settle() {
	t := r.current
	t.settling = true
	Step()
	t.settling = false
}

// Race starts the threads and lets all settle. Only here are other orders tried.
func Race(bodies ...func()) {
	r.exploring = true
	for _, body := range bodies {
		Go(body)
	}
	Settle()
	r.exploring = false
}

// Failf ends the run, and abandons its goroutines.
func Failf(format string, args ...any) {
	r.over <- fmt.Sprintf(format, args...)
	select {}
}

// pick hands the turn on. Option 0 is to stay with from, if that can run.
func (r *run) pick(from *thread) *thread {
	var space [12]*thread
	options := space[:0]
	var fallback *thread
	for _, t := range r.threads {
		switch {
		case t.settling || t.yielded:
			if fallback == nil || t.yielded {
				fallback = t
			}
		case t.ready != nil && !t.ready():
		case t == from:
			options = slices.Insert(options, 0, t)
		default:
			options = append(options, t)
		}
	}
	next := fallback
	switch {
	case len(options) > 1 && r.exploring:
		next = options[r.choose(len(options), options[0] == from)]
	case len(options) > 0:
		next = options[0]
	case next == nil:
		Failf("deadlock: %d goroutines are blocked for ever", len(r.threads))
	}
	if from != nil && next != from && r.trace != nil && r.exploring {
		fmt.Fprintf(r.trace, "\n  g%d stops at %s; g%d runs", from.id, caller(), next.id)
	}
	for _, t := range r.threads {
		t.yielded = t.yielded && t == from && next != from
	}
	r.current = next
	return next
}

// fingerprint is equal for two runs that differ only in the order of independent steps.
func (r *run) fingerprint(preempts bool) uint64 {
	sum := r.ended
	for _, t := range r.threads {
		sum += mix(t.history, 5)
		if t.yielded || t == r.current && preempts {
			sum += mix(t.history, 6)
		}
	}
	return sum
}

var ownFrame = regexp.MustCompile(`/explore/shim/|/explore/sched/(sched|clock)\.go$|\.s$`)

// caller returns the nearest two frames of the code under test.
func caller() string {
	var found []string
	for depth := 2; len(found) < 2; depth++ {
		_, file, line, ok := runtime.Caller(depth)
		if !ok {
			break
		}
		if !ownFrame.MatchString(file) {
			found = append(found, fmt.Sprintf("%s:%d", file[strings.LastIndex(file, "/")+1:], line))
		}
	}
	return strings.Join(found, " < ")
}
