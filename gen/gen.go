// Package gen turns a package's pools.yaml into Go source.
package gen

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/poolgen/poolgen/gen/spec"
)

// ErrNoSpec is the error of a directory with no spec.
var ErrNoSpec = errors.New(`no pools.yaml here; "poolgen init" writes one`)

// Plan returns the changes that would bring dir's generated files up to date. It writes nothing.
func Plan(dir string) ([]Change, error) {
	file, data, err := readSpec(dir)
	if err != nil {
		return nil, err
	}
	specs, faults := spec.Parse(file, data)
	if len(specs) == 0 && faults != nil {
		return nil, faults.Err()
	}
	pkg, err := loadPackage(dir)
	if err != nil {
		return nil, errors.Join(faults.Err(), err)
	}
	files, err := generate(pkg, specs, faults)
	if err != nil {
		return nil, err
	}
	return compare(dir, pkg.generated, files)
}

// generate returns each output file's content by name.
func generate(pkg *userPackage, specs []*spec.Pool, faults spec.Faults) (map[string][]byte, error) {
	pools, unresolved := resolve(pkg, specs)
	if err := append(faults, unresolved...).Err(); err != nil {
		return nil, err
	}
	return render(pkg, pools)
}

// FindSpec returns the path of dir's spec.
func FindSpec(dir string) (string, error) {
	var found []string
	for _, name := range []string{"pools.yaml", "pools.yml"} {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); err == nil {
			found = append(found, path)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	switch len(found) {
	case 0:
		return "", fmt.Errorf("%s: %w", dir, ErrNoSpec)
	case 1:
		return found[0], nil
	default:
		return "", fmt.Errorf("%s:1:1: %s exists too; keep one of them", found[1], found[0])
	}
}

func readSpec(dir string) (file string, data []byte, err error) {
	file, err = FindSpec(dir)
	if err != nil {
		return "", nil, err
	}
	f, err := os.Open(file)
	if err != nil {
		return "", nil, err
	}
	data, err = io.ReadAll(io.LimitReader(f, spec.MaxBytes+1))
	return file, data, errors.Join(err, f.Close())
}
