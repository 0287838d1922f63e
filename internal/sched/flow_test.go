package sched_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/internal/sched"
)

// This file tests what the scheduler does for keys, retries, batches and state.

func TestATaskThatReplacesAnotherNeedsNoRoom(t *testing.T) {
	withPool(t, sched.Limits{Core: 1, Max: 1}, func(t *testing.T, p *pool) {
		p.submit()
		assert.Equal(t, sched.InQueue, p.offer(0, sched.Request{Replaces: true}, nil).placed)
		p.locked(func() { p.Shutdown() })
		assert.Equal(t, sched.Closed, p.offer(0, sched.Request{Replaces: true}, nil).placed)
	})
}

func TestATaskOverItsQueuesLimitFindsAnEmptyPoolFull(t *testing.T) {
	withPool(t, onePlace, func(t *testing.T, p *pool) {
		assert.Equal(t, sched.Full, p.offer(0, sched.Request{OverLimit: true}, nil).placed)
		assert.Zero(t, p.snapshot().Workers)
	})
}

func TestWhatEndsAWaitForATurn(t *testing.T) {
	for name, c := range map[string]struct {
		end    func(p *pool, turn, abort chan struct{})
		goesOn bool
	}{
		"the turn": {func(_ *pool, turn, _ chan struct{}) { close(turn) }, true},
		"an abort": {func(_ *pool, _, abort chan struct{}) { close(abort) }, false},
		"Shutdown": {func(p *pool, _, _ chan struct{}) { p.locked(func() { p.Shutdown() }) }, true},
		"Stop":     {func(p *pool, _, _ chan struct{}) { p.locked(p.Stop) }, true},
	} {
		t.Run(name, func(t *testing.T) {
			withPool(t, onePlace, func(t *testing.T, p *pool) {
				turn, abort, answer := make(chan struct{}), make(chan struct{}), make(chan bool, 1)
				go func() {
					p.Lock()
					answer <- p.AwaitTurn(turn, abort)
					p.Unlock()
				}()
				synctest.Wait()
				assert.NotNil(t, p.submit().ranOn(), "it holds up no other submitter")
				assert.Equal(t, 1, p.snapshot().Blocked)
				c.end(p, turn, abort)
				assert.Equal(t, c.goesOn, <-answer)
				assert.Zero(t, p.snapshot().Blocked)
			})
		})
	}
}

func TestOnlyRetriesThatOverfillTheQueueTakeTheVacancies(t *testing.T) {
	for retries, want := range map[bool]sched.Placement{false: sched.InQueue, true: sched.Full} {
		withPool(t, sched.Limits{Core: 1, Max: 1, Capacity: 1, Retries: retries}, func(t *testing.T, p *pool) {
			waiting := p.schedule(time.Hour)
			p.locked(func() {
				p.RevokeSubmits()
				p.queue.tasks = append(p.queue.tasks, &task{due: waiting.due})
			})
			p.locked(func() {
				assert.Equal(t, want, p.Admit(&sched.Request{}))
				place := p.Borrow()
				assert.Equal(t, retries, place == nil)
				if place != nil {
					p.GiveBack(place)
				}
			})
		})
	}
}

func TestABacklogCutShortKeepsWholeBatches(t *testing.T) {
	threeOfFour := sched.Backlog{Len: 13, Ready: 3, Batched: 9}
	assert.Equal(t, threeOfFour, threeOfFour.AtMost(5))
	assert.Equal(t, sched.Backlog{Len: 13, Ready: 2, Batched: 6}, threeOfFour.AtMost(2))
	assert.Equal(t, sched.Backlog{Len: 13}, threeOfFour.AtMost(0))
}

func TestEachTaskOfABatchIsActive(t *testing.T) {
	withPool(t, sched.Limits{Core: 2, Max: 2}, func(t *testing.T, p *pool) {
		p.submit()
		p.locked(func() { p.AddBatched(2) })
		assert.Equal(t, 3, p.snapshot().Active)
		assert.NotNil(t, p.submit().ranOn(), "a batch takes one worker")
		p.locked(func() { p.AddBatched(-2) })
		assert.Equal(t, 2, p.snapshot().Active)
	})
}

func TestAPoolCanDoWithoutLeasesAndOffers(t *testing.T) {
	withPool(t, sched.Limits{Core: 1, Max: 1, Capacity: 1, SubmitsNeedLock: true, LoansNeedLock: true}, func(t *testing.T, p *pool) {
		assert.False(t, offerPlace(t, p).TryBorrow())
		p.submit()
		assert.Equal(t, sched.Lease{Takes: true}, p.queue.lease)
	})
}

func TestSlowWorkersStartSideBySide(t *testing.T) {
	for slow, want := range map[bool]int{false: 1, true: 3} {
		withPool(t, sched.Limits{Max: 4, Eager: true, SlowStart: slow}, func(t *testing.T, p *pool) {
			p.prepared = make(chan struct{})
			p.locked(func() { p.queue.tasks = []*task{{}, {}, {}} })
			assert.Equal(t, want, p.snapshot().Workers)
			close(p.prepared)
			synctest.Wait()
			assert.Equal(t, 3, p.snapshot().Active)
		})
	}
}

func TestAStartingWorkerStaysOnlyForQueuedTasks(t *testing.T) {
	for name, c := range map[string]struct {
		change  func(*pool)
		retired bool
	}{
		"an empty queue":        {func(*pool) {}, true},
		"a task":                {func(p *pool) { p.submit() }, false},
		"a task, then Shutdown": {func(p *pool) { p.submit(); p.locked(func() { p.Shutdown() }) }, false},
		"a task, then Stop":     {func(p *pool) { p.submit(); p.locked(p.Stop) }, true},
	} {
		t.Run(name, func(t *testing.T) {
			withPool(t, onePlace, func(t *testing.T, p *pool) {
				var place *sched.Worker
				p.locked(func() { place = p.Borrow(); p.Restart(place) })
				c.change(p)
				p.locked(func() {
					assert.Equal(t, c.retired, p.RetireIfUnneeded(place))
					assert.Equal(t, c.retired, place.Retired())
					if !place.Retired() {
						p.GiveBack(place)
					}
				})
			})
		})
	}
}

func TestGrowingForTheBacklogStopsAtItsEndOrAtMax(t *testing.T) {
	for queued, want := range map[int]int{0: 1, 1: 2, 5: 3} {
		withPool(t, sched.Limits{Core: 1, Max: 3, Capacity: 5, KeepAlive: time.Hour}, func(t *testing.T, p *pool) {
			for range 1 + queued {
				p.submit()
			}
			assert.Equal(t, 1, p.snapshot().Workers)
			p.locked(p.GrowForBacklog)
			assert.Equal(t, want, p.snapshot().Workers)
		})
	}
}

func TestTheHostIsTendedAtTheEarliestTimeAskedFor(t *testing.T) {
	withPool(t, onePlace, func(t *testing.T, p *pool) {
		p.locked(func() {
			for _, delay := range []time.Duration{time.Hour, time.Second, time.Minute} {
				p.Clock().AlarmBy(p.Clock().Read().Add(delay))
			}
		})
		pass(time.Second - 1)
		p.locked(func() { assert.Zero(t, p.tendings) })
		pass(1)
		p.locked(func() { assert.Equal(t, 1, p.tendings) })
	})
}
