//go:build !batch

package templates

// runWorker runs the worker's task, and goes on while getTask has another at
// hand. The core recovers from panics around it, and does all the waiting.
func (p *runner) runWorker(w *worker) {
	var t taker
	defer t.Leave()
	getTask := p.taskGetter(w, &t) // the compiler inlines a long function only if it is a literal with one caller
	for {
		hooked := p.x.Hooked()
		if w.Job == nil && w.Retries == 0 && !hooked {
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
		if !getTask() {
			return
		}
		w.Publish()
		if !w.Labels.Intact() {
			w.ResetLabels()
		}
	}
}
