package ctl

import (
	"flag"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

var deep = flag.Bool("deep", false, "check all 5 x 2^29 words, and not a sample")

var states = []State{Running, Shutdown, Stop, Tidying, Terminated}

// sound checks one word against arithmetic that shares nothing with Pack.
func sound(rank int, n int) bool {
	s, w := states[rank], Pack(states[rank], n)
	up, raised := w.WithWorker()
	down, lowered := w.WithoutWorker()
	wantUp, wantDown := n, n
	if n < 1<<29-1 && rank < 2 {
		wantUp++
	}
	if n > 0 {
		wantDown--
	}
	// Being this one increasing function of rank and count is what orders the words.
	return int64(w) == int64(rank-1)*(1<<29)+int64(n) && (w < 0) == (s == Running) &&
		w.State() == s && w.Workers() == n &&
		up.State() == s && up.Workers() == wantUp && raised == (wantUp != n) &&
		down.State() == s && down.Workers() == wantDown && lowered == (wantDown != n)
}

func TestEveryWord(t *testing.T) {
	const ends = 1 << 16
	stride := 251
	if *deep {
		stride = 1
	}
	checked := int64(0)
	for rank := range states {
		for n := 0; n <= MaxWorkers; checked++ {
			if !sound(rank, n) {
				t.Fatalf("state %d with %d workers", states[rank], n)
			}
			if n < ends || n > MaxWorkers-ends {
				n++
			} else {
				n += stride
			}
		}
	}
	t.Log(checked, "words")
}

func TestEveryPairOfStates(t *testing.T) {
	legal := [][2]State{{Running, Shutdown}, {Running, Stop}, {Shutdown, Stop}, {Shutdown, Tidying}, {Stop, Tidying}, {Tidying, Terminated}}
	for _, from := range states {
		for _, to := range states {
			for _, n := range []int{0, 1, MaxWorkers} {
				var c Ctl
				c.word.Store(int32(Pack(from, n)))
				want, allowed := from, slices.Contains(legal, [2]State{from, to}) && (to != Tidying || n == 0)
				if allowed {
					want = to
				}
				assert.Equal(t, allowed, c.Advance(to), "%d to %d with %d workers", from, to, n)
				assert.Equal(t, Pack(want, n), c.Load())
			}
		}
	}
}

func TestCounting(t *testing.T) {
	var c Ctl
	c.Init()
	assert.Equal(t, []bool{false, true, true, true}, []bool{c.RemoveWorker(), c.AddWorker(), c.AddWorker(), c.RemoveWorker()})
	assert.Equal(t, Pack(Running, 1), c.Load())
}
