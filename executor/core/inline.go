package core

// A generated pool compiles this package's generic code, but can inline a
// function of an internal package only if that was inlined here too. Compiling
// one instance sees to that; the linker drops it.
var _ = (*Executor[struct{}, struct{}]).Init
