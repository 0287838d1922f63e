package variants

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

var errPending = errors.New("pending")

// step is a task that ends when the test says so, and what its future should hold.
type step struct {
	*harness.Task
	gate    chan error
	future  harness.Future
	want    error
	outcome error // of a call that waits for the task on a goroutine of its own
	called  bool  // there is such a call
}

// call starts a call that waits for the task. Refusal is the model's answer to it.
func (s *step) call(refusal error, wait func() error) {
	if refusal != nil {
		s.want = refusal
	}
	s.called, s.outcome = true, errPending
	go func() { s.outcome = wait() }()
}

// model is a pool with no concurrency: what the manual says, written as plainly as possible.
type model struct {
	harness.Traits
	harness.Config
	executor.Stats
	running, queue []*step
	guests         []*step     // running outside the workers' places
	idleSince      []time.Time // oldest first
}

func (m *model) workers() int { return len(m.running) + len(m.idleSince) }
func (m *model) eager() bool  { return m.Kind == harness.Eager || m.Kind == harness.Cached }

func (m *model) enqueue(s *step) {
	m.queue = append(m.queue, s)
	if m.Ordered {
		slices.SortStableFunc(m.queue, func(a, b *step) int { return a.Rank - b.Rank })
	}
}

func without(steps []*step, s *step) []*step {
	return slices.DeleteFunc(steps, func(other *step) bool { return other == s })
}

func (m *model) drop(s *step, counter *uint64, why error) {
	m.queue = without(m.queue, s)
	*counter++
	s.want = why
}

// vacancies counts the workers that hold no task. An eager pool also counts those that it has yet to start.
func (m *model) vacancies() int {
	if m.eager() {
		return max(m.Max-len(m.running), 0)
	}
	return len(m.idleSince)
}

func (m *model) hasRoom() bool { return len(m.queue) < m.Queue+m.vacancies() }

// startsWorker reports whether the next submit does.
func (m *model) startsWorker() bool {
	return m.workers() < max(m.Core, 1) || !m.eager() && !m.hasRoom() && m.workers() < m.Max
}

func (m *model) isFull() bool {
	return m.State == executor.Running && !m.startsWorker() && !m.hasRoom()
}

func (m *model) addIdleWorker() { m.idleSince = append(m.idleSince, time.Now()) }

// do differs from submit in one way: it prefers an idle worker's place to a new core worker.
func (m *model) do(s *step) error {
	if m.State != executor.Running || m.Paused || len(m.idleSince) == 0 {
		return m.submit(s)
	}
	m.enqueue(s)
	m.Accepted++
	return nil
}

func (m *model) submit(s *step) error {
	switch {
	case m.State != executor.Running:
		m.Rejected++
		return executor.ErrShutdown
	case m.startsWorker() && (m.Paused || m.Ordered || m.Kind == harness.Scheduled):
		m.addIdleWorker()
		m.enqueue(s)
	case m.startsWorker():
		m.running = append(m.running, s)
	case m.hasRoom():
		m.enqueue(s)
	case m.WhenFull == executor.Abort:
		m.Rejected++
		return executor.ErrFull
	case m.WhenFull == executor.Discard, m.Ordered && s.Rank > m.queue[len(m.queue)-1].Rank:
		m.drop(s, &m.Discarded, executor.ErrDiscarded)
	default:
		victim := m.queue[0]
		if m.Ordered {
			victim = m.queue[len(m.queue)-1]
		}
		m.drop(victim, &m.Discarded, executor.ErrDiscarded)
		m.enqueue(s)
	}
	m.Accepted++
	return nil
}

func (m *model) finish(s *step, err error) {
	if slices.Contains(m.running, s) {
		m.addIdleWorker()
	}
	m.running, m.guests = without(m.running, s), without(m.guests, s)
	m.Completed++
	if err != nil {
		m.Failed++
	}
	if errors.Is(s.want, errPending) {
		s.want = err
	}
}

func (m *model) floor() int {
	if m.CoreTimeout {
		return 0
	}
	return m.Core
}

func (m *model) reconfigure(config harness.Config) {
	couldExpire := m.floor() < m.Max
	m.Config = config
	if !couldExpire {
		for i := range m.idleSince {
			m.idleSince[i] = time.Now()
		}
	}
	for m.workers() < m.Core && len(m.queue) > m.vacancies() {
		m.addIdleWorker()
	}
}

func (m *model) settle() {
	for len(m.idleSince) > 0 && m.workers() > m.Max {
		m.idleSince = m.idleSince[1:]
	}
	for m.eager() && !m.Paused && m.workers() < m.Max && len(m.idleSince) < len(m.queue) {
		m.addIdleWorker()
	}
	for !m.Paused && len(m.idleSince) > 0 && len(m.queue) > 0 {
		m.running, m.queue, m.idleSince = append(m.running, m.queue[0]), m.queue[1:], m.idleSince[:len(m.idleSince)-1]
	}
	m.Largest = max(m.Largest, m.workers())
	for len(m.idleSince) > len(m.queue) && (m.State != executor.Running || m.workers() > m.floor() && time.Since(m.idleSince[0]) >= m.KeepAlive) {
		m.idleSince = m.idleSince[1:]
	}
	if m.State != executor.Running && m.workers()+len(m.guests) == 0 {
		m.State = executor.Terminated
	}
	m.Workers, m.Active, m.Queued = m.workers(), len(m.running)+len(m.guests), len(m.queue)
}

func drawConfig(t *rapid.T, kind harness.Kind) harness.Config {
	config := harness.Config{
		Max:         rapid.IntRange(1, 4).Draw(t, "max"),
		Queue:       rapid.SampledFrom([]int{0, 1, 2, 5, 60}).Draw(t, "queue"),
		KeepAlive:   rapid.SampledFrom([]time.Duration{time.Second, 3 * time.Second}).Draw(t, "keep-alive"),
		CoreTimeout: rapid.Bool().Draw(t, "core time-out"),
		WhenFull:    rapid.SampledFrom([]executor.Policy{executor.Abort, executor.Discard, executor.DiscardOldest}).Draw(t, "policy"),
		OnError:     func(context.Context, *harness.Task, error) {},

		RunDelayedAfterShutdown: true,
	}
	config.Core = rapid.IntRange(0, config.Max).Draw(t, "core")
	switch kind {
	case harness.Single:
		config.Core, config.Max = 1, 1
	case harness.Fixed:
		config.Core = config.Max
	case harness.Scheduled:
		config.Core, config.Queue = config.Max, config.Queue+1
	case harness.Cached:
		config.Core, config.Queue = 0, 0
	case harness.Elastic, harness.Eager:
	}
	if config.WhenFull == executor.DiscardOldest && (config.Queue == 0 || kind == harness.Scheduled) {
		config.WhenFull = executor.Abort
	}
	return config
}

func pick(t *rapid.T, steps []*step) *step {
	if len(steps) == 0 {
		t.Skip("no task to act on") // rapid draws another operation
	}
	return steps[rapid.IntRange(0, len(steps)-1).Draw(t, "task")]
}

func TestAgainstASequentialModel(t *testing.T) {
	for _, v := range Typed {
		t.Run(v.Name, rapid.MakeCheck(func(t *rapid.T) { rapid.SyncTest(t, func(t *rapid.T) { compare(t, v) }) }))
	}
}

func compare(t *rapid.T, v harness.Variant) {
	m := &model{Traits: v.Traits, Config: drawConfig(t, v.Kind)}
	p, err := v.New(m.Config)
	require.NoError(t, err)
	var steps []*step
	defer func() {
		for _, s := range steps {
			close(s.gate)
		}
		require.NoError(t, p.Close())
	}()
	expired, cancel := context.WithCancel(context.Background())
	cancel()

	newStep := func(t *rapid.T) *step {
		s := &step{gate: make(chan error), want: errPending}
		s.Task = &harness.Task{ID: len(steps), Rank: rapid.IntRange(0, 5).Draw(t, "rank"), Do: func(context.Context) (int, error) { return 0, <-s.gate }}
		steps = append(steps, s)
		return s
	}
	submit := func(t *rapid.T) {
		s, hasFuture := newStep(t), rapid.Bool().Draw(t, "future")
		if hasFuture {
			s.future, err = p.Submit(context.Background(), s.Task)
		} else {
			err = p.Execute(s.Task)
		}
		require.ErrorIs(t, err, m.submit(s))
	}
	handBack := func(t *rapid.T, got []*harness.Task, match func(*harness.Task) bool, why error) {
		var want []*harness.Task
		for _, s := range slices.Clone(m.queue) {
			if match(s.Task) {
				want = append(want, s.Task)
				m.drop(s, &m.Returned, why)
			}
		}
		require.Equal(t, want, got)
	}
	t.Repeat(map[string]func(*rapid.T){
		"submit": submit, "submit again": submit,
		"submit many": func(t *rapid.T) {
			for range rapid.IntRange(2, 30).Draw(t, "count") {
				submit(t)
				synctest.Wait()
				m.settle()
			}
		},
		"do": func(t *rapid.T) {
			s := newStep(t)
			s.call(m.do(s), func() error { _, err := p.Do(context.Background(), s.Task); return err })
		},
		"join": func(t *rapid.T) {
			s := pick(t, slices.DeleteFunc(slices.Clone(m.queue), func(s *step) bool { return s.future == nil || s.called || m.Paused }))
			if m.Kind != harness.Single { // there, a Join from outside only waits
				m.queue, m.guests = without(m.queue, s), append(m.guests, s)
			}
			s.call(nil, func() error { _, err := s.future.(harness.TaskFuture).Join(context.Background()); return err })
		},
		// Wait is left out, since either it or a worker may run a task that is queued.
		"fork": func(t *rapid.T) {
			if m.isFull() && (m.Paused || m.Kind == harness.Single) {
				t.Skip("Go would wait")
			}
			s, g := newStep(t), p.Fork(context.Background())
			if !m.isFull() {
				require.ErrorIs(t, g.Go(s.Task), m.submit(s))
				return
			}
			m.Accepted++
			m.guests = append(m.guests, s)
			s.call(nil, func() error { _ = g.Go(s.Task); return g.Wait() })
		},
		// A stream has one task here, since its feeder would race the workers with any more.
		"stream": func(t *rapid.T) {
			if m.isFull() {
				t.Skip("the stream would wait")
			}
			s, style := newStep(t), rapid.IntRange(0, streamStyles-1).Draw(t, "style")
			s.call(m.submit(s), func() error { return runStream(p, style, []*harness.Task{s.Task}) })
		},
		"pause or resume": func(*rapid.T) {
			if m.Paused {
				p.Resume()
			} else {
				p.Pause()
			}
			m.Paused = !m.Paused && m.State == executor.Running
		},
		"finish": func(t *rapid.T) {
			s, err := pick(t, slices.Concat(m.running, m.guests)), rapid.SampledFrom([]error{nil, errors.ErrUnsupported}).Draw(t, "error")
			s.gate <- err
			m.finish(s, err)
		},
		"cancel": func(t *rapid.T) {
			s := pick(t, slices.DeleteFunc(slices.Clone(steps), func(s *step) bool { return s.future == nil }))
			queued, interrupt := slices.Contains(m.queue, s), rapid.Bool().Draw(t, "interrupt")
			if interrupt {
				require.Equal(t, errors.Is(s.want, errPending), s.future.Cancel())
			} else {
				require.Equal(t, queued, s.future.Stop())
			}
			if queued {
				m.drop(s, &m.Canceled, executor.ErrCanceled)
			} else if interrupt && errors.Is(s.want, errPending) {
				s.want = executor.ErrCanceled
			}
		},
		"remove": func(t *rapid.T) {
			rank := rapid.IntRange(0, 5).Draw(t, "rank")
			match := func(task *harness.Task) bool { return task.Rank == rank }
			handBack(t, p.Remove(match), match, executor.ErrCanceled)
		},
		"reconfigure": func(t *rapid.T) {
			config := drawConfig(t, v.Kind)
			require.NoError(t, p.Reconfigure(func(current *harness.Config) { *current = config }))
			m.reconfigure(config)
		},
		"prestart": func(t *rapid.T) {
			want := 0
			if m.workers() < m.Core && (m.State == executor.Running || len(m.queue) > 0) {
				want, m.idleSince = 1, append(m.idleSince, time.Now())
			}
			require.Equal(t, want, p.Prestart(1))
		},
		"wait": func(*rapid.T) { time.Sleep(time.Second) },
		"shut down": func(t *rapid.T) {
			switch rapid.IntRange(0, 9).Draw(t, "how") { // seldom, or most runs would be over at once
			case 8:
				p.Shutdown()
				m.State, m.Paused = max(m.State, executor.Shutdown), false
			case 9:
				handBack(t, p.ShutdownNow(), func(*harness.Task) bool { return true }, executor.ErrShutdown)
				m.State, m.Paused = max(m.State, executor.Stop), false
			}
		},
		"": func(t *rapid.T) {
			synctest.Wait()
			m.settle()
			stats := p.Stats()
			stats.MaxWorkers, stats.Capacity, stats.Blocked, stats.Late, stats.Busy = 0, 0, 0, 0, 0 // the conformance rows check these
			require.Equal(t, m.Stats, stats)
			for _, s := range slices.Concat(m.running, m.guests) {
				require.Equal(t, 1, s.Runs(), "task %d should be running", s.ID)
			}
			for _, s := range steps {
				want := s.want
				if slices.Contains(m.guests, s) { // its caller is running it, even if its future has been canceled
					want = errPending
				}
				if s.called && !errors.Is(s.outcome, want) {
					t.Fatalf("the call of task %d has %v, not %v", s.ID, s.outcome, want)
				}
				if s.future == nil {
					continue
				}
				_, err := s.future.Get(expired)
				if err == context.Canceled { //nolint:errorlint // the waiter's own error comes bare
					err = errPending
				}
				if !errors.Is(err, s.want) {
					t.Fatalf("task %d has %v, not %v", s.ID, err, s.want)
				}
			}
		},
	})
}
