package templates

import "github.com/poolgen/poolgen/executor/core"

type worker = core.Worker[Task, Result]

func (p *Pool) start(config core.Config[Task]) error {
	p.initQueue()
	parts := core.Parts[Task, Result]{Shape: core.Shape{Kind: kind}, Queue: &p.queue, RunWorker: p.runWorker, Handle: p.handle}
	if p.refusesNil() {
		parts.IsNil = p.isNil
	}
	return p.x.Init(parts, config)
}

// runWorker runs the worker's task, and goes on while getTask has another at
// hand. The core recovers from panics around it, and does all the waiting.
func (p *Pool) runWorker(w *worker) {
	var t taker
	defer t.Leave()
	for {
		if w.Job == nil && !p.x.Hooked() {
			w.InUserCode = true
			result, err := p.handle(p.x.Context(), w.Task)
			if err != nil {
				w.End(result, err)
				return
			}
			w.Returned()
		} else {
			ctx := w.Begin()
			if ctx == nil || !w.End(p.handle(ctx, w.Task)) {
				return
			}
		}
		if !p.getTask(w, &t) {
			return
		}
		w.Publish()
		w.ResetLabels()
	}
}
