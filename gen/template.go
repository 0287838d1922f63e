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

	"github.com/poolgen/poolgen/gen/spec"
	"github.com/poolgen/poolgen/templates"
)

// template is the files that one set of build tags selects, cut at each name that specializing changes.
type template struct {
	pieces   []piece
	declared []string // its package-level names, placeholders included
	builtins []string // the predeclared names that it, and what is written beside it, relies on
}

// piece is some text and the name that follows it, if any.
type piece struct {
	text   string
	name   string
	from   string // the import path, if the name is another package's
	inBody bool   // a local variable could hide the name here
}

var templatesByTags sync.Map

func templateFor(p *pool) *template {
	tags := [...]string{string(p.Kind), ""}
	if p.Order != "" && p.Kind != spec.Scheduled {
		tags[1] = "priority"
	}
	load, _ := templatesByTags.LoadOrStore(tags, sync.OnceValue(func() *template { return loadTemplate(tags[:]) }))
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

func loadTemplate(tags []string) *template {
	fset := token.NewFileSet()
	var files []*ast.File
	sources := map[*ast.File]string{}
	for _, pattern := range []string{"placeholders.go", "pool.go", "schedule.go", "worker.go", "gettask_*.go", "queue_*.go"} {
		for _, name := range must(fs.Glob(templates.Source, pattern)) {
			source := string(normalize(must(templates.Source.ReadFile(name))))
			file := must(parser.ParseFile(fset, name, source, parser.ParseComments|parser.SkipObjectResolution))
			if line := buildLine(file); line == nil || line.Eval(func(tag string) bool { return slices.Contains(tags, tag) }) {
				files, sources[file] = append(files, file), source
			}
		}
	}
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	pkg, _ := (&types.Config{Importer: emptyImports{}, Error: func(error) {}}).Check("templates", fset, files, info)

	t := &template{declared: pkg.Scope().Names(), builtins: []string{"bool", "error", "int", "new", "nil", "string", "true"}}
	for _, file := range files[1:] {
		t.cut(sources[file], fset.File(file.Pos()), file, pkg, info)
	}
	slices.Sort(t.builtins)
	t.builtins = slices.Compact(t.builtins)
	return t
}

// cut works on byte ranges, because moving syntax nodes scatters their comments.
func (t *template) cut(source string, offsets *token.File, file *ast.File, pkg *types.Package, info *types.Info) {
	done := file.Name.End()
	var body *ast.BlockStmt
	members := map[ast.Node]bool{}
	replace := func(n ast.Node, name, from string) {
		text := source[offsets.Offset(done):offsets.Offset(n.Pos())]
		t.pieces = append(t.pieces, piece{text, name, from, body != nil && body.Pos() < n.Pos() && n.Pos() < body.End()})
		done = n.End()
	}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.GenDecl:
			if n.Tok == token.IMPORT {
				done = n.End()
				return false
			}
		case *ast.FuncDecl:
			if body = n.Body; n.Recv != nil && n.Doc != nil {
				members[n.Doc.List[0]] = true
			}
		case *ast.Comment:
			// A doc comment opens with the name that it describes.
			if word, _, _ := strings.Cut(strings.TrimPrefix(n.Text, "// "), " "); n.Pos() > done && !members[n] && pkg.Scope().Lookup(word) != nil {
				replace(&ast.Ident{NamePos: n.Pos() + token.Pos(len("// ")), Name: word}, word, "")
			}
		case *ast.KeyValueExpr:
			members[n.Key] = true
		case *ast.SelectorExpr:
			members[n.Sel] = true
			if id, ok := n.X.(*ast.Ident); ok {
				if imported, ok := info.Uses[id].(*types.PkgName); ok {
					replace(n, n.Sel.Name, imported.Imported().Path())
					return false
				}
			}
		case *ast.Ident:
			obj := info.Uses[n]
			if obj == nil {
				obj = info.Defs[n]
			}
			if obj == nil && !members[n] { // the checker skips what hangs on an import
				_, obj = pkg.Scope().Innermost(n.Pos()).LookupParent(n.Name, n.Pos())
			}
			if obj != nil && obj.Parent() == pkg.Scope() {
				replace(n, n.Name, "")
			} else if obj != nil && obj.Parent() == types.Universe {
				t.builtins = append(t.builtins, n.Name)
			}
		}
		return true
	})
	t.pieces = append(t.pieces, piece{text: source[offsets.Offset(done):]})
}
