package variants

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/internal/verify/harness"
)

// The timer opens the intake. A worker that then judged the task by an old reading of the clock would spin for ever.
func TestAReadyTaskRunsAlthoughATimerHasOpenedTheIntake(t *testing.T) {
	eachVariant(t, []harness.Variant{Scheduled}, func(t *testing.T, p harness.Pool, release func()) {
		time.Sleep(time.Second)
		ready := new(harness.Task)
		require.NoError(t, p.Execute(ready))
		_, err := p.Schedule(time.Hour, new(harness.Task))
		require.NoError(t, err)
		release()
		assert.Equal(t, 1, ready.Runs())
	})
}
