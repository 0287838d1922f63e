package gen

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func planFor(t *testing.T, dir, spec string) []Change {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "pools.yaml"), []byte(spec), 0o600))
	changes, err := Plan(dir)
	require.NoError(t, err)
	return changes
}

func TestTwoRunsMakeTheSameChanges(t *testing.T) {
	dir := newPackage(t)
	require.NoError(t, planFor(t, dir, "pools: [{name: Old, kind: cached, handler: h}]")[0].Apply())
	const renamed = "pools: [{name: Fresh, kind: cached, handler: h}]"
	for _, change := range append(planFor(t, dir, renamed), planFor(t, dir, renamed)...) {
		require.NoError(t, change.Apply())
	}
	assert.NoFileExists(t, filepath.Join(dir, "old_gen.go"))
	assert.Empty(t, planFor(t, dir, renamed))
}

// A link to nothing is listed and cannot be read, like a file that another run removes in between.
func TestAListedFileMayBeGone(t *testing.T) {
	dir := newPackage(t)
	require.NoError(t, os.Symlink("nothing", filepath.Join(dir, "old_gen.go")))
	assert.Len(t, planFor(t, dir, "pools: [{name: Fresh, kind: cached, handler: h}]"), 1)
}

// A hard link shows what a run that has opened the file goes on to read.
func TestAReaderKeepsTheWholeFile(t *testing.T) {
	dir := t.TempDir()
	path, opened := filepath.Join(dir, "a_gen.go"), filepath.Join(dir, "opened")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	require.NoError(t, os.Link(path, opened))
	require.NoError(t, Change{Path: path, New: []byte("new")}.Apply())
	for name, want := range map[string]string{path: "new", opened: "old"} {
		content, err := os.ReadFile(name)
		require.NoError(t, err)
		assert.Equal(t, want, string(content))
	}
}
