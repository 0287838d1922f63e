package typed_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/pools/typed"
)

// slowToSpread is a context that stays in the moment between closing its channel and ending its children.
type slowToSpread struct{ context.Context }

func (slowToSpread) Value(any) any                       { return nil }
func (slowToSpread) AfterFunc(func()) (stop func() bool) { return func() bool { return true } }

func TestAStreamFailsIfItsInputIsTheFirstToSeeTheContextEnd(t *testing.T) {
	p, err := typed.NewFixed(sleep, 1, 1)
	require.NoError(t, err)
	defer func() { assert.NoError(t, p.Close()) }()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var errs []error
	for _, err := range p.Map(slowToSpread{ctx}, func(func(time.Duration) bool) { cancel() }) {
		errs = append(errs, err)
	}
	require.Len(t, errs, 1)
	assert.ErrorIs(t, errs[0], context.Canceled)
}
