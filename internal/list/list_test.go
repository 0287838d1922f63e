package list_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/internal/list"
)

type element struct {
	id   int
	link list.Link[element]
}

// Elements leave and join again, as workers and keys do, so a link that keeps an old neighbour would show.
func TestAListAgreesWithASlice(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	elements := make([]element, 6)
	var l list.List[element]
	var want []int
	for range 5000 {
		id := random.IntN(len(elements))
		e := &elements[id]
		e.id = id
		if slices.Contains(want, id) {
			l.Remove(&e.link)
			want = slices.DeleteFunc(want, func(other int) bool { return other == id })
			require.Nil(t, e.link.Next())
			require.Nil(t, e.link.Prev())
		} else {
			at := random.IntN(len(want) + 1)
			switch byPredecessor := random.IntN(2) == 0; {
			case byPredecessor && at == 0:
				l.PushFront(e, &e.link)
			case byPredecessor:
				l.InsertAfter(e, &e.link, &elements[want[at-1]].link)
			case at == len(want):
				l.PushBack(e, &e.link)
			default:
				l.InsertBefore(e, &e.link, &elements[want[at]].link)
			}
			want = slices.Insert(want, at, id)
		}

		require.Equal(t, len(want), l.Len())
		forwards, backwards := l.First(), l.Last()
		for i := range want {
			require.Same(t, &elements[want[i]], forwards)
			require.Same(t, &elements[want[len(want)-1-i]], backwards)
			forwards, backwards = forwards.link.Next(), backwards.link.Prev()
		}
		require.Nil(t, forwards)
		require.Nil(t, backwards)
	}
}
