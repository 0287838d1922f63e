//go:build explore

package scenarios

import (
	"time"

	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

var rateScenarios = []scenario{
	{"last-token", rated, func(w *world) {
		w.pool(2, 2, 2, perSecond(1))
		a, b := w.quick(), w.quick()
		sched.Race(w.do(background, a), w.execute(b))
		expect(a.Runs()+b.Runs() == 1, "%d tasks have started on one token", a.Runs()+b.Runs())
		advance(time.Second)
		ran(a, b)
	}},
	{"token-submit-going-idle", rated, func(w *world) {
		w.pool(1, 1, 1, perSecond(1))
		a, b, c := w.start(w.blocker()), w.quick(), w.quick()
		sched.Race(a.gate.open, w.execute(b, c))
		expect(accepted(b, c) == 1 && b.Runs() == 0, "%d were accepted into one slot, and %d started with no token", accepted(b, c), b.Runs())
		advance(time.Second)
		ran(b)
	}},
	{"token-alarm-submit", rated, func(w *world) {
		waiting, late := w.awaitToken(), w.quick()
		sched.Race(advancing(time.Second), w.execute(late))
		ran(waiting)
		expect(late.Runs() == 0, "two tasks have started on one token")
		advance(time.Second)
		ran(late)
	}},
	{"token-alarm-Do", rated, func(w *world) {
		waiting, late := w.awaitToken(), w.quick()
		sched.Race(advancing(time.Second), w.do(background, late))
		ran(waiting)
		expect(late.Runs() == 0, "Do has run on another task's token")
		advance(time.Second)
		ran(late)
	}},
	{"token-alarm-new-rate", rated, func(w *world) {
		first, second := w.awaitToken(), w.start(w.quick())
		sched.Race(advancing(time.Second), w.reconfigure(perSecond(0.5)))
		expect(second.Runs() == 0, "two tasks have started on one token")
		advance(2 * time.Second)
		ran(first)
		advance(2 * time.Second)
		ran(second)
	}},
	{"rate-lifted-submit", rated, func(w *world) {
		waiting, late := w.awaitToken(), w.quick()
		sched.Race(w.reconfigure(perSecond(0)), w.execute(late))
		ran(waiting, late)
	}},
	{"token-alarm-Shutdown", rated, func(w *world) {
		waiting := w.awaitToken()
		sched.Race(advancing(time.Second), w.Shutdown)
		ran(waiting)
	}},
	{"token-alarm-ShutdownNow", rated, func(w *world) {
		w.awaitToken()
		second := w.start(w.quick())
		sched.Race(advancing(time.Second), w.shutdownNow)
		expect(second.returned == 1, "a task with no token was not handed back")
	}},
}

func perSecond(rate float64) option { return func(c *harness.Config) { c.Rate = rate } }

// awaitToken returns a task that waits beside an idle worker, for a token that is due in a second.
func (w *world) awaitToken() *task {
	w.pool(1, 1, 4, perSecond(1))
	w.start(w.quick())
	return w.start(w.quick())
}
