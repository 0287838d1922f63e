package sched_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/internal/sched"
)

func TestRoomGoesToTheSubmitterThatCameFirst(t *testing.T) {
	withPool(t, sched.Limits{Core: 1, Max: 1}, func(t *testing.T, p *pool) {
		tasks := []*task{p.submit(), p.submitOrWait(nil), p.submitOrWait(nil), p.submitOrWait(nil)}
		for i, next := range tasks[1:] {
			assert.Equal(t, 3-i, p.snapshot().Blocked)
			finish(tasks[i])
			assert.NotNil(t, next.ranOn())
		}
	})
}

func TestReadyAndDelayedSubmittersShareOneOrder(t *testing.T) {
	withPool(t, sched.Limits{Core: 1, Max: 1, Capacity: 1}, func(t *testing.T, p *pool) {
		running, queued := p.submit(), p.submit()
		delayed := p.offer(p.Clock().Read().Add(time.Hour), sched.Request{Delayed: true, Waits: true}, nil)
		ready := p.submitOrWait(nil)
		p.configure(sched.Limits{Core: 1, Max: 1, Capacity: 2})
		assert.Equal(t, sched.InQueue, delayed.placed)
		assert.Equal(t, sched.Full, ready.placed)
		finish(running, queued)
		assert.NotNil(t, ready.ranOn())
	})
}

func TestASubmitterThatCannotUseAVacancyKeepsNobodyFromIt(t *testing.T) {
	withPool(t, sched.Limits{Core: 1, Max: 1, Capacity: 1}, func(t *testing.T, p *pool) {
		running := p.submit()
		p.schedule(time.Hour)
		delayed := p.offer(p.Clock().Read().Add(time.Hour), sched.Request{Delayed: true, Waits: true}, nil)
		ready := p.submitOrWait(nil)
		finish(running)
		assert.NotNil(t, ready.ranOn())
		assert.Equal(t, sched.Full, delayed.placed)
	})
}

func TestASubmitterThatGivesUpLeavesItsTurnToTheNext(t *testing.T) {
	withPool(t, sched.Limits{Core: 1, Max: 1}, func(t *testing.T, p *pool) {
		abort := make(chan struct{})
		running, first, second := p.submit(), p.submitOrWait(abort), p.submitOrWait(nil)
		close(abort)
		synctest.Wait()
		assert.Equal(t, sched.Aborted, first.wait)
		finish(running)
		assert.Nil(t, first.ranOn())
		assert.NotNil(t, second.ranOn())
	})
}

func TestShutdownRefusesEveryBlockedSubmitter(t *testing.T) {
	withPool(t, sched.Limits{Core: 1, Max: 1}, func(t *testing.T, p *pool) {
		p.submit()
		first, second := p.submitOrWait(nil), p.submitOrWait(nil)
		p.locked(func() { p.Shutdown() })
		assert.Equal(t, sched.Closed, first.placed)
		assert.Equal(t, sched.Closed, second.placed)
	})
}
