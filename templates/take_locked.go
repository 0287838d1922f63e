//go:build (priority || scheduled || key || rate || retry) && !batch

package templates

// taker is what getTask keeps between calls.
type taker struct{}

// Leave has nothing to report.
func (*taker) Leave() {}
