package templates

import "github.com/poolgen/poolgen/executor/core"

type worker = core.Worker[Task, Result]

func (p *Pool) start(config core.Config[Task]) error {
	p.initQueue()
	parts := p.parts()
	if p.refusesNil() {
		parts.IsNil = p.isNil
	}
	return p.x.Init(parts, config)
}
