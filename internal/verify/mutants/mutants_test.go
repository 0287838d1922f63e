package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryMutantStillApplies(t *testing.T) {
	for _, m := range mutants {
		source, err := os.ReadFile(filepath.Join("../../..", m.file))
		require.NoError(t, err)
		_, err = m.apply(source)
		assert.NoError(t, err, m.name)
	}
}
