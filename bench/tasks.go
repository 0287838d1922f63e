package main

import (
	"cmp"
	"log"
	"runtime"
	"sync"
	"syscall"
	"time"
)

// marks has a byte for each task of the current run, which shows that it ran exactly once.
var marks []byte

func mark(id int) { marks[id]++ }

func double(id int) int {
	mark(id)
	return 2 * id
}

type large struct {
	id      int
	payload [248]byte
}

func markLarge(t large) { mark(t.id + int(t.payload[0])) }

// work is the handler of loads that bring their own task body.
type work func(id int)

func (w work) do(id int) { w(id) }

type ranked struct{ id, rank int }

// gate holds the workers of the priority load until its queue is full.
var gate sync.WaitGroup

func runRanked(t ranked) {
	if t.rank < 0 {
		gate.Wait()
	}
	mark(t.id)
}

func byRank(a, b ranked) int { return cmp.Compare(a.rank, b.rank) }

func fire(id int) { onFire(id) }

var onFire = mark

// split has each of some goroutines submit its share of n tasks.
func split(n, submitters int, submit func(from, to int)) {
	var wg sync.WaitGroup
	for s := range submitters {
		wg.Go(func() { submit(s*n/submitters, (s+1)*n/submitters) })
	}
	wg.Wait()
}

// burn uses the processor for a number of steps that cannot overlap.
//
//go:noinline
func burn(steps int) {
	var x uint64
	for range steps {
		x = x*x + 1
	}
	runtime.KeepAlive(x)
}

var stepsPerMicrosecond = sync.OnceValue(func() int {
	const steps = 20_000_000
	start := time.Now()
	burn(steps)
	return int(steps * time.Microsecond / time.Since(start))
})

// pause sleeps in the kernel, since time.Sleep rounds up to a millisecond in an idle process.
func pause(d time.Duration) {
	interval := syscall.NsecToTimeval(int64(d))
	_, _ = syscall.Select(0, nil, nil, nil, &interval) // a signal only shortens it
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[V any](value V, err error) V {
	check(err)
	return value
}
