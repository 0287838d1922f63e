package sched_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/internal/sched"
)

func TestTheWorkerThatRanLastIsWoken(t *testing.T) {
	withPool(t, sched.Limits{Core: 2, Max: 2}, func(t *testing.T, p *pool) {
		a, b := p.submit(), p.submit()
		finish(a, b)
		assert.Same(t, b.ranOn(), p.submit().ranOn())
	})
}

func TestIdleWorkersExpireOneByOneDownToTheFloor(t *testing.T) {
	for coreTimeout, floor := range map[bool]int{false: 1, true: 0} {
		withPool(t, sched.Limits{Core: 1, Max: 2, KeepAlive: time.Minute, CoreTimeout: coreTimeout}, func(t *testing.T, p *pool) {
			a, b := p.submit(), p.submit()
			finish(a)
			pass(time.Second)
			finish(b)
			pass(time.Minute - time.Second - 1)
			assert.Equal(t, 2, p.snapshot().Workers)
			pass(1)
			assert.Equal(t, 1, p.snapshot().Workers)
			pass(time.Second)
			assert.Equal(t, floor, p.snapshot().Workers)
		})
	}
}

func TestTheLastWorkerStaysForADelayedTask(t *testing.T) {
	withPool(t, sched.Limits{Max: 1, Capacity: 1, KeepAlive: time.Second}, func(t *testing.T, p *pool) {
		timer := p.schedule(time.Hour)
		pass(time.Hour)
		assert.NotNil(t, timer.ranOn())
	})
}

func TestASurplusWorkerRetiresInsteadOfTaking(t *testing.T) {
	withPool(t, sched.Limits{Core: 2, Max: 2, Capacity: 1, KeepAlive: time.Hour}, func(t *testing.T, p *pool) {
		a, b, queued := p.submit(), p.submit(), p.submit()
		p.configure(sched.Limits{Core: 1, Max: 1, Capacity: 1, KeepAlive: time.Hour})
		finish(a)
		assert.Nil(t, queued.ranOn())
		assert.Equal(t, 1, p.snapshot().Workers)
		finish(b)
		assert.Same(t, b.ranOn(), queued.ranOn())
	})
}
