package flow

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

var seeds = flag.Int("seeds", 50, "how many sequences to compare with the model, for each variant")

const (
	ms    = time.Millisecond
	keys  = 4
	steps = 80
)

var errPlanned = errors.New("as planned")

// TestAgainstTheModel gives a pool and the model the same random sequence. They must agree on
// each call's answer, on the numbers of queued and active tasks, and on when every attempt starts.
func TestAgainstTheModel(t *testing.T) {
	for _, v := range All {
		if v.Kind == harness.Cached || slices.Equal(v.Flow, []harness.Feature{withState}) {
			continue // the model needs a queue, and a rule to predict
		}
		t.Run(v.Name, func(t *testing.T) {
			for seed := range *seeds {
				t.Run(strconv.Itoa(seed), func(t *testing.T) {
					synctest.Test(t, func(t *testing.T) {
						s := &sequence{t: t, random: rand.New(rand.NewPCG(uint64(seed), 0)), model: model{Traits: v.Traits}}
						s.play(v)
					})
				})
			}
		})
	}
}

// sequence is one life of a pool, beside its model.
type sequence struct {
	t       *testing.T
	random  *rand.Rand
	model   model
	pool    harness.Pool
	began   time.Time
	futures []harness.Future // by id; nil for a task that has none
	history []string

	// Whether submits may be refused. Such a pool is not paused, since the model does not know how full it may then be.
	isBounded bool

	mu     sync.Mutex
	starts []start
}

// upTo draws a time to the nanosecond, so that no two events fall together unless one causes the other.
func (s *sequence) upTo(most time.Duration) time.Duration {
	return 1 + time.Duration(s.random.Int64N(int64(most)))
}

func oneOf[V any](random *rand.Rand, values ...V) V { return values[random.IntN(len(values))] }

func (s *sequence) drawRate(longestPeriod time.Duration) float64 {
	if s.random.IntN(3) == 0 {
		return 0
	}
	return 1e9 / float64(ms+s.upTo(longestPeriod))
}

// drawLive draws the part of a config that the sequence changes as it goes.
func (s *sequence) drawLive(c *harness.Config) {
	v, random := s.model.Traits, s.random
	c.Max = 1
	if v.Kind != harness.Single {
		c.Max += random.IntN(3)
	}
	c.Core = c.Max
	if v.Has(key) {
		c.PerKey, c.PerKeyQueue, c.PerKeyRate = oneOf(random, 1, 1, 2, 3), executor.Unbounded, s.drawRate(30*ms)
	}
	if v.Has(key) && s.isBounded {
		c.PerKeyQueue = 2 + random.IntN(3)
	}
	if v.Has(rate) {
		c.Rate, c.Burst = s.drawRate(10*ms), 1+random.IntN(3)
	}
	if v.Has(retry) {
		c.Retry.Attempts = 1 + random.IntN(4)
	}
	if v.Has(batch) {
		c.PerKey, c.BatchSize, c.BatchWait = 1, 1+random.IntN(5), oneOf(random, 0, s.upTo(10*ms), s.upTo(40*ms))
	}
}

func (s *sequence) play(v harness.Variant) {
	config := harness.Config{
		Queue: steps, KeepAlive: s.upTo(20 * ms), CoreTimeout: s.random.IntN(3) == 0,
		PerKeyBurst: 1 + s.random.IntN(2), Coalesce: v.Has(key) && s.random.IntN(4) == 0,
		OnError: func(context.Context, *harness.Task, error) {},
		HandleBatch: func(ctx context.Context, tasks []*harness.Task) ([]int, error) {
			s.noteStart(tasks...)
			return harness.RunAll(ctx, tasks)
		},
	}
	s.isBounded = s.random.IntN(2) == 0
	if s.isBounded {
		config.Queue = oneOf(s.random, 4, steps)
	}
	// Without Timings, a ring knows the arrival of only the task that begins a batch. The model
	// knows them all, so such a pool gets no step that could make another task the first.
	config.Timings = s.random.IntN(2) == 0
	onlySubmits := v.Has(batch) && !v.Has(key) && !v.Ordered && !config.Timings
	s.drawLive(&config)
	var err error
	s.pool, err = v.New(config)
	require.NoError(s.t, err)
	s.began, s.model.config = time.Now(), config
	s.note("%v", s.pool.Settings())
	defer s.finish()

	pace := oneOf(s.random, 2*ms, 6*ms, 20*ms)
	for range steps {
		s.advance(time.Since(s.began) + s.upTo(pace))
		s.compare()
		switch step := s.random.IntN(20); {
		case step < 15 || onlySubmits:
			s.submit()
		case step < 18:
			s.withdraw()
		case step == 18 && !s.model.paused || s.isBounded:
			s.reconfigure()
		default:
			s.togglePause()
		}
		s.model.settle()
		s.compare()
	}
	s.note("Shutdown")
	s.model.closed, s.model.paused = true, false
	s.pool.Shutdown()
	s.advance(time.Hour)
	s.compare()
	require.Equal(s.t, executor.Terminated, s.pool.State())
}

// advance takes the pool and the model to a time.
func (s *sequence) advance(to time.Duration) {
	m := &s.model
	for next := m.settle(); next < to; next = m.settle() {
		m.now = next
	}
	m.now = to
	time.Sleep(to - time.Since(s.began))
}

func (s *sequence) finish() {
	s.pool.ShutdownNow()
	require.NoError(s.t, s.pool.Close())
	if s.t.Failed() {
		for _, line := range s.history {
			s.t.Log(line)
		}
		s.t.Log("the model's starts:", s.model.starts)
		s.t.Log("the pool's starts: ", s.starts)
	}
}

func (s *sequence) note(format string, args ...any) {
	s.history = append(s.history, fmt.Sprintf("%v: ", time.Since(s.began))+fmt.Sprintf(format, args...))
}

func (s *sequence) noteStart(tasks ...*harness.Task) {
	call := start{at: time.Since(s.began)}
	for _, task := range tasks {
		call.ids = append(call.ids, task.ID)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.starts = append(s.starts, call)
}

func (s *sequence) submit() {
	p := plan{
		id: len(s.futures), key: min(s.random.IntN(keys+1), keys-1), rank: s.random.IntN(3),
		takes: s.upTo(8 * ms), failures: oneOf(s.random, 0, 0, 0, 1, 2, 9), pause: s.upTo(20 * ms),
	}
	task := &harness.Task{ID: p.id, Key: p.key, Rank: p.rank}
	task.Do = func(context.Context) (int, error) {
		if !s.model.Has(batch) {
			s.noteStart(task)
		}
		time.Sleep(p.takes)
		if task.Runs() <= p.failures {
			return 0, executor.RetryAfter(errPlanned, p.pause)
		}
		return p.id, nil
	}
	var future harness.Future
	var err error
	if s.random.IntN(2) == 0 {
		err = s.pool.Execute(task)
	} else {
		future, err = s.pool.Submit(s.t.Context(), task)
	}
	s.futures = append(s.futures, future)
	s.note("submit %+v: %v", p, err)
	require.Equal(s.t, s.model.submit(p), err == nil, "the task is accepted")
}

// withdraw tries to take back a recent task, whatever has become of it.
func (s *sequence) withdraw() {
	id := len(s.futures) - 1 - s.random.IntN(6)
	var withdrawn bool
	if id >= 0 && s.futures[id] != nil {
		withdrawn = s.futures[id].Stop()
	} else {
		withdrawn = len(s.pool.Remove(func(task *harness.Task) bool { return task.ID == id })) == 1
	}
	s.note("withdraw %d: %v", id, withdrawn)
	require.Equal(s.t, s.model.withdraw(id), withdrawn, "the task is withdrawn")
}

func (s *sequence) reconfigure() {
	config := s.pool.Config()
	s.drawLive(&config)
	require.NoError(s.t, s.pool.Reconfigure(func(c *harness.Config) { *c = config }))
	s.note("%v", s.pool.Settings())
	s.model.reconfigure(config)
}

func (s *sequence) togglePause() {
	s.model.paused = !s.model.paused
	s.note("paused: %v", s.model.paused)
	if s.model.paused {
		s.pool.Pause()
	} else {
		s.pool.Resume()
	}
}

// compare allows a microsecond for the rounding of rates. Calls that start together may be noted in any order.
func (s *sequence) compare() {
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	byTask := func(a, b start) int { return cmp.Or(slices.Compare(a.ids, b.ids), cmp.Compare(a.at, b.at)) }
	want, got := slices.SortedFunc(slices.Values(s.model.starts), byTask), slices.SortedFunc(slices.Values(s.starts), byTask)
	require.True(s.t, slices.EqualFunc(want, got, func(a, b start) bool {
		return slices.Equal(a.ids, b.ids) && (a.at-b.at).Abs() < time.Microsecond
	}), "the starts differ")
	if s.random.IntN(4) == 0 { // not always, since Stats ends the lease
		stats := s.pool.Stats()
		require.Equal(s.t, []int{len(s.model.queue), len(s.model.active())}, []int{stats.Queued, stats.Active}, "queued and active")
	}
}
