// Pipeline prints a line for each Go file under a directory: its digest, path, package and
// number of imports. Three pools read, parse and hash the files, with no generated code.
// The lines come in the order of a sequential walk, and the first error stops every stage.
//
//	go run ./examples/pipeline "$(go env GOROOT)/src"
package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"iter"
	"log"
	"os"
	"runtime"
	"strings"

	"github.com/poolgen/poolgen/pools/typed"
)

// goFiles yields the paths of a tree's Go files. It leaves out testdata, where files need not parse.
func goFiles(tree fs.FS) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		err := fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && entry.Name() == "testdata":
				return fs.SkipDir
			case entry.IsDir() || !strings.HasSuffix(path, ".go"):
				return nil
			}
			if !yield(path, nil) {
				return fs.SkipAll
			}
			return nil
		})
		if err != nil {
			yield("", err)
		}
	}
}

type source struct {
	path string
	text []byte
}

type parsed struct {
	source
	pkg     string
	imports int
}

type reader struct{ tree fs.FS }

func (r reader) read(_ context.Context, path string) (source, error) {
	text, err := fs.ReadFile(r.tree, path)
	return source{path, text}, err
}

func parse(_ context.Context, s source) (parsed, error) {
	file, err := parser.ParseFile(token.NewFileSet(), s.path, s.text, parser.ImportsOnly)
	if err != nil {
		return parsed{}, err
	}
	return parsed{s, file.Name.Name, len(file.Imports)}, nil
}

func describe(_ context.Context, p parsed) (string, error) {
	return fmt.Sprintf("%.8x %s %s %d", sha256.Sum256(p.text), p.path, p.pkg, p.imports), nil
}

func list(ctx context.Context, out io.Writer, tree fs.FS, workers int) error {
	const queue = 16 // This bounds how many files each stage holds in memory.
	readers, err := typed.NewFixed(reader{tree}.read, workers, queue)
	if err != nil {
		return err
	}
	defer readers.Shutdown()
	parsers, err := typed.NewFixed(parse, workers, queue)
	if err != nil {
		return err
	}
	defer parsers.Shutdown()
	describers, err := typed.NewFixed(describe, workers, queue)
	if err != nil {
		return err
	}
	defer describers.Shutdown()

	sources := readers.Pipe(ctx, goFiles(tree))
	files := parsers.Pipe(ctx, sources)
	for line, err := range describers.Pipe(ctx, files) {
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintln(out, line); err != nil {
			return err
		}
	}
	return nil
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: pipeline directory")
	}
	if err := list(context.Background(), os.Stdout, os.DirFS(os.Args[1]), runtime.GOMAXPROCS(0)); err != nil {
		log.Fatalf("in %s: %v", os.Args[1], err)
	}
}
