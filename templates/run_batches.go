//go:build batch

package templates

// runWorker runs one batch, which starts with the worker's task. The core
// recovers from panics around it, and does all the waiting.
func (p *runner) runWorker(w *worker) {
	ctx, tasks := w.BeginBatch()
	if len(tasks) > 0 {
		w.EndBatch(p.handle(ctx, tasks))
	}
}
