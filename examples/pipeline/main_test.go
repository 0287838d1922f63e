package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// listSequentially returns the lines up to the first error.
func listSequentially(t *testing.T, tree fs.FS) (string, error) {
	t.Helper()
	var out strings.Builder
	for path, err := range goFiles(tree) {
		require.NoError(t, err)
		source, err := reader{tree}.read(t.Context(), path)
		require.NoError(t, err)
		file, err := parse(t.Context(), source)
		if err != nil {
			return out.String(), err
		}
		line, err := describe(t.Context(), file)
		require.NoError(t, err)
		out.WriteString(line + "\n")
	}
	return out.String(), nil
}

func TestEqualsASequentialRunOverGoSources(t *testing.T) {
	root, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()
	require.NoError(t, err)
	tree := os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))
	want, err := listSequentially(t, tree)
	require.NoError(t, err)
	require.Contains(t, want, " fmt/print.go fmt ")

	var got strings.Builder
	require.NoError(t, list(t.Context(), &got, tree, 4))
	assert.Equal(t, want, got.String())
}

func TestStopsWhereASequentialRunDoes(t *testing.T) {
	tree := fstest.MapFS{}
	for i := range 500 {
		tree[fmt.Sprintf("%03d.go", i)] = &fstest.MapFile{Data: []byte("package p")}
	}
	tree["250.go"].Data = []byte("not Go")
	want, wantErr := listSequentially(t, tree)
	require.Error(t, wantErr)

	var got strings.Builder
	assert.EqualError(t, list(t.Context(), &got, tree, 4), wantErr.Error())
	assert.Equal(t, want, got.String())
}
