//go:build state

package templates

import (
	"context"

	"github.com/poolgen/poolgen/executor/core"
)

// runner is the pool as one worker sees it, with that worker's state.
type runner struct {
	*shared
	state State
}

// shared gives the embedded field a name that no other field or method has.
type shared = Pool

// openState makes the state of the worker that calls it.
func (p *Pool) openState(ctx context.Context) (opened core.WorkerState[Task, Result], err error) {
	state, err := p.makeState(ctx)
	if err != nil {
		return opened, err
	}
	r := &runner{p, state}
	opened.Run, opened.Close = r.runWorker, r.closer()
	return opened, nil
}
