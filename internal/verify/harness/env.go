package harness

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
)

const (
	ms         = time.Millisecond
	forever    = 1000 * time.Hour
	unbounded  = executor.Unbounded
	maxWorkers = 1<<29 - 1
)

var (
	background = context.Background()
	nilContext context.Context
	errTask    = errors.New("the task failed")
	errSpawn   = errors.New("no more workers")
)

// env is one row's world. Its helpers fail the row, so only the row's own goroutine may call those that assert.
type env struct {
	*require.Assertions
	Pool          // the one made last
	t             *testing.T
	v             Variant
	notApplicable *string
	over          chan struct{} // releases every blocker
	pools         []Pool
	madeAt        time.Time // of the last pool
	neverStarted  int       // tasks that count as completed although BeforeExecute kept them from running

	mu       sync.Mutex
	tasks    []*Task
	order    []int // ids, as tasks start
	failures []error
	events   []string
}

// cleanUp ends every pool, and checks its counts against what really ran.
func (e *env) cleanUp() {
	close(e.over)
	var counted uint64
	for _, p := range e.pools {
		p.ShutdownNow()
		assert.NoError(e.t, p.AwaitTermination(e.within(time.Hour)))
		s := p.Stats()
		assert.Zero(e.t, s.Workers+s.Active+s.Queued, "after termination: %v", s)
		counted += s.Completed + s.CallerRan + s.Retried
	}
	ran := e.neverStarted
	for _, task := range e.tasks {
		ran += task.Runs()
	}
	assert.EqualValues(e.t, ran, counted, "runs of tasks, against Completed + CallerRan + Retried")
}

func (e *env) applies(does bool, otherwise string) {
	if !does {
		*e.notApplicable = otherwise
		e.t.SkipNow()
	}
}

// inCase runs one of a row's cases, and names it if it fails.
func (e *env) inCase(name string, check func()) {
	defer func() {
		if e.t.Failed() {
			e.t.Log("in the case:", name)
		}
	}()
	check()
}

func (e *env) is(kinds ...Kind) bool { return slices.Contains(kinds, e.v.Kind) }

func (e *env) only(kinds ...Kind) {
	e.applies(e.is(kinds...), fmt.Sprintf("it is about the kinds %q", kinds))
}

func (e *env) needsQueue() { e.applies(!e.is(Cached), "a cached pool has no queue") }

// with skips a variant that lacks any of the features.
func (e *env) with(features ...Feature) {
	e.applies(e.v.Has(features...), fmt.Sprintf("it is about pools with %q", features))
}

// without skips a variant that has any of the features.
func (e *env) without(features ...Feature) {
	for _, f := range features {
		e.applies(!e.v.Has(f), fmt.Sprintf("it is about pools without %q", f))
	}
}

func (e *env) needsTaskContext() {
	e.applies(!e.v.Has(Batch), "a batch handler gets the pool's context and not a task's")
}

func (e *env) needsHelp() {
	e.applies(len(e.v.Flow) == 0, "with flow control, no waiter runs a queued task")
}

func (e *env) hasHandOff() bool {
	return !e.is(Scheduled) && !e.v.Has(Key) && !e.v.Has(Rate) && !e.v.Has(Batch)
}

func (e *env) needsHandOff() { e.applies(e.hasHandOff(), "its queue cannot be 0") }

func (e *env) allows(policy executor.Policy) bool {
	switch policy {
	case executor.CallerRuns:
		return !e.is(Single, Scheduled) && len(e.v.Flow) == 0
	case executor.DiscardOldest:
		return !e.is(Cached, Scheduled)
	default:
		return true
	}
}

type option = func(*Config)

func (e *env) when(policy executor.Policy) option {
	e.applies(e.allows(policy), fmt.Sprintf("a %s pool cannot honour %v", e.v.Kind, policy))
	return func(c *Config) { c.WhenFull = policy }
}

func keepAlive(d time.Duration) option { return func(c *Config) { c.KeepAlive = d } }

func sizes(core, most int) option { return func(c *Config) { c.Core, c.Max = core, most } }

// try makes a pool without asking whether the kind has that shape.
func (e *env) try(core, most, queue int, options ...option) error {
	config := Config{Core: core, Max: most, Queue: queue, KeepAlive: forever, RunDelayedAfterShutdown: true}
	config.OnError = func(_ context.Context, _ *Task, err error) {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.failures = append(e.failures, err)
	}
	for _, edit := range options {
		edit(&config)
	}
	p, err := e.v.New(config)
	if err == nil {
		e.Pool, e.pools, e.madeAt = p, append(e.pools, p), time.Now()
	}
	return err
}

// pool makes pool(core, max, queue), if the kind has that shape.
func (e *env) pool(core, most, queue int, options ...option) {
	switch e.v.Kind {
	case Fixed, Scheduled:
		e.applies(core == most, "its core and max are one number")
	case Single:
		e.applies(core == 1 && most == 1, "a single pool has exactly one worker")
	case Cached:
		e.applies(core == 0 && queue == 0, "a cached pool has no core workers and no queue")
	case Elastic, Eager:
	}
	if queue == 0 {
		e.needsHandOff()
	}
	e.NoError(e.try(core, most, queue, options...))
}

// roomy makes a pool of any kind that takes n tasks at once, and queues more if it has a queue.
func (e *env) roomy(n int, options ...option) {
	if e.is(Cached) {
		e.pool(0, maxWorkers, 0, options...)
	} else {
		e.pool(n, n, 10_000, options...)
	}
}

// upTo returns n, or 1 for the single kind.
func (e *env) upTo(n int) int {
	if e.is(Single) {
		return 1
	}
	return n
}

// tight makes the smallest pool of the kind that has a queue: pool(1,1,1), or a cached pool of one.
func (e *env) tight(options ...option) {
	if e.is(Cached) {
		e.pool(0, 1, 0, options...)
	} else {
		e.pool(1, 1, 1, options...)
	}
}

// saturated makes a tight pool with no room, and returns its running task.
func (e *env) saturated(options ...option) *blocker {
	e.tight(options...)
	a := e.block(1)[0]
	if !e.is(Cached) {
		e.submit(e.quick())
	}
	return a
}

// full makes pool(1,1,1) with blocker a running and b queued.
func (e *env) full(options ...option) (a *blocker, b *Task, future Future) {
	e.needsQueue()
	e.pool(1, 1, 1, options...)
	a, b = e.block(1)[0], e.quick()
	return a, b, e.submit(b)
}

// task returns a task that does something and yields its id.
func (e *env) task(do func(context.Context) error) *Task {
	e.mu.Lock()
	defer e.mu.Unlock()
	task := &Task{ID: len(e.tasks) + 1}
	task.Do = func(ctx context.Context) (int, error) {
		e.mu.Lock()
		e.order = append(e.order, task.ID)
		e.mu.Unlock()
		return task.ID, do(ctx)
	}
	e.tasks = append(e.tasks, task)
	return task
}

func (e *env) doing(do func()) *Task {
	return e.task(func(context.Context) error { do(); return nil })
}

func (e *env) quick() *Task     { return e.doing(func() {}) }
func (e *env) failing() *Task   { return e.task(func(context.Context) error { return errTask }) }
func (e *env) panicking() *Task { return e.doing(func() { panic(errTask) }) }

func (e *env) sleeping(d time.Duration) *Task { return e.doing(func() { time.Sleep(d) }) }

func times[V any](n int, produce func() V) []V {
	values := make([]V, n)
	for i := range values {
		values[i] = produce()
	}
	return values
}

// blocker is a task that waits until it is released or its context ends.
type blocker struct {
	*Task
	gate    chan struct{}
	started chan context.Context
	then    func() // runs once it is released
}

func (e *env) blocker() *blocker {
	b := &blocker{gate: make(chan struct{}), started: make(chan context.Context, 1), then: func() {}}
	b.Task = e.task(func(ctx context.Context) error {
		b.started <- ctx
		select {
		case <-b.gate:
			b.then()
		case <-ctx.Done():
		case <-e.over:
		}
		return nil
	})
	return b
}

// context returns what the blocker's handler got. It must have started.
func (b *blocker) context() context.Context {
	ctx := <-b.started
	b.started <- ctx
	return ctx
}

// contextOf is the blocker's context, and fails the row instead of waiting if the blocker has not started.
func (e *env) contextOf(b *blocker) context.Context {
	e.t.Helper()
	synctest.Wait()
	e.Len(b.started, 1, "the task has started")
	return b.context()
}

func release(blockers ...*blocker) {
	for _, b := range blockers {
		close(b.gate)
	}
	synctest.Wait()
}

func tasksOf(blockers []*blocker) []*Task {
	return convert(blockers, func(b *blocker) *Task { return b.Task })
}

func ids(tasks ...*Task) []int  { return convert(tasks, func(t *Task) int { return t.ID }) }
func runs(tasks ...*Task) []int { return convert(tasks, (*Task).Runs) }

// execute submits each task and lets the pool settle after it.
func (e *env) execute(tasks ...*Task) {
	for _, task := range tasks {
		e.NoError(e.Execute(task))
		synctest.Wait()
	}
}

func (e *env) block(n int) []*blocker {
	blockers := times(n, e.blocker)
	e.execute(tasksOf(blockers)...)
	return blockers
}

func (e *env) submit(task *Task) Future { return e.submitted(task) }

// submitted is submit for a row that needs the methods that a timer lacks.
func (e *env) submitted(task *Task) TaskFuture {
	future, err := e.Submit(background, task)
	e.NoError(err)
	synctest.Wait()
	return future
}

func (e *env) reconfigure(edit option) {
	e.NoError(e.Reconfigure(edit))
	synctest.Wait()
}

func (e *env) within(d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(background, d)
	e.t.Cleanup(cancel)
	return ctx
}

func pass(d time.Duration) {
	synctest.Sleep(d)
}

// census checks the settled pool's workers, active tasks and queued tasks.
func (e *env) census(workers, active, queued int) {
	e.t.Helper()
	synctest.Wait()
	s := e.Stats()
	e.Equal([]int{workers, active, queued}, []int{s.Workers, s.Active, s.Queued}, "workers, active, queued")
}

func (e *env) terminates() {
	e.t.Helper()
	synctest.Wait()
	e.Equal(executor.Terminated, e.State())
}

func (e *env) close() {
	e.Shutdown()
	e.NoError(e.AwaitTermination(e.within(time.Hour)))
}

func isDone(f Future) bool { return isClosed(f.Done()) }

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}

// yields checks that a future is done, with the task's result.
func (e *env) yields(f Future, task *Task) {
	e.t.Helper()
	result, err := f.Get(e.within(0))
	e.NoError(err)
	e.isResultOf(task, result)
}

func (e *env) isResultOf(task *Task, result int) {
	if e.v.Result {
		e.Equal(task.ID, result)
	}
}

// fails checks that a future is done, with the error.
func (e *env) fails(f Future, want error) {
	e.t.Helper()
	e.True(isDone(f), "the future is done")
	_, err := f.Get(background)
	e.ErrorIs(err, want)
}

func snapshot[V any](e *env, values *[]V) []V {
	synctest.Wait()
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(*values)
}

func (e *env) started() []int    { return snapshot(e, &e.order) }
func (e *env) reported() []error { return snapshot(e, &e.failures) }
func (e *env) noted() []string   { return snapshot(e, &e.events) }

func (e *env) note(format string, args ...any) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.events = append(e.events, fmt.Sprintf(format, args...))
}

// async runs a call that may block, and returns where its error will be.
func async(call func() error) <-chan error {
	result := make(chan error, 1)
	go func() { result <- call() }()
	synctest.Wait()
	return result
}

func (e *env) outcomeOf(call <-chan error) error {
	e.t.Helper()
	synctest.Wait()
	e.Len(call, 1, "the call has returned")
	return <-call
}

// together runs n calls at once and waits for them.
func together(n int, call func(i int)) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { call(i) })
	}
	wg.Wait()
	synctest.Wait()
}

// accepted submits the tasks all at once, and returns how many were accepted.
func (e *env) accepted(tasks []*Task) (n int) {
	errs := make([]error, len(tasks))
	together(len(tasks), func(i int) { errs[i] = e.Execute(tasks[i]) })
	for _, err := range errs {
		if err == nil {
			n++
		} else {
			e.ErrorIs(err, executor.ErrFull)
		}
	}
	return n
}

// spawnWhile returns a Spawn that works while allowed says so.
func spawnWhile(allowed func() bool) option {
	return func(c *Config) {
		c.Spawn = func(run func()) error {
			if !allowed() {
				return errSpawn
			}
			go run()
			return nil
		}
	}
}

// withoutLimits clears the fields that repeat the config, which differs from kind to kind, and those that have rows of their own.
func withoutLimits(s executor.Stats) executor.Stats {
	s.MaxWorkers, s.Capacity, s.Busy, s.Paused = 0, 0, 0, false
	return s
}
