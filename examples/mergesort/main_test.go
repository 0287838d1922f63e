package main

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEqualsASequentialSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{0, 1, smallest + 1, 100_000} {
		lines := make([]string, size)
		for i := range lines {
			lines[i] = strconv.Itoa(random.IntN(size))
		}
		want := slices.Sorted(slices.Values(lines))
		for _, workers := range []int{1, 8} {
			got, err := sortLines(t.Context(), lines, workers)
			require.NoError(t, err)
			assert.True(t, slices.Equal(want, got), "%d lines, %d workers", size, workers)
		}
	}
}
