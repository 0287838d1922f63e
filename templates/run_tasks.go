//go:build !batch

package templates

// runWorker runs the worker's task, and goes on while getTask has another at
// hand. The core recovers from panics around it, and does all the waiting.
func (p *runner) runWorker(w *worker) {
	var t taker
	defer t.Leave()
	for {
		if w.Job == nil && w.Retries == 0 && !p.x.Hooked() {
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
