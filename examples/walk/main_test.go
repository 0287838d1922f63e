package main

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func measureSequentially(t *testing.T, tree fs.FS) (total usage) {
	t.Helper()
	require.NoError(t, fs.WalkDir(tree, ".", func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		require.NoError(t, err)
		total.files++
		total.bytes += info.Size()
		return nil
	}))
	return total
}

// wideAndDeep is wider than the pool's queue, and deeper than it has workers.
func wideAndDeep() fstest.MapFS {
	tree := fstest.MapFS{strings.Repeat("deep/", 50) + "file": {Data: []byte("abc")}}
	for i := range 400 {
		tree[fmt.Sprintf("%d/%d/file", i%100, i)] = &fstest.MapFile{Data: make([]byte, i)}
	}
	return tree
}

func TestEqualsASequentialWalk(t *testing.T) {
	for name, tree := range map[string]fs.FS{"made up": wideAndDeep(), "on disk": os.DirFS("../../executor")} {
		want := measureSequentially(t, tree)
		require.Positive(t, want.files)
		for _, workers := range []int{1, 8} {
			got, err := measure(t.Context(), tree, workers)
			require.NoError(t, err)
			assert.Equal(t, want, got, "%s, %d workers", name, workers)
		}
	}
}

// unreadable is a tree with one directory that cannot be opened.
type unreadable struct {
	fs.FS
	dir string
}

func (u unreadable) Open(name string) (fs.File, error) {
	if name == u.dir {
		return nil, fs.ErrPermission
	}
	return u.FS.Open(name)
}

func TestAnErrorDeepDownReachesTheCaller(t *testing.T) {
	for _, workers := range []int{1, 8} {
		_, err := measure(t.Context(), unreadable{wideAndDeep(), "deep/deep/deep"}, workers)
		assert.ErrorIs(t, err, fs.ErrPermission)
	}
}
