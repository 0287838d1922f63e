package gen

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/poolgen/poolgen/templates"
)

// template is the files that one set of build tags selects, cut at each name that specializing changes.
type template struct {
	pieces   []piece
	declared []string              // its package-level names, placeholders included
	builtins []string              // the predeclared names that it, and what is written beside it, relies on
	locals   map[string]bool       // every other name that could hide a type parameter
	depends  map[string]dependency // for each package-level type and function
}

// dependency is the placeholders that a declaration mentions, itself, in its methods or through other declarations.
// In a generic pool it takes their type parameters. A package-level constant or variable cannot, so none may mention them.
type dependency int

const (
	onTask dependency = 1 << iota
	onResult
	onKey
	onPool
)

// piece is some text and the name that follows it, if any.
type piece struct {
	text     string
	name     string
	from     string // the import path, if the name is another package's
	role     role
	inBody   bool // a local variable could hide the name here
	openList bool // the name has type parameters in the template too, and the next text starts after their [
}

// role is why a package-level name stands where it does.
type role int

const (
	inComment role = iota
	used
	declared
)

var templatesByTags sync.Map

func templateFor(p *pool) *template {
	tags := []string{p.Kind.Definition().SpecName}
	if p.Order != "" && p.Kind.Definition().Sortable {
		tags = append(tags, "priority")
	}
	for _, feature := range p.Used() {
		tags = append(tags, string(feature))
	}
	load, _ := templatesByTags.LoadOrStore(strings.Join(tags, ","), sync.OnceValue(func() *template { return loadTemplate(templates.Source, tags) }))
	return load.(func() *template)()
}

// must is for the embedded templates, which the build has already compiled.
func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

// emptyImports is enough for go/types to tell package names and package-level names from locals and fields.
type emptyImports struct{}

func (emptyImports) Import(importPath string) (*types.Package, error) {
	return types.NewPackage(importPath, path.Base(importPath)), errors.ErrUnsupported
}

func loadTemplate(fsys fs.FS, tags []string) *template {
	fset := token.NewFileSet()
	var files []*ast.File
	sources := map[*ast.File]string{}
	for _, pattern := range []string{"placeholders*.go", "pool.go", "schedule.go", "worker.go", "state.go", "run_*.go", "queue_*.go", "take_*.go"} {
		for _, name := range must(fs.Glob(fsys, pattern)) {
			source := string(normalize(must(fs.ReadFile(fsys, name))))
			file := must(parser.ParseFile(fset, name, source, parser.ParseComments|parser.SkipObjectResolution))
			if line := buildLine(file); line == nil || line.Eval(func(tag string) bool { return slices.Contains(tags, tag) }) {
				files, sources[file] = append(files, file), source
			}
		}
	}
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	pkg, _ := (&types.Config{Importer: emptyImports{}, Error: func(error) {}}).Check("templates", fset, files, info)

	t := &template{
		declared: pkg.Scope().Names(), builtins: []string{"bool", "error", "false", "int", "new", "nil", "string", "true"},
		locals: map[string]bool{}, depends: map[string]dependency{"Task": onTask, "Result": onResult, "Key": onKey, "State": onPool, "Pool": onPool},
	}
	mentions := map[string][]string{}
	for _, file := range files {
		c := &cutter{source: sources[file], offsets: fset.File(file.Pos()), pkg: pkg, info: info, locals: t.locals, mentions: mentions}
		c.cut(file)
		if !strings.HasPrefix(c.offsets.Name(), "placeholders") {
			t.pieces, t.builtins = append(t.pieces, c.pieces...), append(t.builtins, c.builtins...)
		}
	}
	for range t.declared { // no chain of mentions is longer
		for name, mentioned := range mentions {
			for _, other := range mentioned {
				t.depends[name] |= t.depends[other]
			}
		}
	}
	slices.Sort(t.builtins)
	t.builtins = slices.Compact(t.builtins)
	return t
}
