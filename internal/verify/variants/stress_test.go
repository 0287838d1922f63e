package variants

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/flow"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

var stressTasks = flag.Int("stress", 1_500_000, "how many tasks the stress test submits")

const (
	roundTasks     = 10_000
	mostEver       = 6 // workers
	mostSubmitters = 4
)

var errNoSpawn = errors.New("no worker this time")

func TestStress(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	procs, stressed := []int{1, 2, 16}, slices.Concat(Typed, flow.All)
	before, goroutines := liveBytes(), runtime.NumGoroutine()
	var ran uint64
	for seed := range *stressTasks / roundTasks {
		phase := seed / len(stressed)
		if seed%len(stressed) == 0 {
			runtime.GOMAXPROCS(procs[phase%len(procs)])
		}
		v := stressed[seed%len(stressed)]
		ran += (&round{t: t, v: v, name: fmt.Sprintf("%s, seed %d", v.Name, seed)}).play(uint64(seed))
	}
	t.Logf("%d tasks submitted, of which %d ran", *stressTasks, ran)
	for runtime.NumGoroutine() > goroutines { // a leak ends in the test's time-out, with every stack
		runtime.Gosched()
	}
	assert.Less(t, liveBytes()-before, int64(2<<20), "memory did not return to its baseline")
}

func liveBytes() int64 {
	runtime.GC()
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

// round is one pool's life under random abuse.
type round struct {
	t     *testing.T
	v     harness.Variant
	name  string
	pool  harness.Pool
	waits bool // each task gets a future, and its submitter waits for it
	helps bool // submitters use Join and Fork, and so may each run a task beside the workers

	tasks        []harness.Task
	futures      []harness.Future
	fates        []atomic.Int32 // by id: how often it was refused, handed back, or abandoned to OnError
	inFailedCall []bool         // by id: it was given to a call that waits, which gave an error
	running      atomic.Int32
}

func (r *round) config(random *rand.Rand, config *harness.Config) {
	config.Max = 1 + random.IntN(mostEver)
	config.Core = random.IntN(config.Max) + 1
	config.Queue = []int{1, 3, 100, 5000}[random.IntN(4)]
	config.KeepAlive, config.CoreTimeout = time.Duration(1+random.IntN(200))*time.Microsecond, random.IntN(2) == 0
	config.WhenFull = executor.Block
	if random.IntN(8) == 0 {
		config.WhenFull = executor.Abort
	}
}

func (r *round) play(seed uint64) (ran uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	r.helps = random.IntN(3) == 0
	r.makeTasks(random)
	config := harness.Config{RunDelayedAfterShutdown: true, OnError: func(_ context.Context, task *harness.Task, err error) {
		if errors.Is(err, errNoSpawn) {
			r.fates[task.ID].Add(1)
		}
	}}
	r.config(random, &config)
	if random.IntN(3) == 0 {
		var calls atomic.Int32
		config.Spawn = func(run func()) error {
			if calls.Add(1)%5 == 0 {
				return errNoSpawn
			}
			go run()
			return nil
		}
	}
	var err error
	r.pool, err = r.v.New(config)
	require.NoError(r.t, err)

	submitters := mostSubmitters
	r.waits = random.IntN(5) == 0
	if r.waits {
		submitters = 1 + random.IntN(2)
	}
	var wg sync.WaitGroup
	for s := range submitters {
		wg.Go(func() {
			r.submit(rand.New(rand.NewPCG(seed, uint64(s+1))), s*roundTasks/submitters, (s+1)*roundTasks/submitters)
		})
	}
	wg.Wait()
	require.NoError(r.t, r.pool.Close())
	return r.account()
}

func (r *round) makeTasks(random *rand.Rand) {
	limit := int32(mostEver)
	if r.v.Kind == harness.Single {
		limit = 1
	} else if r.helps {
		limit += mostSubmitters
	}
	body := func(end func()) func(context.Context) (int, error) {
		return func(context.Context) (int, error) {
			if r.running.Add(1) > limit {
				r.t.Errorf("%s: more than %d tasks at once", r.name, limit)
			}
			defer r.running.Add(-1)
			end()
			return 0, nil
		}
	}
	bodies := []func(context.Context) (int, error){
		body(func() { panic("on purpose") }), body(runtime.Goexit), body(runtime.Gosched), body(runtime.Gosched), body(func() {}),
	}
	r.tasks, r.futures, r.fates = make([]harness.Task, roundTasks), make([]harness.Future, roundTasks), make([]atomic.Int32, roundTasks)
	r.inFailedCall = make([]bool, roundTasks)
	for id := range r.tasks {
		task := &r.tasks[id]
		task.ID, task.Rank, task.Do = id, random.IntN(8), bodies[min(random.IntN(2000), len(bodies)-1)]
	}
}

func (r *round) handBack(tasks []*harness.Task) {
	for _, task := range tasks {
		r.fates[task.ID].Add(1)
	}
}

// submit sends its share of the tasks. At least every sixteenth gets a future.
func (r *round) submit(random *rand.Rand, from, to int) {
	var last executor.Stats
	fresh := func() (context.Context, func()) { return context.WithCancel(r.t.Context()) }
	ctx, cancel := fresh()
	defer func() { cancel() }()
	for id := from; id < to; id++ {
		if id+mostInCall < min(to, roundTasks-100) && random.IntN(200) == 0 {
			id += r.call(random, id)
		}
		task := &r.tasks[id]
		var err error
		switch {
		case id%16 != 1 && !r.waits:
			err = r.pool.Execute(task)
		case r.v.Kind == harness.Scheduled && !r.waits:
			r.futures[id], err = r.pool.Schedule(time.Duration(random.IntN(20_000)<<random.IntN(8)), task)
		default:
			r.futures[id], err = r.pool.Submit(ctx, task)
		}
		switch {
		case err != nil:
			r.fates[id].Add(1)
		case r.waits && random.IntN(100) > 0:
			_, _ = r.futures[id].Get(context.Background())
		case r.futures[id] != nil && random.IntN(2) == 0:
			r.futures[id].Cancel()
		}
		switch random.IntN(1000) {
		case 0:
			assert.NoError(r.t, r.pool.Reconfigure(func(config *harness.Config) { r.config(random, config) }))
		case 1:
			r.handBack(r.pool.Remove(func(task *harness.Task) bool { return task.ID%50 == 1 }))
		case 2:
			s := r.pool.Stats()
			assert.True(r.t, s.Accepted >= last.Accepted && s.Completed >= last.Completed && s.Completed <= s.Accepted, "%s: %v, then %v", r.name, last, s)
			last = s
		case 3:
			cancel()
			ctx, cancel = fresh()
		case 4:
			r.pool.Pause()
			runtime.Gosched()
			r.pool.Resume()
		}
		if id == roundTasks-100 && random.IntN(2) == 0 {
			r.handBack(r.pool.ShutdownNow())
		} else if id == roundTasks-100 {
			r.pool.Shutdown()
		}
	}
}

const mostInCall = 6 // tasks

// call gives some tasks, from an id on, to a call that waits for them, and returns how many.
func (r *round) call(random *rand.Rand, from int) int {
	tasks := make([]*harness.Task, 1+random.IntN(mostInCall))
	for i := range tasks {
		tasks[i] = &r.tasks[from+i]
	}
	// A handler that runs in place may call runtime.Goexit, so the call gets a goroutine of its own.
	succeeded := false
	var wg sync.WaitGroup
	wg.Go(func() { succeeded = r.runAll(random, tasks) == nil })
	wg.Wait()
	for _, task := range tasks {
		r.inFailedCall[task.ID] = !succeeded
		if succeeded && task.Runs() != 1 {
			r.t.Errorf("%s: a call succeeded, but its task %d ran %d times", r.name, task.ID, task.Runs())
		}
	}
	return len(tasks)
}

// runAll returns nil only if every task has run.
func (r *round) runAll(random *rand.Rand, tasks []*harness.Task) (err error) {
	ctx := context.Background()
	way := random.IntN(4)
	switch {
	case way == 0:
		return runStream(r.pool, random.IntN(streamStyles), tasks)
	case way == 1 && r.helps:
		g := r.pool.Fork(ctx)
		g.SetLimit(1 + random.IntN(mostInCall))
		for _, task := range tasks {
			_ = g.Go(task) // Wait reports a refusal too
		}
		return g.Wait()
	case way == 2 && r.helps:
		for _, task := range tasks {
			future, failure := r.pool.Submit(ctx, task)
			if failure == nil {
				_, failure = future.Join(ctx)
			}
			err = errors.Join(err, failure)
		}
	default:
		for _, task := range tasks {
			_, failure := r.pool.Do(ctx, task)
			err = errors.Join(err, failure)
		}
	}
	return err
}

// account checks that each task ended in exactly one way, and that the counters agree.
func (r *round) account() (ran uint64) {
	var cutShort uint64 // a call that failed may never have offered these to the pool
	for id := range r.tasks {
		runs, other := r.tasks[id].Runs(), int(r.fates[id].Load())
		future := r.futures[id]
		if future != nil {
			if future.Cancel() {
				r.t.Fatalf("%s: the future of task %d was pending after Close", r.name, id)
			}
			_, err := future.Get(context.Background())
			if runs+other == 0 && err != nil {
				other++
			}
		}
		if runs+other == 0 && r.inFailedCall[id] {
			other++
			cutShort++
		}
		if runs+other != 1 {
			r.t.Fatalf("%s: task %d ran %d times and ended otherwise %d times", r.name, id, runs, other)
		}
		ran += uint64(runs)
	}
	s := r.pool.Stats()
	offered := s.Accepted + s.Rejected
	require.True(r.t, s.Completed == ran && offered <= roundTasks && offered+cutShort >= roundTasks, "%s: %d ran, but: %v", r.name, ran, s)
	return ran
}
