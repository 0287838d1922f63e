package main

import (
	"cmp"
	"context"
	"log"
	"runtime"
	"sync"
	"time"
)

// marks has a byte for each task of the current run, which shows that it ran exactly once.
var marks []byte

func mark(id int) { marks[id]++ }

func double(id int) int {
	mark(id)
	return 2 * id
}

type service struct{}

func (*service) handle(ctx context.Context, id int) (int, error) { return double(id), ctx.Err() }

type large struct {
	id      int
	payload [248]byte
}

func markLarge(t large) { mark(t.id + int(t.payload[0])) }

type pointing struct {
	id   int
	name string
	data *[]byte
}

func markPointer(t pointing) { (*t.data)[t.id]++ }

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

// timed returns the nanoseconds per task of a run that must mark n tasks once each.
func timed(n int, run func()) float64 {
	marks = make([]byte, n)
	start := time.Now()
	run()
	elapsed := time.Since(start)
	for id, runs := range marks {
		if runs != 1 {
			log.Panicf("task %d ran %d times", id, runs)
		}
	}
	return float64(elapsed) / float64(n)
}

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

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[V any](value V, err error) V {
	check(err)
	return value
}
