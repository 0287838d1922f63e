package sched_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/internal/ctl"
	"github.com/poolgen/poolgen/internal/rt"
	"github.com/poolgen/poolgen/internal/sched"
)

func TestShutdownEndsAPauseAndRunsTheBacklog(t *testing.T) {
	withPool(t, sched.Limits{Core: 1, Max: 1, Capacity: 2}, func(t *testing.T, p *pool) {
		p.locked(func() { p.SetPaused(true) })
		ready, timer := p.submit(), p.schedule(time.Second)
		p.locked(func() { assert.True(t, p.Shutdown()) })
		p.locked(func() { assert.False(t, p.Shutdown()) })
		assert.Equal(t, sched.Closed, p.submit().placed)
		finish(ready)
		assert.Equal(t, ctl.Shutdown, p.State())
		pass(time.Second)
		finish(timer)
		assert.True(t, rt.Closed(p.Terminated()))
	})
}

func TestTerminationWaitsForHoldsGuestsAndErrands(t *testing.T) {
	for name, delay := range map[string]func(*pool) (release func()){
		"a hold": func(p *pool) func() { p.HoldTermination(); return p.ReleaseTermination },
		"a guest": func(p *pool) func() {
			guest := p.NewWorker()
			p.AddGuest(guest, false)
			return func() { p.RemoveGuest(guest, false) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			withPool(t, sched.Limits{Max: 1}, func(t *testing.T, p *pool) {
				var release func()
				p.locked(func() { release = delay(p); p.Shutdown() })
				assert.Equal(t, ctl.Shutdown, p.State())
				seen := ctl.Running
				p.locked(func() { release(); p.Later(func() { seen = p.State() }) })
				assert.Equal(t, ctl.Shutdown, seen)
				assert.Equal(t, ctl.Terminated, p.State())
			})
		})
	}
}

func TestQuietIsWhenNothingIsQueuedOrRunning(t *testing.T) {
	withPool(t, sched.Limits{Core: 1, Max: 1, Capacity: 1}, func(t *testing.T, p *pool) {
		running, timer := p.submit(), p.schedule(time.Second)
		var quiet <-chan struct{}
		p.locked(func() { quiet = p.WhenQuiet() })
		finish(running)
		assert.False(t, rt.Closed(quiet), "a task is queued")
		pass(time.Second)
		assert.False(t, rt.Closed(quiet), "a task is running")
		finish(timer)
		assert.True(t, rt.Closed(quiet))
	})
}

func TestATerminatedPoolSetsNoAlarm(t *testing.T) {
	withPool(t, sched.Limits{Core: 1, Max: 1}, func(t *testing.T, p *pool) {
		p.locked(func() { p.Shutdown() })
		p.locked(func() { p.Clock().AlarmBy(p.Clock().Read().Add(time.Second)) })
		pass(time.Hour)
		p.locked(func() { assert.Zero(t, p.tendings) })
	})
}
