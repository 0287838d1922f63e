//go:build state

package templates

import (
	"context"
	"os"
)

// State stands for the state function's result type.
type State = *os.File

func (*Pool) makeState(context.Context) (State, error) { return os.Open(os.DevNull) }

// closer returns what closes the state, or nil if it has no Close method.
func (p *runner) closer() func(context.Context) error {
	return func(context.Context) error { return p.state.Close() }
}

var _ = (*Pool).openState // the generated parts name it
