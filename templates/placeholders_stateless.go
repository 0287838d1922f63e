//go:build !state

package templates

// runner has the methods that call the handler. With no state to hold, it is written as the pool's own name.
type runner = Pool
