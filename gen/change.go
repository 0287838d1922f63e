package gen

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/robustio"
)

// Change is one file to write or remove.
type Change struct {
	Path     string
	Old, New []byte // a nil New removes the file
}

// Apply makes the change. Another run may make it at the same time, and never reads half a file.
func (c Change) Apply() error {
	if c.New == nil {
		return remove(c.Path)
	}
	// The go command ignores a file whose name starts with a dot.
	temporary := filepath.Join(filepath.Dir(c.Path), ".poolgen-"+rand.Text())
	err := os.WriteFile(temporary, c.New, 0o666)
	if err == nil {
		err = robustio.Rename(temporary, c.Path)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("writing %s: %w", c.Path, err), remove(temporary))
	}
	return nil
}

// remove deletes a file, unless it has gone already.
func remove(path string) error {
	err := os.Remove(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func compare(dir string, have, want map[string][]byte) (changes []Change, err error) {
	for _, name := range slices.Sorted(maps.Keys(want)) {
		path, old := filepath.Join(dir, name), normalize(have[name])
		content, err := keepHeader(old, want[name])
		if err != nil {
			return nil, fmt.Errorf("%s: keeping the comments at its top: %w", path, err)
		}
		if !bytes.Equal(old, content) {
			changes = append(changes, Change{path, old, content})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(have)) {
		old := normalize(have[name])
		// Without the whole marker, an empty file could be another tool's.
		if want[name] == nil && isMarked(old) {
			changes = append(changes, Change{filepath.Join(dir, name), old, nil})
		}
	}
	return changes, nil
}
