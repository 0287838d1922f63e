package variants

import (
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/internal/verify/harness"
)

// logLine is one record of the log, and when it was written.
type logLine struct {
	text string
	at   time.Time
}

type logLines chan logLine

func (l logLines) Write(text []byte) (int, error) {
	l <- logLine{string(text), time.Now()}
	return len(text), nil
}

// captureLog returns what is logged until the test ends.
func captureLog(t *testing.T) logLines {
	lines, previous := make(logLines, 100), slog.Default()
	t.Cleanup(func() { slog.SetDefault(previous) })
	slog.SetDefault(slog.New(slog.NewTextHandler(lines, nil)))
	return lines
}

func TestCloseWarnsOnceThatItWaitsForTimers(t *testing.T) {
	const never, soon = time.Duration(-1), 400 * time.Millisecond
	for name, c := range map[string]struct {
		delays     []time.Duration
		period     time.Duration // of a series, if there is one
		busy       bool          // whether a task runs all the while
		configure  func(*scheduledConfig)
		warnsAfter time.Duration
	}{
		"far timers":             {delays: []time.Duration{time.Hour, 2 * time.Hour}, warnsAfter: 0},
		"a far timer and a task": {delays: []time.Duration{time.Hour}, busy: true, warnsAfter: 0},
		"a near and a far timer": {delays: []time.Duration{soon, time.Hour}, warnsAfter: time.Second},
		"many near timers":       {delays: []time.Duration{soon, 2 * soon, 3 * soon, 4 * soon}, warnsAfter: time.Second},
		"a series that goes on": {
			period: soon, warnsAfter: time.Second,
			configure: func(c *scheduledConfig) { c.ContinuePeriodicAfterShutdown = true },
		},
		"timers within a second":      {delays: []time.Duration{soon, 2 * soon}, warnsAfter: never},
		"a task and no timer":         {busy: true, warnsAfter: never},
		"a series that Close cancels": {period: time.Hour, warnsAfter: never},
		"a timer that Close cancels": {
			delays: []time.Duration{time.Hour}, warnsAfter: never,
			configure: func(c *scheduledConfig) { c.RunDelayedAfterShutdown = false },
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				lines := captureLog(t)
				p, err := newScheduled(func(config *scheduledConfig) {
					config.Name = "reminders"
					if c.configure != nil {
						c.configure(config)
					}
				})
				require.NoError(t, err)
				for _, delay := range c.delays {
					_, err = p.Schedule(delay, new(harness.Task))
					require.NoError(t, err)
				}
				if c.period > 0 {
					_, err = p.ScheduleAtFixedRate(c.period, c.period, new(harness.Task))
					require.NoError(t, err)
				}
				gate := make(chan struct{})
				if c.busy {
					require.NoError(t, p.Execute(until(gate)))
				}
				synctest.Wait()

				start := time.Now()
				time.AfterFunc(time.Minute, func() { p.ShutdownNow(); close(gate) })
				require.NoError(t, p.Close())
				time.Sleep(2 * time.Minute)
				if c.warnsAfter == never {
					assert.Empty(t, lines)
					return
				}
				require.Len(t, lines, 1)
				line := <-lines
				assert.Equal(t, c.warnsAfter, line.at.Sub(start))
				assert.Regexp(t, `level=WARN.*reminders`, line.text)
				assert.Contains(t, line.text, "timer")
				assert.Regexp(t, `Drain|ShutdownNow`, line.text)
			})
		})
	}
}

func TestAPanicInAnOnDoneCallbackIsLogged(t *testing.T) {
	eachVariant(t, eachQueue, func(t *testing.T, p harness.Pool, release func()) {
		lines := captureLog(t)
		future, err := p.Submit(t.Context(), new(harness.Task))
		require.NoError(t, err)
		future.OnDone(func(int, error) { panic("boom") })
		release()
		require.NoError(t, p.Close())
		require.Len(t, lines, 1)
		assert.Contains(t, (<-lines).text, "boom")
	})
}
