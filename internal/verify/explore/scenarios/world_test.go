//go:build explore

package scenarios

import (
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/atomic"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/context"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/rt"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

var (
	bound  = flag.Int("bound", 1, "see internal/verify/explore")
	deeper = flag.Int("deeper", 0, "see internal/verify/explore")
	replay = flag.String("replay", "", "see internal/verify/explore")
)

type scenario struct {
	name     string
	variants []harness.Variant
	play     func(*world)
}

func Test(t *testing.T) {
	runtime.GOMAXPROCS(1) // passing the baton is cheapest on one thread
	debug.SetGCPercent(800)
	slog.SetDefault(slog.New(slog.DiscardHandler))
	var searches, deep, schedules int
	for _, s := range scenarios {
		for _, v := range s.variants {
			t.Run(s.name+"/"+v.Name, func(t *testing.T) {
				play := func() {
					w := &world{v: v}
					s.play(w)
					w.finish()
				}
				report := sched.Report{Schedule: *replay}
				for b := 0; b <= *bound+1 && report.Schedule == ""; b++ { // upwards, so that a failure is short
					limit := math.MaxInt
					if b > *bound {
						limit = *deeper
					}
					report = sched.Search(play, b, limit)
					schedules += report.Schedules
				}
				if report.Schedule != "" {
					failure, switches := sched.Replay(play, report.Schedule)
					if failure != "" || report.Failure != "" {
						t.Fatalf("%s%s\nreplay: go test ./internal/verify/explore -scenario '%s$/^%s$' -replay %s", failure, switches, s.name, v.Name, report.Schedule)
					}
				}
				searches++
				if report.Complete {
					deep++
				}
			})
		}
	}
	t.Logf("%d searches complete at bound %d, %d of them at bound %d; %d schedules", searches, *bound, deep, *bound+1, schedules)
	assert.Positive(t, searches)
}

const keepAlive = time.Minute

var (
	background = context.Background()
	errTask    = errors.New("the task failed")
	errSpawn   = errors.New("no more workers")
)

// world is one run's pool, and what became of each task.
type world struct {
	harness.Pool
	v       harness.Variant
	tasks   []*task
	running atomic.Int32
	limit   int32   // on running
	order   []int   // of the tasks from noting
	batches [][]int // the ids of the tasks in each call of a batch handler
}

type task struct {
	*harness.Task
	future   harness.Future
	err      error // of the submit
	answered bool  // the submit has returned
	returned int
	stopped  bool
	dropped  bool // it may have been discarded, which only a future would tell
	periodic bool
	retried  bool // it may run again after a failure
	failures int  // of its runs
	called   bool // it was given to Do, whose error is also that of a task that is handed back
	gate     *gate
}

func (t *task) taskFuture() harness.TaskFuture { return t.future.(harness.TaskFuture) }

type gate struct {
	object sched.Object
	opened bool
}

func (g *gate) open() {
	sched.Step()
	g.opened = true
	g.object.Write()
}

func (g *gate) wait() {
	sched.Block(func() bool { return g.opened })
	g.object.Read()
}

func expect(ok bool, format string, args ...any) {
	if !ok {
		sched.Failf(format, args...)
	}
}

type option = func(*harness.Config)

func when(policy executor.Policy) option { return func(c *harness.Config) { c.WhenFull = policy } }

func spawnWhile(allowed func() bool) option {
	return func(c *harness.Config) {
		c.Spawn = func(run func()) error {
			if !allowed() {
				return errSpawn
			}
			sched.Go(run)
			return nil
		}
	}
}

func countReports(n *int) option {
	return func(c *harness.Config) { c.OnError = func(context.Context, *harness.Task, error) { *n++ } }
}

func expiring(c *harness.Config) { c.CoreTimeout = true }

// pool makes the variant's nearest shape to pool(core, max, queue).
func (w *world) pool(core, most, queue int, options ...option) {
	config := harness.Config{Core: core, Max: most, Queue: queue, KeepAlive: keepAlive, RunDelayedAfterShutdown: true}
	if w.v.Kind == harness.Fixed || w.v.Kind == harness.Scheduled {
		config.Core = most
	}
	config.HandleBatch = w.runBatch
	for _, edit := range options {
		edit(&config)
	}
	var err error
	w.Pool, err = w.v.New(config)
	expect(err == nil, "%v", err)
	w.limit = int32(max(w.Config().Max, 1))
}

// room is how many unfinished tasks the pool takes.
func (w *world) room() int { return w.Config().Max + w.Config().Queue }

func (w *world) task(do func(context.Context) error) *task {
	t := &task{Task: &harness.Task{ID: len(w.tasks)}}
	t.Do = func(ctx context.Context) (int, error) {
		expect(w.running.Add(1) <= w.limit, "more than %d tasks run at once", w.limit)
		defer w.running.Add(-1)
		if t.gate != nil {
			t.gate.wait()
		}
		t.failures++ // even if do does not return
		err := do(ctx)
		if err == nil {
			t.failures--
		}
		return t.ID, err
	}
	w.tasks = append(w.tasks, t)
	return t
}

func (w *world) doing(do func()) *task {
	return w.task(func(context.Context) error { do(); return nil })
}

func (w *world) quick() *task { return w.doing(func() {}) }

// noting returns a task that adds n to the world's order.
func (w *world) noting(n int) *task { return w.doing(func() { w.order = append(w.order, n) }) }

func (w *world) ranInOrder(want ...int) {
	expect(slices.Equal(w.order, want), "tasks ran in the order %v, not %v", w.order, want)
}

func gated(t *task) *task {
	t.gate = new(gate)
	return t
}

func (w *world) blocker() *task { return gated(w.quick()) }

func (w *world) execute(tasks ...*task) func() {
	return func() {
		for _, t := range tasks {
			t.err = w.Execute(t.Task)
			t.answered = true
		}
	}
}

func (w *world) submit(ctx context.Context, t *task) func() {
	return func() {
		t.future, t.err = w.Submit(ctx, t.Task)
		t.answered = true
	}
}

func (w *world) schedule(delay time.Duration, t *task) func() {
	return func() {
		t.future, t.err = w.Schedule(delay, t.Task)
		t.answered = true
	}
}

// start submits tasks outside the race, and returns the first.
func (w *world) start(tasks ...*task) *task {
	for _, t := range tasks {
		now(w.submit(background, t))
		expect(t.err == nil, "%v", t.err)
	}
	return tasks[0]
}

// enterRing has the next task pass through the queue. A new ring's head is in a segment with
// no slots, so until a task has done that, a worker's take goes to the lock and races with nobody.
func (w *world) enterRing() {
	now(w.execute(w.quick()))
	w.Stats() // or the worker would be on offer, and the next task would pass the queue by
}

// fill leaves the pool with no room, and returns the running task.
func (w *world) fill() *task {
	first := w.start(w.blocker())
	for range w.room() - 1 {
		w.start(w.blocker())
	}
	return first
}

func now(do func()) {
	do()
	sched.Settle()
}

// aside starts a call that may block, outside the race.
func aside(do func()) {
	sched.Go(do)
	sched.Settle()
}

// stop checks the answer of Stop as soon as it has one. That a stopped task never runs is checked at the end.
func (w *world) stop(t *task) func() {
	return func() {
		t.stopped = t.future.Stop()
		expect(t.stopped || t.taskFuture().Started(), "Stop failed on task %d, which has not started", t.ID)
	}
}

func (w *world) remove(t *task) func() {
	return func() { w.handBack(w.Remove(func(queued *harness.Task) bool { return queued == t.Task })) }
}

func (w *world) handBack(tasks []*harness.Task) {
	for _, t := range tasks {
		w.tasks[t.ID].returned++
	}
}

func (w *world) shutdownNow() { w.handBack(w.ShutdownNow()) }

func (w *world) reconfigure(edit option) func() {
	return func() { expect(w.Reconfigure(edit) == nil, "Reconfigure failed") }
}

func ran(tasks ...*task) {
	for _, t := range tasks {
		expect(t.Runs() == 1, "task %d ran %d times; its submit gave %v", t.ID, t.Runs(), t.err)
	}
}

// outcome returns the error of a task whose future must be complete.
func outcome(t *task) error {
	expect(rt.Closed(t.future.Done()), "the future of task %d is pending after %d runs", t.ID, t.Runs())
	_, err := t.future.Get(background)
	return err
}

// ranOr checks that a task has either succeeded, or ended unrun with that error.
func ranOr(reason error, t *task) {
	err := outcome(t)
	expect(t.Runs() == 1 && err == nil || t.Runs() == 0 && errors.Is(err, reason), "task %d ran %d times, and its future has %v", t.ID, t.Runs(), err)
}

func accepted(tasks ...*task) (n int) {
	for _, t := range tasks {
		if t.answered && t.err == nil {
			n++
		}
	}
	return n
}

// finish checks the promises that hold after every scenario.
func (w *world) finish() {
	s := w.Stats()
	mayDelay := w.v.Kind == harness.Scheduled || len(w.v.Flow) > 0
	expect(mayDelay || s.Queued == 0 || s.Active == s.Workers && s.Active > 0, "a task is stranded: %v", s)
	for _, t := range w.tasks {
		if t.gate != nil {
			t.gate.open()
		}
	}
	sched.Settle()
	s = w.Stats()
	expect(s.Active == 0 && (w.v.Kind == harness.Scheduled || s.Queued == 0), "a task is stranded: %v", s)
	expect(s.State == executor.Running || s.Queued > 0 || s.State == executor.Terminated, "shutdown is stuck: %v", s)
	now(w.shutdownNow)

	var runs, returned, unrun, failed uint64
	periodic := false
	for _, t := range w.tasks {
		runs, returned, periodic = runs+uint64(t.Runs()), returned+uint64(t.returned), periodic || t.periodic
		failed += uint64(t.failures)
		dropped := w.checkFate(t)
		if dropped {
			unrun++
		}
	}
	s = w.Stats()
	expect(s.State == executor.Terminated && s.Workers+s.Active+s.Queued+sched.Armed() == 0, "not terminated, or an alarm is left: %v", s)
	expect(s.Completed+s.CallerRan+s.Retried == runs && s.Returned == returned, "%d ran and %d were returned, but: %v", runs, returned, s)
	// A worker that takes an empty slot runs a nil task, and only this counter shows its panic.
	expect(s.Failed+s.Retried == failed, "%d failed, but: %v", failed, s)
	expect(periodic || s.Canceled+s.Discarded >= unrun, "%d were dropped, but: %v", unrun, s)
}

// checkFate checks that a task ended in one way, and reports whether it was accepted and dropped.
func (w *world) checkFate(t *task) (dropped bool) {
	runs := t.Runs()
	if t.retried { // its failures are no fate, unless it has no other
		runs -= min(t.failures, max(runs-1+t.returned, 0))
	}
	fates := runs + t.returned
	story := fmt.Sprintf("task %d: submit gave %v; ran %d times, returned %d", t.ID, t.err, t.Runs(), t.returned)
	expect(fates <= 1 || t.periodic, "%s", story)
	expect(fates == 0 || !t.stopped, "%s; it was stopped", story)
	switch {
	case t.called:
		expect(t.answered && (t.err == nil) == (runs == 1), "%s", story)
	case t.err != nil:
		expect(fates == 0, "%s", story)
	case t.future != nil:
		expect(rt.Closed(t.future.Done()), "%s; its future is pending", story)
		result, err := t.future.Get(background)
		expect(err != nil || runs == 1 && (!w.v.Result || result == t.ID), "%s; its future has %d", story, result)
		return fates == 0
	case t.answered:
		expect(fates == 1 || t.dropped, "%s", story)
		return fates == 0
	}
	return false
}
