package taskctx

import (
	"context"
	"runtime/pprof"
	"unsafe"
)

// goroutineLabels returns the identity of the calling goroutine's profile labels. Package pprof can only set
// them, and doing that after every task would add a third to a short one. The runtime marks this
// function as one that it will keep for outside callers; see go.dev/issue/67401.
//
//go:linkname goroutineLabels runtime/pprof.runtime_getProfLabel
func goroutineLabels() unsafe.Pointer

// Labels remembers the profile labels that one goroutine should have. They never change once they are made.
type Labels struct{ identity unsafe.Pointer }

// Set gives the calling goroutine the labels of a context, which must have some.
func (l *Labels) Set(ctx context.Context) {
	pprof.SetGoroutineLabels(ctx)
	l.identity = goroutineLabels()
}

// Intact reports whether the calling goroutine still has the labels of the last Set.
func (l *Labels) Intact() bool { return goroutineLabels() == l.identity }
