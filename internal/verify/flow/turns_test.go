package flow

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/pools/typed"
)

func TestANewWorkerGivesATurnToAKeyThatCameWhileItStarted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started := make(chan struct{})
		var ran []string
		p, err := typed.NewKeyed(func(_ context.Context, name string) (int, error) {
			ran = append(ran, name)
			return 0, nil
		}, func(name string) byte { return name[0] }, 1, 10, func(c *typed.KeyedConfig[string]) {
			c.PerKey = 2
			c.Spawn = func(run func()) error {
				go func() { <-started; run() }()
				return nil
			}
		})
		require.NoError(t, err)
		for _, name := range []string{"a1", "a2", "b1"} {
			require.NoError(t, p.Execute(name))
		}
		close(started)
		synctest.Wait()
		require.NoError(t, p.Close())
		assert.Equal(t, []string{"a1", "b1", "a2"}, ran)
	})
}
