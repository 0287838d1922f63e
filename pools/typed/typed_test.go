package typed_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/pools/typed"
)

func errorOf[P any](_ P, err error) error { return err }

func TestANilFunctionIsRefused(t *testing.T) {
	for _, err := range []error{
		errorOf(typed.NewFixed[string, int](nil, 1, 1)),
		errorOf(typed.NewCached[string, int](nil)),
		errorOf(typed.NewSingle[string, int](nil, 1)),
		errorOf(typed.NewElastic[string, int](nil, 1, 1, 1)),
		errorOf(typed.NewScheduled[string, int](nil, 1)),
		errorOf(typed.NewPriority[string, int](nil, strings.Compare, 1, 1)),
		errorOf(typed.NewKeyed[string, int](nil, initial, 1, 1)),
		errorOf(typed.NewBatch[string, int](nil, 1, 1)),
	} {
		assert.EqualError(t, err, "typed: nil handler")
	}
	assert.EqualError(t, errorOf(typed.NewPriority(parse, nil, 1, 1)), "typed: nil order")
	assert.EqualError(t, errorOf(typed.NewKeyed[string, int, byte](parse, nil, 1, 1)), "typed: nil key function")
}

func TestEachSizeReachesItsField(t *testing.T) {
	check := func(want string) func(executor.Managed, error) {
		return func(p executor.Managed, err error) {
			require.NoError(t, err)
			assert.Regexp(t, "^"+want+",keep_alive", p.Settings().String())
			assert.NoError(t, p.Close())
		}
	}
	check("workers=2,queue=3")(typed.NewFixed(parse, 2, 3))
	check("max=536870911")(typed.NewCached(parse))
	check("queue=3")(typed.NewSingle(parse, 3))
	check("core=2,max=3,queue=4")(typed.NewElastic(parse, 2, 3, 4))
	check("workers=2,queue=unbounded")(typed.NewScheduled(parse, 2))
	check("workers=2,queue=3")(typed.NewPriority(parse, strings.Compare, 2, 3))
	check("workers=2,queue=3")(typed.NewKeyed(parse, initial, 2, 3))
	check("workers=2,queue=3")(typed.NewBatch(func(_ context.Context, tasks []int) ([]int, error) { return tasks, nil }, 2, 3))
}
