package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"slices"
	"sync"
)

//go:generate go tool poolgen

type digest = [sha256.Size]byte

// index is the files of a tree, by content.
type index struct {
	tree fs.FS

	mu       sync.Mutex
	paths    map[digest][]string
	unhashed []string // left out by an interrupt
	failures []error
}

// hash is the pool's handler.
func (x *index) hash(ctx context.Context, path string) error {
	file, err := x.tree.Open(path)
	if err != nil {
		return err
	}
	sum := sha256.New()
	_, err = io.Copy(sum, interruptible{ctx, file})
	err = errors.Join(err, file.Close())
	if err != nil {
		return err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	key := digest(sum.Sum(nil))
	x.paths[key] = append(x.paths[key], path)
	return nil
}

type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}

func (x *index) fail(_ context.Context, path string, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if errors.Is(err, context.Canceled) {
		x.unhashed = append(x.unhashed, path)
	} else {
		x.failures = append(x.failures, err)
	}
}

// build hashes every regular file. Once ctx ends it only lists them as unhashed.
func build(ctx context.Context, tree fs.FS, watch func(*hasher)) (*index, error) {
	x := &index{tree: tree, paths: map[digest][]string{}}
	pool, err := newHasher(x, func(c *hasherConfig) { c.OnError = x.fail })
	if err != nil {
		return nil, err
	}
	watch(pool)

	var unrun []string
	walkErr := fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			x.fail(ctx, path, err)
		} else if entry.Type().IsRegular() && (ctx.Err() != nil || pool.ExecuteContext(ctx, path) != nil) {
			unrun = append(unrun, path)
		}
		return nil
	})
	queued, _ := pool.Drain(ctx) // its error only says that ctx ended
	err = errors.Join(walkErr, pool.Close())
	x.unhashed = slices.Sorted(slices.Values(slices.Concat(x.unhashed, unrun, queued)))
	return x, err
}

// duplicates returns the groups of equal files, in path order.
func (x *index) duplicates() (groups [][]string) {
	for _, paths := range x.paths {
		if len(paths) > 1 {
			groups = append(groups, slices.Sorted(slices.Values(paths)))
		}
	}
	slices.SortFunc(groups, slices.Compare)
	return groups
}
