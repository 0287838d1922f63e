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
	gate   chan error
	future harness.Future
	want   error
}

// model is a pool with no concurrency: what the manual says, written as plainly as possible.
type model struct {
	harness.Traits
	harness.Config
	executor.Stats
	running, queue []*step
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

func (m *model) drop(s *step, counter *uint64, why error) {
	m.queue = slices.DeleteFunc(m.queue, func(other *step) bool { return other == s })
	*counter++
	s.want = why
}

func (m *model) submit(s *step) error {
	mayGrow := m.workers() < m.Max
	switch {
	case m.State != executor.Running:
		m.Rejected++
		return executor.ErrShutdown
	case m.workers() < max(m.Core, 1), mayGrow && len(m.idleSince) == 0 && (m.eager() || len(m.queue) >= m.Queue):
		if m.Ordered || m.Kind == harness.Scheduled {
			m.enqueue(s)
			s, m.queue = m.queue[0], m.queue[1:]
		}
		m.running = append(m.running, s)
	case len(m.idleSince) > 0 || len(m.queue) < m.Queue:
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
	m.running = slices.DeleteFunc(m.running, func(other *step) bool { return other == s })
	m.idleSince = append(m.idleSince, time.Now())
	if m.Completed++; err != nil {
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
	if m.Config = config; !couldExpire {
		for i := range m.idleSince {
			m.idleSince[i] = time.Now()
		}
	}
	limit := m.Core
	if m.eager() {
		limit = m.Max
	}
	for m.workers() < limit && len(m.idleSince) < len(m.queue) {
		m.idleSince = append(m.idleSince, time.Now())
	}
}

func (m *model) settle() {
	for len(m.idleSince) > 0 && m.workers() > m.Max {
		m.idleSince = m.idleSince[1:]
	}
	for len(m.idleSince) > 0 && len(m.queue) > 0 {
		m.running, m.queue, m.idleSince = append(m.running, m.queue[0]), m.queue[1:], m.idleSince[:len(m.idleSince)-1]
	}
	m.Largest = max(m.Largest, m.workers())
	for len(m.idleSince) > 0 && (m.State != executor.Running || m.workers() > m.floor() && time.Since(m.idleSince[0]) >= m.KeepAlive) {
		m.idleSince = m.idleSince[1:]
	}
	if m.State != executor.Running && m.workers() == 0 {
		m.State = executor.Terminated
	}
	m.Workers, m.Active, m.Queued = m.workers(), len(m.running), len(m.queue)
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

	submit := func(t *rapid.T) {
		s := &step{gate: make(chan error), want: errPending}
		s.Task = &harness.Task{ID: len(steps), Rank: rapid.IntRange(0, 5).Draw(t, "rank"), Do: func(context.Context) (int, error) { return 0, <-s.gate }}
		if steps = append(steps, s); rapid.Bool().Draw(t, "future") {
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
		"finish": func(t *rapid.T) {
			s, err := pick(t, m.running), rapid.SampledFrom([]error{nil, errors.ErrUnsupported}).Draw(t, "error")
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
				m.State = max(m.State, executor.Shutdown)
			case 9:
				handBack(t, p.ShutdownNow(), func(*harness.Task) bool { return true }, executor.ErrShutdown)
				m.State = max(m.State, executor.Stop)
			}
		},
		"": func(t *rapid.T) {
			synctest.Wait()
			m.settle()
			require.Equal(t, m.Stats, p.Stats())
			for _, s := range m.running {
				require.Equal(t, 1, s.Runs(), "task %d should be running", s.ID)
			}
			for _, s := range steps {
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
