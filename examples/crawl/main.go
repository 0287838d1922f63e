// Crawl counts the files and bytes under a directory, with a task for each
// subdirectory. It shows how tasks submit tasks to a bounded pool.
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path"
	"sync/atomic"

	"github.com/poolgen/poolgen/executor"
)

//go:generate go tool poolgen

type crawl struct {
	tree  fs.FS
	group *executor.Group[string]

	// Added to by the workers, and read after the group's Wait.
	files, bytes atomic.Int64
}

// visit is the pool's handler.
func (c *crawl) visit(ctx context.Context, dir string) error {
	entries, err := fs.ReadDir(c.tree, dir)
	for i := 0; i < len(entries) && err == nil; i++ {
		if entry := entries[i]; !entry.IsDir() {
			err = c.count(entry)
		} else if err = c.group.TryGo(path.Join(dir, entry.Name())); errors.Is(err, executor.ErrFull) {
			// If every worker waited for room, none would make any.
			err = c.visit(ctx, path.Join(dir, entry.Name()))
		}
	}
	return errors.Join(err, ctx.Err())
}

func (c *crawl) count(entry fs.DirEntry) error {
	info, err := entry.Info()
	if err == nil {
		c.files.Add(1)
		c.bytes.Add(info.Size())
	}
	return err
}

func measure(ctx context.Context, tree fs.FS, workers int) (files, bytes int64, err error) {
	c := &crawl{tree: tree}
	pool, err := newWalker(c, workers)
	if err != nil {
		return 0, 0, err
	}
	defer pool.Shutdown()
	c.group = pool.Group(ctx)
	_ = c.group.Go(".")  // Wait returns a refusal too
	err = c.group.Wait() // a parent is unfinished while it adds children, so this cannot end early
	return c.files.Load(), c.bytes.Load(), err
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: crawl directory")
	}
	files, bytes, err := measure(context.Background(), os.DirFS(os.Args[1]), 8)
	if err != nil {
		log.Fatalf("in %s: %v", os.Args[1], err)
	}
	fmt.Println(files, "files,", bytes, "bytes")
}
