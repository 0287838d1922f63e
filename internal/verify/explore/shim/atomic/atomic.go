// Package atomic stands in for sync/atomic under the explorer.
package atomic

import (
	"sync/atomic"

	"github.com/poolgen/poolgen/internal/verify/explore/sched"
)

type value[V comparable] struct {
	_      [0]atomic.Int64 // package layout relies on the real alignment, which 32-bit machines would not give
	object sched.Object
	v      V
}

func (a *value[V]) Load() V {
	sched.Step()
	a.object.Read()
	return a.v
}

// update has a step after it as well as before, so that the plain accesses
// which follow a claim or a publication can be overtaken.
func (a *value[V]) update(change func(V) (V, bool)) (old V) {
	sched.Step()
	old = a.v
	next, changed := change(old)
	if !changed {
		a.object.Read()
		return old
	}
	a.v = next
	a.object.Write()
	sched.Step()
	return old
}

func (a *value[V]) Store(v V)  { a.Swap(v) }
func (a *value[V]) Swap(v V) V { return a.update(func(V) (V, bool) { return v, true }) }

func (a *value[V]) CompareAndSwap(old, next V) bool {
	return a.update(func(v V) (V, bool) { return next, v == old }) == old
}

type integer[V int32 | int64 | uint32 | uint64] struct{ value[V] }

func (a *integer[V]) Add(d V) V { return a.update(func(v V) (V, bool) { return v + d, true }) + d }
func (a *integer[V]) And(m V) V { return a.update(func(v V) (V, bool) { return v & m, true }) }
func (a *integer[V]) Or(m V) V  { return a.update(func(v V) (V, bool) { return v | m, true }) }

// The types of sync/atomic.
type (
	Bool           = value[bool]
	Int32          = integer[int32]
	Int64          = integer[int64]
	Uint32         = integer[uint32]
	Uint64         = integer[uint64]
	Pointer[T any] struct{ value[*T] }
)
