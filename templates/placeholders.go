package templates

import (
	"cmp"

	"github.com/poolgen/poolgen/executor/core"
)

// Nothing in this file, or in the others whose names start as its does, is copied.
// The generator writes each of these from the spec.

// Task stands for the handler's parameter type.
type Task = int

// Result stands for the handler's result type.
type Result = int

// Pool stands for the generated type.
type Pool struct {
	queue queue
	x     core.Executor[Task, Result]
}

// Config stands for the generated config struct.
type Config struct{ all core.Config[Task] }

func (c *Config) toCore() core.Config[Task] { return c.all }

func configFromCore(all core.Config[Task]) Config { return Config{all} }

// New stands for the generated constructor.
func New(config core.Config[Task]) (*Pool, error) {
	p := new(Pool)
	return p, p.start(config)
}

// parts stands for the list of what the spec has selected: the shape, the queue and its
// layers, and the way to run a worker.
func (p *Pool) parts() core.Parts[Task, Result] { return core.Parts[Task, Result]{Queue: &p.queue} }

var _ = (*runner).runWorker // the generated parts name it

func (*Pool) refusesNil() bool { return false }

func (*Pool) isNil(Task) bool { return false }

func (*Pool) order(a, b Task) int { return cmp.Compare(a, b) }

var _ = (*Pool).order // only the priority queue calls it
