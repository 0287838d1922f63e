package main

import (
	"errors"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/poolgen/poolgen/gen"
)

// directories returns those of the matching packages that have a spec.
func directories(patterns []string) (dirs []string, err error) {
	if len(patterns) == 0 {
		return []string{"."}, nil
	}
	here, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	foreign, err := foreignPackages(patterns)
	if err != nil {
		return nil, err
	}
	matched, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedFiles | packages.NeedModule}, slices.Concat(patterns, foreign)...)
	if err != nil {
		return nil, err
	}
	for _, pkg := range matched {
		if pkg.Dir == "" && pkg.Errors != nil {
			return nil, fmt.Errorf("poolgen: %s is not a package (see poolgen -h): %s", pkg.ID, pkg.Errors[0].Msg)
		}
		if _, err := gen.FindSpec(pkg.Dir); errors.Is(err, gen.ErrNoSpec) || pkg.Module != nil && !pkg.Module.Main {
			continue
		}
		if relative, err := filepath.Rel(here, pkg.Dir); err == nil {
			pkg.Dir = relative
		}
		dirs = append(dirs, pkg.Dir)
	}
	if dirs == nil {
		return nil, fmt.Errorf("poolgen: no package in %q has a pools.yaml", patterns)
	}
	return dirs, nil
}

// foreignPackages returns the directories that a pattern such as ./... would match,
// were it not that all of their files are for other platforms or tags.
func foreignPackages(patterns []string) (dirs []string, err error) {
	for _, pattern := range patterns {
		root, isTree := strings.CutSuffix(filepath.ToSlash(pattern), "/...")
		if !isTree || !build.IsLocalImport(root) && !filepath.IsAbs(root) {
			continue
		}
		root, err = filepath.Abs(root)
		if err != nil {
			return nil, err
		}
		// The go command reports a directory that cannot be read.
		err = filepath.WalkDir(root, func(dir string, entry fs.DirEntry, unreadable error) error {
			switch {
			case unreadable != nil || !entry.IsDir():
			case dir != root && isLeftOut(dir):
				return fs.SkipDir
			case isForeign(dir):
				dirs = append(dirs, dir)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return dirs, nil
}

// isLeftOut reports whether the go command's patterns stop at a directory.
func isLeftOut(dir string) bool {
	name := filepath.Base(dir)
	_, err := os.Stat(filepath.Join(dir, "go.mod"))
	return err == nil || name[0] == '.' || name[0] == '_' || name == "testdata" || name == "vendor"
}

// isForeign reports whether a directory has a spec, and Go files of which none is built here.
func isForeign(dir string) bool {
	_, err := gen.FindSpec(dir)
	if errors.Is(err, gen.ErrNoSpec) {
		return false
	}
	pkg, err := build.ImportDir(dir, 0)
	_, noneBuilt := errors.AsType[*build.NoGoError](err)
	return noneBuilt && len(pkg.IgnoredGoFiles) > 0
}
