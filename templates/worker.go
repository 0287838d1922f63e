package templates

import "github.com/poolgen/poolgen/executor/core"

type (
	entry  = core.Entry[Task, Result]
	job    = core.Job[Task, Result]
	worker = core.Worker[Task, Result]
)

func (p *Pool) start(config core.Config[Task]) error {
	p.queue.init(p)
	parts := core.Parts[Task, Result]{Kind: kind, Queue: &p.queue, RunWorker: p.runWorker, Handle: p.handle}
	if p.refusesNil() {
		parts.IsNil = p.isNil
	}
	return p.x.Init(parts, config)
}

// runWorker runs the worker's task, and goes on while getTask has another at
// hand. The core recovers from panics around it, and does all the waiting.
func (p *Pool) runWorker(w *worker) {
	for more := true; more; more = p.getTask(w) {
		if w.Job == nil && !p.x.Hooked() {
			if result, err := p.handle(p.x.Context(), w.Task); err != nil {
				w.End(result, err)
			}
		} else if ctx := w.Begin(); ctx != nil {
			w.End(p.handle(ctx, w.Task))
		} else {
			return
		}
	}
}
