package sched_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/internal/ctl"
	"github.com/poolgen/poolgen/internal/sched"
)

var onePlace = sched.Limits{Core: 1, Max: 1, Capacity: 1}

// offerPlace borrows a place under the lock and gives it back, which puts it on offer.
func offerPlace(t *testing.T, p *pool) (place *sched.Worker) {
	t.Helper()
	p.locked(func() { place = p.Borrow() })
	require.NotNil(t, place)
	p.locked(func() { p.GiveBack(place) })
	return place
}

func TestAPlaceOnOfferHasOneBorrowerAtATimeAndEachIsCounted(t *testing.T) {
	withPool(t, onePlace, func(t *testing.T, p *pool) {
		place := offerPlace(t, p)
		for range 3 {
			require.True(t, place.TryBorrow())
			assert.False(t, place.TryBorrow())
			require.True(t, p.TryGiveBack(place))
		}
		s := p.snapshot()
		assert.EqualValues(t, 3, s.Completed)
		assert.Zero(t, s.Active)
	})
}

func TestSubmittersHaveNoLeaseBesideAnOffer(t *testing.T) {
	withPool(t, onePlace, func(t *testing.T, p *pool) {
		offerPlace(t, p)
		assert.Zero(t, p.queue.lease.Ready)
		assert.Zero(t, p.queue.lease.Delayed)
	})
}

// These are called with the lock.
var endsOfAnOffer = map[string]func(*pool){
	"a task":     func(p *pool) { p.Admit(&sched.Request{}) },
	"a timer":    func(p *pool) { p.Admit(&sched.Request{Delayed: true}) },
	"Shutdown":   func(p *pool) { p.Shutdown() },
	"Stop":       func(p *pool) { p.Stop() },
	"a pause":    func(p *pool) { p.SetPaused(true) },
	"new limits": func(p *pool) { p.Configure(onePlace) },
	"WhenQuiet":  func(p *pool) { p.WhenQuiet() },
	"Snapshot":   func(p *pool) { p.Snapshot() },
}

// A borrower needs no lock, so the offer must end at the call itself, and not at the next Unlock.
func TestAnOfferEndsAtOnce(t *testing.T) {
	for name, end := range endsOfAnOffer {
		t.Run(name, func(t *testing.T) {
			withPool(t, onePlace, func(t *testing.T, p *pool) {
				place := offerPlace(t, p)
				p.locked(func() {
					end(p)
					assert.False(t, place.TryBorrow())
				})
			})
		})
	}
}

func TestABorrowerWhoseOfferHasEndedStaysCountedAndGoesToTheLock(t *testing.T) {
	for name, end := range endsOfAnOffer {
		t.Run(name, func(t *testing.T) {
			withPool(t, onePlace, func(t *testing.T, p *pool) {
				place := offerPlace(t, p)
				require.True(t, place.TryBorrow())
				p.locked(func() { end(p) })
				assert.False(t, p.TryGiveBack(place))
				assert.Equal(t, 1, p.snapshot().Active)
				assert.Less(t, p.State(), ctl.Tidying)
				p.locked(func() { p.GiveBack(place) })
				assert.EqualValues(t, 1, p.snapshot().Completed)
			})
		})
	}
}

func TestAPlaceGoesToAQueuedTaskAndNotOnOffer(t *testing.T) {
	withPool(t, onePlace, func(t *testing.T, p *pool) {
		place := offerPlace(t, p)
		require.True(t, place.TryBorrow())
		queued := p.submit()
		assert.Nil(t, queued.ranOn())
		p.locked(func() { p.GiveBack(place) })
		assert.False(t, place.TryBorrow())
		assert.NotNil(t, queued.ranOn())
	})
}

func TestAPlaceOnOfferExpiresAKeepAliveAfterItsLastLoan(t *testing.T) {
	withPool(t, sched.Limits{Core: 1, Max: 1, KeepAlive: time.Minute, CoreTimeout: true}, func(t *testing.T, p *pool) {
		place := offerPlace(t, p)
		pass(time.Second)
		require.True(t, place.TryBorrow())
		require.True(t, p.TryGiveBack(place))
		pass(time.Minute - 1)
		require.False(t, place.TryBorrow(), "the alarm has not ended the offer")
		assert.Equal(t, 1, p.snapshot().Workers)
		pass(1)
		assert.Zero(t, p.snapshot().Workers)
	})
}
