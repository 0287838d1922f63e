package rate

// Compiling one instance lets generated pools inline the internal packages; see executor/core/inline.go.
var _ = (*Queue[struct{}]).Pop
