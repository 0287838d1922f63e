// Walk counts the files and bytes under a directory. Each directory is a task that waits
// for its entries on the same pool, which Fork makes safe on any number of workers.
package main

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path"

	"github.com/poolgen/poolgen/pools"
)

type usage struct{ files, bytes int64 }

func measureDir(ctx context.Context, p pools.Pool, tree fs.FS, dir string) (usage, error) {
	entries, err := fs.ReadDir(tree, dir)
	if err != nil {
		return usage{}, err
	}
	parts := make([]usage, len(entries)) // Each task writes its own element, so none needs a lock.
	g := pools.Fork(ctx, p)
	for i, entry := range entries {
		err := g.Go(func(ctx context.Context) (err error) {
			parts[i], err = measureEntry(ctx, p, tree, dir, entry)
			return err
		})
		if err != nil {
			break // The group has failed, and Wait says why.
		}
	}
	if err := g.Wait(); err != nil {
		return usage{}, err
	}
	var total usage
	for _, part := range parts {
		total.files += part.files
		total.bytes += part.bytes
	}
	return total, nil
}

func measureEntry(ctx context.Context, p pools.Pool, tree fs.FS, dir string, entry fs.DirEntry) (usage, error) {
	if entry.IsDir() {
		return measureDir(ctx, p, tree, path.Join(dir, entry.Name()))
	}
	info, err := entry.Info()
	if err != nil {
		return usage{}, err
	}
	return usage{files: 1, bytes: info.Size()}, nil
}

func measure(ctx context.Context, tree fs.FS, workers int) (usage, error) {
	p, err := pools.NewFixedPool(workers, 64)
	if err != nil {
		return usage{}, err
	}
	defer p.Close()
	// Do makes the root a task too, so that it counts towards the pool's limit.
	return pools.Do(ctx, p, func(ctx context.Context) (usage, error) { return measureDir(ctx, p, tree, ".") })
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: walk directory")
	}
	total, err := measure(context.Background(), os.DirFS(os.Args[1]), 8)
	if err != nil {
		log.Fatalf("in %s: %v", os.Args[1], err)
	}
	fmt.Println(total.files, "files,", total.bytes, "bytes")
}
