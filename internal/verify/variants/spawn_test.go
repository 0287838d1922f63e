package variants

import (
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

func TestABlockedSubmitterDoesNotSpinOnAFailingSpawn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const tooMany = 10
		var calls atomic.Int32
		p, err := Fixed.New(harness.Config{Core: 2, Max: 2, WhenFull: executor.Block, Spawn: func(run func()) error {
			n := calls.Add(1)
			if n > 1 && n < tooMany { // a submitter that spins gets its worker in the end, so that the test fails and does not hang
				return errNoSpawn
			}
			go run()
			return nil
		}})
		require.NoError(t, err)
		gate, blocked := make(chan struct{}), new(harness.Task)
		require.NoError(t, p.Execute(until(gate)))
		go func() { assert.NoError(t, p.Execute(blocked)) }()
		synctest.Wait()
		assert.Less(t, int(calls.Load()), tooMany)
		assert.Zero(t, blocked.Runs())
		close(gate)
		synctest.Wait()
		assert.Equal(t, 1, blocked.Runs())
		assert.NoError(t, p.Close())
	})
}
