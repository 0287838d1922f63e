//go:build explore

package scenarios

import (
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/flow"
	"github.com/poolgen/poolgen/internal/verify/harness"
	v "github.com/poolgen/poolgen/internal/verify/variants"
)

// backlogs has each queue that a task can be too long in.
var backlogs = []harness.Variant{v.Fixed, v.FixedByRank, flow.Keyed, flow.Retried, flow.Batched}

var maxWaitScenarios = []scenario{
	{"max_wait-take", backlogs, func(w *world) {
		w.pool(1, 1, 2, waitingAtMost(time.Second))
		w.enterRing()
		a, b := w.start(w.blocker()), w.start(w.quick())
		sched.Race(a.gate.open, advancing(time.Second))
		ranOr(executor.ErrOverloaded, b)
	}},
	{"max_wait-take-OnError", backlogs, func(w *world) {
		reports := 0
		w.pool(1, 1, 2, waitingAtMost(time.Second), countReports(&reports))
		w.enterRing()
		a, b := w.start(w.blocker()), w.quick()
		b.dropped = true
		now(w.execute(b))
		sched.Race(a.gate.open, advancing(time.Second))
		expect(b.Runs()+reports == 1, "a task ran %d times and was reported %d times", b.Runs(), reports)
	}},
	{"max_wait-submit", backlogs, func(w *world) {
		w.pool(1, 1, 2, waitingAtMost(time.Second))
		w.start(w.blocker())
		a, b := w.start(w.quick()), w.quick()
		sched.Race(advancing(time.Second), w.submit(background, b))
		ranOr(executor.ErrOverloaded, a)
		advance(time.Second)
		ranOr(executor.ErrOverloaded, b)
	}},
	{"max_wait-blocked", backlogs, func(w *world) {
		w.pool(1, 1, 1, waitingAtMost(time.Second), when(executor.Block))
		w.fill()
		b := w.quick()
		sched.Race(advancing(time.Second), w.submit(background, b))
		expect(accepted(b) == 1, "a submitter waits beside free room")
	}},
	{"max_wait-ShutdownNow", backlogs, func(w *world) {
		w.pool(1, 1, 1, waitingAtMost(time.Second))
		w.start(w.blocker())
		a := w.start(w.quick())
		sched.Race(advancing(time.Second), w.shutdownNow)
		expect(w.Stats().Discarded+uint64(a.returned) == 1, "a task was handed back %d times, and: %v", a.returned, w.Stats())
	}},
}

func waitingAtMost(d time.Duration) option { return func(c *harness.Config) { c.MaxWait = d } }
