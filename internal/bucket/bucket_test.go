package bucket_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/internal/bucket"
	"github.com/poolgen/poolgen/internal/sched"
)

// meter is a bucket with its limit, and the clock of a pool that has no tasks.
type meter struct {
	bucket.Bucket
	limit bucket.Limit
	pool  sched.Scheduler
}

func withMeter(t *testing.T, perSecond float64, burst int, test func(*testing.T, *meter)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		m := &meter{limit: bucket.NewLimit(perSecond, burst)}
		m.pool.Init(nil, nil)
		test(t, m)
	})
}

func (m *meter) now() sched.Instant { return m.pool.Clock().Refresh() }
func (m *meter) tokens() int        { return m.Tokens(m.limit, m.now()) }

// until returns how long it is until there are n tokens.
func (m *meter) until(n int) time.Duration { return time.Duration(max(m.When(m.limit, n)-m.now(), 0)) }

func (m *meter) spend(n int) {
	m.now()
	for range n {
		m.Spend(m.limit, m.pool.Clock())
	}
}

func (m *meter) change(perSecond float64, burst int) {
	to := bucket.NewLimit(perSecond, burst)
	m.Change(m.limit, to, m.now())
	m.limit = to
}

func TestABucketStartsFullAndRefillsToItsBurst(t *testing.T) {
	withMeter(t, 10, 3, func(t *testing.T, m *meter) {
		assert.Equal(t, 3, m.tokens())
		m.spend(3)
		assert.Equal(t, 0, m.tokens())
		assert.Equal(t, 100*time.Millisecond, m.until(1))
		assert.Equal(t, 300*time.Millisecond, m.until(4), "it holds only three")
		assert.Equal(t, m.now().Add(300*time.Millisecond), m.Full(m.limit))
		time.Sleep(250 * time.Millisecond)
		assert.Equal(t, 2, m.tokens())
		time.Sleep(time.Hour)
		assert.Equal(t, 3, m.tokens())
	})
}

func TestNoLimitNeverRunsOut(t *testing.T) {
	for _, perSecond := range []float64{0, math.Inf(1)} {
		withMeter(t, perSecond, 1, func(t *testing.T, m *meter) {
			m.spend(100)
			assert.False(t, m.limit.Binds())
			assert.Equal(t, math.MaxInt32, m.tokens())
			assert.Zero(t, m.until(100))
		})
	}
}

func TestATokenTooFarOffNeverComes(t *testing.T) {
	withMeter(t, math.SmallestNonzeroFloat64, 1, func(t *testing.T, m *meter) {
		m.spend(1)
		assert.True(t, m.limit.Binds())
		assert.Equal(t, sched.Never, m.When(m.limit, 1))
	})
}

// An alarm that is set by When must find its token, or the pool would set it again for the same instant.
func TestATokenIsThereWhenItIsDueAndNotBefore(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		perSecond, burst := math.Pow(10, 9*random.Float64()-3), 1+random.IntN(5)
		withMeter(t, perSecond, burst, func(t *testing.T, m *meter) {
			const tokens = 50
			start := time.Now()
			m.spend(burst)
			for range tokens {
				wait := m.until(1)
				early := max(wait/1e6, 2) // rounding may bring a token forward by a billionth of its period
				require.Zero(t, m.Tokens(m.limit, m.now().Add(wait-early)), "at %v a second", perSecond)
				time.Sleep(wait)
				require.Equal(t, 1, m.tokens(), "at %v a second", perSecond)
				m.spend(1)
			}
			assert.InEpsilon(t, tokens/perSecond, time.Since(start).Seconds(), 1e-3)
		})
	}
}

func TestATokenThatNobodyWaitedForIsSpentNow(t *testing.T) {
	withMeter(t, 1, 1, func(t *testing.T, m *meter) {
		m.spend(1)
		time.Sleep(1500 * time.Millisecond)
		m.spend(1)
		assert.Equal(t, time.Second, m.until(1))
	})
}

// Only a late alarm is made up for. A task that had its token, and waited for a worker, is not.
func TestAnAwaitedTokenIsSpentNowIfNoAlarmWasLate(t *testing.T) {
	withMeter(t, 1000, 1, func(t *testing.T, m *meter) {
		m.spend(1)
		m.Awaited = true
		time.Sleep(1500 * time.Microsecond)
		m.spend(1)
		assert.Equal(t, time.Millisecond, m.until(1))
	})
}

func TestANewLimitKeepsTheTokensThatThereAre(t *testing.T) {
	withMeter(t, 1, 4, func(t *testing.T, m *meter) {
		m.spend(1)
		m.change(1, 10)
		assert.Equal(t, 3, m.tokens(), "a larger burst gives no tokens")
		m.change(1, 2)
		assert.Equal(t, 2, m.tokens(), "a smaller burst caps them")

		m.spend(2)
		time.Sleep(500 * time.Millisecond)
		m.change(10, 2)
		assert.Equal(t, 50*time.Millisecond, m.until(1), "the other half of the token comes at the new rate")

		m.change(0, 1)
		m.change(1, 2)
		assert.Equal(t, 2, m.tokens(), "a limit that follows none starts full")
	})
}
