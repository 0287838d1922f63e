// Dupes prints the groups of equal files under a directory, by default GOROOT's
// src. On Ctrl-C it prints what it has found, and what it has left unhashed.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:]); err != nil {
		log.Fatal("dupes: ", err)
	}
}

func goSourceDir() (string, error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	return filepath.Join(strings.TrimSpace(string(root)), "src"), err
}

func run(args []string) (err error) {
	var dir string
	switch len(args) {
	case 0:
		dir, err = goSourceDir()
	case 1:
		dir = args[0]
		_, err = os.ReadDir(dir)
	default:
		err = errors.New("usage: dupes [directory]")
	}
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	var progress sync.WaitGroup
	x, err := build(ctx, os.DirFS(dir), func(pool *hasher) {
		if term.IsTerminal(int(os.Stderr.Fd())) {
			progress.Go(func() { showProgress(pool) })
		}
	})
	progress.Wait()
	if err != nil {
		return err
	}
	return report(x)
}

func showProgress(pool *hasher) {
	for terminated := false; !terminated; {
		s := pool.Stats()
		fmt.Fprintf(os.Stderr, "\r\x1b[K%d hashed, %d queued", s.Completed, s.Queued)
		tick, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond)
		terminated = pool.AwaitTermination(tick) == nil
		cancel()
	}
	fmt.Fprint(os.Stderr, "\r\x1b[K")
}

func report(x *index) error {
	groups, files := x.duplicates(), 0
	for _, group := range groups {
		fmt.Printf("%s\n\n", strings.Join(group, "\n"))
	}
	for _, paths := range x.paths {
		files += len(paths)
	}
	fmt.Printf("%d files hashed, %d groups of duplicates\n", files, len(groups))
	for _, path := range x.unhashed {
		log.Print("unhashed: ", path)
	}
	if x.unhashed != nil {
		x.failures = append(x.failures, fmt.Errorf("interrupted with %d files unhashed", len(x.unhashed)))
	}
	return errors.Join(x.failures...)
}
