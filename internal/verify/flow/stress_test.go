package flow

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

var stressTasks = flag.Int("stress", 150_000, "how many tasks the stress test submits")

const (
	submitters  = 4
	roundTasks  = 2000
	roundKeys   = 3 * submitters // each has one submitter, so that its tasks have an order
	mostWorkers = 5
	mostInBatch = 8
	mostTries   = 3
)

// TestStress runs in real time, with every limit binding now and then.
func TestStress(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	goroutines := runtime.NumGoroutine()
	for seed := range *stressTasks / roundTasks {
		if seed%len(All) == 0 {
			runtime.GOMAXPROCS([]int{2, 16, 1}[seed/len(All)%3])
		}
		v := All[seed%len(All)]
		(&round{t: t, v: v, name: fmt.Sprintf("%s, seed %d", v.Name, seed)}).play(uint64(seed))
	}
	for runtime.NumGoroutine() > goroutines { // a leak ends in the test's time-out, with every stack
		runtime.Gosched()
	}
}

// round is one pool's life.
type round struct {
	t      *testing.T
	v      harness.Variant
	name   string
	pool   harness.Pool
	perKey int
	tasks  [roundTasks]stressTask

	// These count up and down, and order nothing that a test relies on.
	calls, openStates atomic.Int32
	callsByKey        [roundKeys]atomic.Int32

	// The id of each key's last success, plus one. With PerKey 1, only the pool orders the uses of an element.
	lastDone [roundKeys]int
}

type stressTask struct {
	harness.Task
	future    harness.Future
	wasCalled bool // by Do
	err       error

	// Added to on any goroutine, and read after termination.
	successes, otherEnds atomic.Int32
}

func (r *round) check(holds bool, what string, id int) {
	if !holds {
		r.t.Errorf("%s: at task %d, %s", r.name, id, what)
	}
}

func (r *round) drawLive(random *rand.Rand, c *harness.Config) {
	const µs = time.Microsecond
	c.Max = 1 + random.IntN(mostWorkers)
	c.Core, c.Queue = 1+random.IntN(c.Max), oneOf(random, 1, 5, 50, 1000)
	c.KeepAlive, c.CoreTimeout = time.Duration(1+random.IntN(200))*µs, random.IntN(2) == 0
	c.WhenFull = oneOf(random, executor.Block, executor.Block, executor.Block, executor.Abort)
	c.Timeout, c.MaxWait, c.Timings = oneOf(random, 0, 0, 50*µs), oneOf(random, 0, 0, 0, 300*µs), random.IntN(4) == 0
	c.PerKeyQueue = oneOf(random, 1, 4, executor.Unbounded, executor.Unbounded)
	c.Rate, c.Burst = oneOf(random, 0, 0, 2e5), oneOf(random, 10, 100)
	c.PerKeyRate, c.PerKeyBurst = oneOf(random, 0, 0, 5e4), oneOf(random, 3, 20)
	c.Retry = executor.Retry{Attempts: 1 + random.IntN(mostTries), Backoff: oneOf(random, 0, 20*µs)}
	c.BatchSize, c.BatchWait = 1+random.IntN(mostInBatch), oneOf(random, 0, 50*µs)
}

func (r *round) play(seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	r.perKey = 1
	if !r.v.Has(batch) {
		r.perKey = oneOf(random, 1, 1, 2)
	}
	config := harness.Config{
		PerKey: r.perKey, Coalesce: r.v.Has(key) && random.IntN(4) == 0, RunDelayedAfterShutdown: true,
		OnError: func(_ context.Context, task *harness.Task, _ error) { r.tasks[task.ID].otherEnds.Add(1) },
		HandleBatch: func(ctx context.Context, tasks []*harness.Task) (results []int, err error) {
			err = r.call(tasks, func() error { results, err = harness.RunAll(ctx, tasks); return err })
			return results, err
		},
		OpenState: func(context.Context) (harness.WorkerState, error) {
			r.openStates.Add(1)
			uses := 0 // for the race detector
			return harness.WorkerState{
				Use:   func(*harness.Task) { uses++ },
				Close: func(context.Context) error { uses++; r.openStates.Add(-1); return nil },
			}, nil
		},
	}
	r.drawLive(random, &config)
	for id := range r.tasks {
		r.prepare(random, id)
	}
	var err error
	r.pool, err = r.v.New(config)
	require.NoError(r.t, err)
	var wg sync.WaitGroup
	for s := range submitters {
		wg.Go(func() { r.submit(rand.New(rand.NewPCG(seed, uint64(s+1))), s, config.Coalesce) })
	}
	wg.Wait()
	require.NoError(r.t, r.pool.Close())
	r.account()
}

func (r *round) prepare(random *rand.Rand, id int) {
	task, luck := &r.tasks[id].Task, random.IntN(400)
	task.ID, task.Rank, task.Key = id, random.IntN(4), id%submitters+submitters*random.IntN(roundKeys/submitters)
	work := func() error {
		switch {
		case luck == 0:
			panic("on purpose")
		case luck < 20 && task.Runs() <= 1+luck%mostTries:
			return errPlanned
		case luck < 60:
			runtime.Gosched()
		}
		return nil
	}
	task.Do = func(context.Context) (int, error) {
		if r.v.Has(batch) {
			return id, work()
		}
		return id, r.call([]*harness.Task{task}, work)
	}
}

// call checks the limits and the order around one call of the handler.
func (r *round) call(tasks []*harness.Task, work func() error) error {
	first := tasks[0].ID
	defer r.calls.Add(-1)
	r.check(r.calls.Add(1) <= mostWorkers, "too many calls run at once", first)
	r.check(len(tasks) <= mostInBatch, "a batch is too large", first)
	var seen [roundKeys]bool
	for _, task := range tasks {
		k := task.Key.(int)
		if r.v.Has(key) && !seen[k] {
			seen[k] = true
			defer r.callsByKey[k].Add(-1)
			r.check(int(r.callsByKey[k].Add(1)) <= r.perKey, "too many calls have one key", task.ID)
		}
	}
	err := work()
	if err != nil {
		return err
	}
	for _, task := range tasks {
		r.tasks[task.ID].successes.Add(1)
		if r.v.Has(key) && r.perKey == 1 {
			last := &r.lastDone[task.Key.(int)]
			r.check(*last <= task.ID, "a key's tasks are out of order", task.ID)
			*last = task.ID + 1
		}
	}
	return nil
}

func (r *round) handBack(tasks []*harness.Task) {
	for _, task := range tasks {
		r.tasks[task.ID].otherEnds.Add(1)
	}
}

// submit sends its share of the tasks. Only a future would tell that a task has been replaced, so then each gets one.
func (r *round) submit(random *rand.Rand, first int, needsFutures bool) {
	ctx, cancel := context.WithCancel(r.t.Context())
	renewContext := func() {
		cancel()
		ctx, cancel = context.WithCancel(r.t.Context())
	}
	defer func() { cancel() }()
	for id := first; id < roundTasks; id += submitters {
		task := &r.tasks[id]
		switch way := random.IntN(20); {
		case way == 0:
			task.wasCalled = true
			_, task.err = r.pool.Do(ctx, &task.Task)
		case way < 5 || needsFutures:
			task.future, task.err = r.pool.Submit(ctx, &task.Task)
			if task.err == nil && way == 1 {
				runtime.Gosched()
				task.future.Stop()
			}
		default:
			task.err = r.pool.Execute(&task.Task)
		}
		switch random.IntN(200) {
		case 0:
			assert.NoError(r.t, r.pool.Reconfigure(func(c *harness.Config) { r.drawLive(random, c) }))
		case 1:
			r.handBack(r.pool.Remove(func(task *harness.Task) bool { return task.ID%7 == 0 }))
		case 2:
			renewContext()
		case 3:
			r.pool.Pause()
			runtime.Gosched()
			r.pool.Resume()
		case 4:
			r.pool.Running()
			if r.v.Has(key) {
				r.pool.BusiestKeys(3)
			}
		}
		if id == roundTasks-100 && random.IntN(2) == 0 {
			r.handBack(r.pool.ShutdownNow())
		}
	}
}

// account checks that each task ended in exactly one way, and that the counters agree.
func (r *round) account() {
	var runs, succeeded uint64
	for id := range r.tasks {
		task := &r.tasks[id]
		successes, err := int(task.successes.Load()), task.err
		runs, succeeded = runs+uint64(task.Runs()), succeeded+uint64(successes)
		r.check(task.Runs() <= mostTries, "there were too many attempts", id)
		if task.future != nil {
			r.check(!task.future.Cancel(), "the future was pending after Close", id)
			_, err = task.future.Get(context.Background())
		}
		ends := successes
		if err != nil {
			ends++
		}
		if task.future == nil && !task.wasCalled {
			ends += int(task.otherEnds.Load())
		}
		r.check(ends == 1, fmt.Sprintf("there are %d ends, of which %d successes; the error is %v", ends, successes, err), id)
	}
	s := r.pool.Stats()
	require.Equal(r.t, succeeded, s.Completed-s.Failed, "%s: %v", r.name, s)
	require.Equal(r.t, s.Accepted, s.Completed+s.Discarded+s.Canceled+s.Returned, "%s: %v", r.name, s)
	if !r.v.Has(batch) { // there, a panic keeps the rest of its batch from running
		require.Equal(r.t, runs, s.Completed+s.Retried, "%s: %v", r.name, s)
	}
	require.Zero(r.t, r.openStates.Load(), "%s: states left open", r.name)
}
