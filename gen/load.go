package gen

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
)

// userPackage is the package that gets the pools, without poolgen's own output.
type userPackage struct {
	name       string
	fset       *token.FileSet
	files      []*ast.File // for every platform, this one's first; no tests
	types      *types.Package
	problems   []types.Error
	generated  map[string][]byte         // earlier output, by file name
	otherFiles map[string]bool           // every other name in the directory, in lower case
	declared   map[string]token.Position // package-level names, tests' included
	imported   map[string]token.Position // names that some file imports a package under
}

// loadPackage parses the directory itself and loads only its imports, because
// go/packages gives up export data, and so its speed, when asked to hide a file.
func loadPackage(dir string) (*userPackage, error) {
	pkg := &userPackage{
		fset: token.NewFileSet(), generated: map[string][]byte{}, otherFiles: map[string]bool{},
		declared: map[string]token.Position{}, imported: map[string]token.Position{},
	}
	tests, err := pkg.parse(dir)
	if err != nil {
		return nil, err
	}
	imports, err := loadImports(dir, pkg.files)
	if err != nil {
		return nil, err
	}
	for _, file := range slices.Concat(pkg.files, tests) {
		pkg.noteNames(file, imports)
	}
	// The package usually uses pools that do not exist yet, so errors matter only where a handler has them.
	config := types.Config{Importer: imports, IgnoreFuncBodies: true, FakeImportC: true, Error: func(err error) {
		pkg.problems = append(pkg.problems, err.(types.Error)) //nolint:errorlint // documented to be this type
	}}
	pkg.types, _ = config.Check(pkg.name, pkg.fset, pkg.files, nil)
	return pkg, nil
}

func (pkg *userPackage) parse(dir string) (tests []*ast.File, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var native, foreign []*ast.File
	for _, entry := range entries {
		name := entry.Name()
		pkg.otherFiles[strings.ToLower(name)] = true
		if entry.IsDir() || !strings.HasSuffix(name, ".go") || name[0] == '.' || name[0] == '_' {
			continue
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		if errors.Is(err, fs.ErrNotExist) { // another run has removed it
			delete(pkg.otherFiles, strings.ToLower(name))
			continue
		}
		if err != nil {
			return nil, err
		}
		if isGenerated(name, content) {
			pkg.generated[name] = content
			delete(pkg.otherFiles, strings.ToLower(name))
			continue
		}
		file, err := parser.ParseFile(pkg.fset, filepath.Join(dir, name), content, parser.ParseComments|parser.SkipObjectResolution)
		switch matches, _ := build.Default.MatchFile(dir, name); {
		case !matches && (err != nil || isIgnored(file)):
		case strings.HasSuffix(name, "_test.go"):
			tests = append(tests, file)
		case err != nil:
			return nil, err
		case matches:
			native = append(native, file)
		default:
			foreign = append(foreign, file)
		}
	}
	if pkg.files = slices.Concat(native, foreign); len(pkg.files) > 0 {
		pkg.name = pkg.files[0].Name.Name
	}
	elsewhere := func(file *ast.File) bool { return file.Name.Name != pkg.name }
	pkg.files = slices.DeleteFunc(pkg.files, elsewhere)
	return slices.DeleteFunc(tests, elsewhere), nil
}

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

func loadImports(dir string, files []*ast.File) (importer, error) {
	imports := importer{}
	for _, file := range files {
		for _, spec := range file.Imports {
			if path := importPath(spec); path != "C" && !strings.HasPrefix(path, "-") {
				imports[path] = nil
			}
		}
	}
	if len(imports) == 0 {
		return imports, nil
	}
	config := &packages.Config{Dir: dir, Mode: packages.NeedName | packages.NeedTypes}
	loaded, err := packages.Load(config, slices.Sorted(maps.Keys(imports))...)
	if err != nil {
		return nil, fmt.Errorf("%s: loading imports: %w", dir, err)
	}
	for _, pkg := range loaded {
		imports[cmp.Or(pkg.PkgPath, pkg.ID)] = pkg
	}
	return imports, nil
}

func (pkg *userPackage) noteNames(file *ast.File, imports importer) {
	for _, spec := range file.Imports {
		name := path.Base(importPath(spec))
		if spec.Name != nil {
			name = spec.Name.Name
		} else if loaded := imports[importPath(spec)]; loaded != nil {
			name = loaded.Name
		}
		pkg.imported[name] = pkg.fset.Position(spec.Pos())
	}
	for _, id := range topLevelNames(file) {
		pkg.declared[id.Name] = pkg.fset.Position(id.Pos())
	}
}

func topLevelNames(file *ast.File) (names []*ast.Ident) {
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv == nil {
				names = append(names, decl.Name)
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					names = append(names, spec.Name)
				case *ast.ValueSpec:
					names = append(names, spec.Names...)
				}
			}
		}
	}
	return names
}
