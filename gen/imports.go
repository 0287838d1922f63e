package gen

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"go/version"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
)

// importer holds loaded packages by import path.
type importer map[string]*packages.Package

func (m importer) Import(path string) (*types.Package, error) {
	switch pkg := m[path]; {
	case path == "unsafe":
		return types.Unsafe, nil
	case pkg == nil:
		return nil, fmt.Errorf("package %s is not loaded", path)
	case pkg.Name == "" && pkg.Errors != nil:
		return nil, pkg.Errors[0]
	default:
		return pkg.Types, nil
	}
}

func importPath(spec *ast.ImportSpec) string {
	path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
	return path
}

// loadImports loads the types of what the files import. For the host they come from the build
// cache. For another target they come from source, which needs no cross-compiling, of Go or of C.
func loadImports(dir string, fset *token.FileSet, t target, files []*ast.File) (importer, error) {
	imports := importer{}
	for _, file := range files {
		for _, spec := range file.Imports {
			path := importPath(spec)
			if path != "C" && !strings.HasPrefix(path, "-") {
				imports[path] = nil
			}
		}
	}
	if len(imports) == 0 {
		return imports, nil
	}
	config := &packages.Config{Dir: dir, Fset: fset, Mode: packages.NeedName | packages.NeedFiles | packages.NeedTypes}
	if t != host {
		config.Mode = packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps
		config.Env, config.BuildFlags = t.environment(), t.buildFlags()
	}
	loaded, err := packages.Load(config, slices.Sorted(maps.Keys(imports))...)
	if err != nil {
		return nil, fmt.Errorf("%s: loading imports: %w", dir, err)
	}
	if t != host {
		for pkg := range packages.Postorder(loaded) {
			checkSource(fset, t, pkg)
		}
	}
	for _, pkg := range loaded {
		imports[cmp.Or(pkg.PkgPath, pkg.ID)] = pkg
	}
	return imports, nil
}

func (t target) environment() []string {
	cgo := "0"
	if t.cgo {
		cgo = "1"
	}
	return append(os.Environ(), "GOOS="+t.goos, "GOARCH="+t.goarch, "CGO_ENABLED="+cgo)
}

func (t target) buildFlags() []string {
	// The tag of a later Go would select files that this one cannot read.
	tags := slices.DeleteFunc(strings.Fields(t.tags), version.IsValid)
	if len(tags) == 0 {
		return nil
	}
	return []string{"-tags=" + strings.Join(tags, ",")}
}

// checkSource sets the types of a package whose imports have theirs. A fault
// here matters only if it reaches a handler's signature, and is reported there.
func checkSource(fset *token.FileSet, t target, pkg *packages.Package) {
	var files []*ast.File
	for _, path := range pkg.GoFiles {
		file, err := parser.ParseFile(fset, path, nil, parser.SkipObjectResolution)
		if err == nil {
			files = append(files, file)
		}
	}
	pkg.Types, _ = t.checker(pkg.Imports, func(error) {}).Check(pkg.PkgPath, fset, files, nil)
}

// checker returns a type checker for declarations, which goes on after an error.
func (t target) checker(imports importer, report func(error)) *types.Config {
	return &types.Config{Importer: imports, Sizes: types.SizesFor("gc", t.goarch), IgnoreFuncBodies: true, FakeImportC: true, Error: report}
}
