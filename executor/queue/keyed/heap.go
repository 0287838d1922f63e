package keyed

import (
	"container/heap"
	"slices"

	"github.com/poolgen/poolgen/executor/queue"
)

// keyHeap is the keys that wait for a time, the soonest first, and then that with the oldest task. It implements heap.Interface.
type keyHeap[T any, K comparable] []*key[T, K]

func (h keyHeap[T, K]) next() queue.Instant {
	if len(h) == 0 {
		return queue.Never
	}
	return h[0].due
}

// set puts a key in the heap, moves it, or takes it out if due is Never.
func (h *keyHeap[T, K]) set(k *key[T, K], due queue.Instant) {
	if due == queue.Never {
		heap.Remove(h, k.heapIndex-1)
		return
	}
	k.due = due
	if k.heapIndex == 0 {
		heap.Push(h, k)
	} else {
		heap.Fix(h, k.heapIndex-1)
	}
}

func (h keyHeap[T, K]) Len() int { return len(h) }

func (h keyHeap[T, K]) Less(i, j int) bool {
	if h[i].due != h[j].due {
		return h[i].due < h[j].due
	}
	return h[i].tasks.First().arrival < h[j].tasks.First().arrival
}

func (h keyHeap[T, K]) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].heapIndex, h[j].heapIndex = i+1, j+1
}

func (h *keyHeap[T, K]) Push(value any) {
	k := value.(*key[T, K])
	*h = append(*h, k)
	k.heapIndex = len(*h)
}

func (h *keyHeap[T, K]) Pop() any {
	last := len(*h) - 1
	k := (*h)[last]
	(*h)[last], *h, k.heapIndex = nil, (*h)[:last], 0
	if cap(*h) > 4*last+keptChains { // a slice does not shrink by itself
		*h = slices.Clone(*h)
	}
	return k
}
