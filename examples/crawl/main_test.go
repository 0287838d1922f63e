package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATreeWiderThanTheQueue(t *testing.T) {
	tree := fstest.MapFS{}
	for i := range 400 {
		tree[fmt.Sprintf("%d/%d/file", i%100, i)] = &fstest.MapFile{Data: []byte("abc")}
	}
	for _, workers := range []int{1, 8} {
		files, bytes, err := measure(t.Context(), tree, workers)
		require.NoError(t, err)
		assert.Equal(t, []int64{400, 1200}, []int64{files, bytes})
	}
}

func TestAMissingDirectory(t *testing.T) {
	_, _, err := measure(t.Context(), os.DirFS(filepath.Join(t.TempDir(), "missing")), 2)
	assert.ErrorIs(t, err, fs.ErrNotExist)
}
