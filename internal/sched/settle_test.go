package sched_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/internal/sched"
)

func TestTheLeaseIsTheRoomThatNeedsNoWakeUp(t *testing.T) {
	withPool(t, sched.Limits{Core: 1, Max: 1, Capacity: 2}, func(t *testing.T, p *pool) {
		assert.Equal(t, sched.Lease{Takes: true}, p.queue.lease, "a submit must start the core worker")
		a := p.submit()
		assert.Equal(t, sched.Lease{Ready: 2, Delayed: 2, Takes: true}, p.queue.lease)
		b := p.submit()
		assert.Equal(t, sched.Lease{Ready: 1, Delayed: 1, Takes: true}, p.queue.lease)
		finish(a, b)
		assert.Equal(t, sched.Lease{Delayed: 2, From: sched.Never, Takes: true}, p.queue.lease, "a submit must wake the idle worker")
		timer := p.schedule(time.Second)
		assert.Equal(t, sched.Lease{Delayed: 1, From: timer.due, Takes: true}, p.queue.lease, "an earlier timer must move the alarm")
	})
}

func TestWhatEndsALease(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*pool)
		want   sched.Lease
	}{
		"Shutdown":     {func(p *pool) { p.locked(func() { p.Shutdown() }) }, sched.Lease{Takes: true}},
		"Stop":         {func(p *pool) { p.locked(p.Stop) }, sched.Lease{}},
		"a pause":      {func(p *pool) { p.locked(func() { p.SetPaused(true) }) }, sched.Lease{Ready: 1, Delayed: 1}},
		"less room":    {func(p *pool) { p.configure(sched.Limits{Core: 2, Max: 2}) }, sched.Lease{Takes: true}},
		"a lower max":  {func(p *pool) { p.configure(sched.Limits{Core: 1, Max: 1, Capacity: 1}) }, sched.Lease{Ready: 1, Delayed: 1}},
		"a wait":       {func(p *pool) { p.submit(); p.submitOrWait(nil) }, sched.Lease{}},
		"a quiet wait": {func(p *pool) { p.locked(func() { p.WhenQuiet() }) }, sched.Lease{Ready: 1, Takes: true}},
	} {
		t.Run(name, func(t *testing.T) {
			withPool(t, sched.Limits{Core: 2, Max: 2, Capacity: 1}, func(t *testing.T, p *pool) {
				p.submit()
				p.submit()
				c.change(p)
				assert.Equal(t, c.want, p.queue.lease)
			})
		})
	}
}

func TestWhatWasDoneOnALeaseIsCounted(t *testing.T) {
	withPool(t, sched.Limits{Core: 1, Max: 1, Capacity: 4}, func(t *testing.T, p *pool) {
		p.submit()
		p.queue.usage = sched.Usage{Accepted: 3, Canceled: 2}
		assert.Equal(t, sched.Counts{Accepted: 4, Canceled: 2}, p.snapshot().Counts)
	})
}

func TestTheAlarmStartsEachDelayedTaskOnTime(t *testing.T) {
	withPool(t, sched.Limits{Core: 2, Max: 2, Capacity: 2}, func(t *testing.T, p *pool) {
		late, early := p.schedule(2*time.Second), p.schedule(time.Second)
		for _, timer := range []*task{early, late} {
			pass(time.Second - 1)
			assert.Nil(t, timer.ranOn())
			pass(1)
			assert.NotNil(t, timer.ranOn())
		}
	})
}

func TestResumingWakesAWorkerForEachReadyTask(t *testing.T) {
	withPool(t, sched.Limits{Core: 3, Max: 3}, func(t *testing.T, p *pool) {
		p.locked(func() { p.Prestart(3); p.SetPaused(true) })
		for range 3 {
			assert.Nil(t, p.submit().ranOn())
		}
		p.locked(func() { p.SetPaused(false) })
		assert.Equal(t, 3, p.snapshot().Active)
	})
}
