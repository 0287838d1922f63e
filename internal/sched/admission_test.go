package sched_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/internal/sched"
)

func spawnGoroutine(run func()) error {
	go run()
	return nil
}

func TestAdmissionOrder(t *testing.T) {
	for name, c := range map[string]struct {
		limits          sched.Limits
		workers, queued []int // after each submit that is accepted
	}{
		"core, queue, max": {sched.Limits{Core: 2, Max: 3, Capacity: 2}, []int{1, 2, 2, 2, 3}, []int{0, 0, 1, 2, 2}},
		"no core":          {sched.Limits{Max: 2, Capacity: 1}, []int{1, 1, 2}, []int{0, 1, 1}},
		"no queue":         {sched.Limits{Core: 1, Max: 2}, []int{1, 2}, []int{0, 0}},
		"eager":            {sched.Limits{Core: 1, Max: 3, Capacity: 1, Eager: true}, []int{1, 2, 3, 3}, []int{0, 0, 0, 1}},
		"eager with Spawn": {sched.Limits{Core: 1, Max: 2, Capacity: 1, Eager: true, Spawn: spawnGoroutine}, []int{1, 2, 2}, []int{0, 0, 1}},
	} {
		t.Run(name, func(t *testing.T) {
			withPool(t, c.limits, func(t *testing.T, p *pool) {
				var workers, queued []int
				for range c.workers {
					p.submit()
					s := p.snapshot()
					workers, queued = append(workers, s.Workers), append(queued, s.Queued)
				}
				assert.Equal(t, c.workers, workers)
				assert.Equal(t, c.queued, queued)
				assert.Equal(t, sched.Full, p.submit().placed)
			})
		})
	}
}

func TestAFailedSpawnLeavesNoWorker(t *testing.T) {
	refuse := func(func()) error { return errors.ErrUnsupported }
	withPool(t, sched.Limits{Core: 1, Max: 1, Capacity: 1, Spawn: refuse}, func(t *testing.T, p *pool) {
		assert.Equal(t, sched.NoWorker, p.submit().placed)
		assert.Zero(t, p.snapshot().Workers)
		require.NoError(t, p.abandoned)

		p.locked(func() { p.queue.tasks = append(p.queue.tasks, new(task)); p.StartNeededWorkers() })
		assert.ErrorIs(t, p.abandoned, errors.ErrUnsupported)
	})
}

func TestADelayedTaskNeedsCapacityAndAReadyOneOnlyAVacancy(t *testing.T) {
	withPool(t, sched.Limits{Core: 1, Max: 1, Capacity: 1}, func(t *testing.T, p *pool) {
		assert.Equal(t, sched.InQueue, p.schedule(time.Hour).placed)
		assert.Equal(t, sched.Full, p.schedule(time.Hour).placed)
		assert.NotNil(t, p.submit().ranOn())
	})
}

func TestBorrowingKeepsTheLimitAndTheOrder(t *testing.T) {
	withPool(t, sched.Limits{Core: 1, Max: 1, Capacity: 1}, func(t *testing.T, p *pool) {
		var place *sched.Worker
		p.locked(func() { place = p.Borrow() })
		require.NotNil(t, place)
		p.locked(func() { assert.Nil(t, p.Borrow(), "the only place is taken") })
		queued := p.submit()
		assert.Nil(t, queued.ranOn())

		p.locked(func() {
			p.GiveBack(place)
			assert.Nil(t, p.Borrow(), "a task is ahead")
		})
		assert.NotNil(t, queued.ranOn())
		finish(queued)
		p.locked(func() {
			p.SetPaused(true)
			assert.Nil(t, p.Borrow(), "the pool is paused")
		})
		p.locked(func() {
			p.Shutdown()
			assert.Nil(t, p.Borrow(), "the pool is shut down")
		})
	})
}
