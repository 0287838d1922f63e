package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
)

func TestDigestsEqualThoseOfASequentialLoop(t *testing.T) {
	dir, err := goSourceDir()
	require.NoError(t, err)
	tree, want := os.DirFS(dir), map[string]digest{}
	require.NoError(t, fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := fs.ReadFile(tree, path)
		want[path] = sha256.Sum256(content)
		return err
	}))

	x, err := build(t.Context(), tree, func(*hasher) {})
	require.NoError(t, err)
	got := map[string]digest{}
	for sum, paths := range x.paths {
		for _, path := range paths {
			got[path] = sum
		}
	}
	assert.Greater(t, len(want), 1000)
	assert.Equal(t, want, got)
}

// tripwire ends a context when one file is opened.
type tripwire struct {
	fstest.MapFS
	trip func()
}

func (w tripwire) Open(name string) (fs.File, error) {
	if name == "0100" {
		w.trip()
	}
	return w.MapFS.Open(name)
}

func TestAnInterruptAccountsForEveryFile(t *testing.T) {
	tree, all := fstest.MapFS{}, []string{}
	for i := range 1000 {
		all = append(all, fmt.Sprintf("%04d", i))
		tree[all[i]] = &fstest.MapFile{Data: []byte("same")}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var pool *hasher
	x, err := build(ctx, tripwire{tree, func() {
		cancel()
		for pool.State() < executor.Stop { // so that this file is interrupted for certain
			runtime.Gosched()
		}
	}}, func(p *hasher) { pool = p })
	require.NoError(t, err)
	assert.Empty(t, x.failures)
	assert.Contains(t, x.unhashed, "0100")
	assert.Equal(t, all, slices.Sorted(slices.Values(slices.Concat(x.paths[sha256.Sum256([]byte("same"))], x.unhashed))))
}
