package main

import (
	"bytes"
	"crypto/sha256"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// goSources lists the Go files in GOROOT's src.
var goSources = sync.OnceValue(func() (paths []string) {
	root := strings.TrimSpace(string(must(exec.Command("go", "env", "GOROOT").Output())))
	check(filepath.WalkDir(filepath.Join(root, "src")+"/", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.HasSuffix(path, ".go") {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
})

// sameEveryTime stops the run if any contender's answer differs from the first.
func sameEveryTime[V comparable](first *[]V, answer []V) {
	if *first == nil {
		*first = answer
	}
	if !slices.Equal(*first, answer) {
		log.Panic("two contenders gave different answers")
	}
}

func hashingRow() row {
	var first, sums [][sha256.Size]byte
	hash := func(id int) {
		sums[id] = sha256.Sum256(must(os.ReadFile(goSources()[id])))
		mark(id)
	}
	checked := func(c contender) contender {
		return contender{c.name, func(int) reading {
			sums = make([][sha256.Size]byte, len(goSources()))
			defer sameEveryTime(&first, sums)
			return c.run(len(sums))
		}}
	}
	s := shape{1, runtime.GOMAXPROCS(0), 256}
	return row{name: "real: hash GOROOT's sources, a task a file", target: 1,
		ours: checked(contender{run: s.doing(hash)}).run, peers: []contender{checked(s.channel(hash)), checked(s.errgroup(hash))}}
}

type line struct {
	id   int
	text []byte
}

var wordCounts []int32

func countWords(l line) {
	var words int32
	for range bytes.FieldsSeq(l.text) {
		words++
	}
	wordCounts[l.id] = words
	mark(l.id)
}

func wordsRow() row {
	var first []int32
	var text []byte
	s := shape{1, runtime.GOMAXPROCS(0), 4096}
	counting := func(name string, start func() (submit func(line), drain func())) contender {
		return contender{name, func(n int) reading {
			for i := 0; len(text) < 30*n; i++ { // lines average about 30 bytes
				text = append(text, must(os.ReadFile(goSources()[i]))...)
			}
			wordCounts = make([]int32, bytes.Count(text, []byte("\n")))
			defer sameEveryTime(&first, wordCounts)
			return timed(len(wordCounts), func() {
				submit, drain := start()
				id := 0
				for text := range bytes.Lines(text[:bytes.LastIndexByte(text, '\n')+1]) {
					submit(line{id, text})
					id++
				}
				drain()
			})
		}}
	}
	ours := counting("", func() (func(line), func()) {
		p := must(newLinePool(s.workers, s.queue))
		return func(l line) { check(p.Execute(l)) }, func() { check(p.Close()) }
	})
	return row{name: "real: count its words, a task a line", n: million / 2, target: 1, ours: ours.run, peers: []contender{
		counting("channel", func() (func(line), func()) {
			lines, drain := channelPool(s.workers, s.queue, countWords)
			return func(l line) { lines <- l }, drain
		}),
		counting("errgroup", func() (func(line), func()) {
			g := new(errgroup.Group)
			g.SetLimit(s.workers)
			return func(l line) { g.Go(func() error { countWords(l); return nil }) }, func() { check(g.Wait()) }
		}),
	}}
}

func realRows() []row { return []row{hashingRow(), wordsRow()} }
