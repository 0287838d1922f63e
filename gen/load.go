package gen

import (
	"errors"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// userPackage is the package that gets the pools, without poolgen's own output.
type userPackage struct {
	name, dir  string
	fset       *token.FileSet
	files      []*sourceFile // for every target, in order of name; no tests
	views      map[target]*view
	generated  map[string][]byte         // earlier output, by file name
	otherFiles map[string]bool           // every other name in the directory, in lower case
	declared   map[string]token.Position // package-level names, tests' included
	imported   map[string]token.Position // names that some file imports a package under
}

// sourceFile is a Go file that some target builds.
type sourceFile struct {
	*ast.File
	content []byte
	when    constraint.Expr // nil if every target builds it
}

// loadPackage parses the directory itself and loads only its imports, because
// go/packages gives up export data, and so its speed, when asked to hide a file.
func loadPackage(dir string) (*userPackage, error) {
	pkg := &userPackage{
		dir: dir, fset: token.NewFileSet(), views: map[target]*view{}, generated: map[string][]byte{}, otherFiles: map[string]bool{},
		declared: map[string]token.Position{}, imported: map[string]token.Position{},
	}
	tests, err := pkg.parse()
	if err != nil {
		return nil, err
	}
	native, err := pkg.view(host)
	if err != nil {
		return nil, err
	}
	for _, file := range slices.Concat(pkg.files, tests) {
		pkg.noteNames(file.File, native.imports)
	}
	return pkg, nil
}

func (pkg *userPackage) parse() (tests []*sourceFile, err error) {
	entries, err := os.ReadDir(pkg.dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || !strings.HasSuffix(name, ".go") || name[0] == '.' || name[0] == '_' {
			pkg.otherFiles[strings.ToLower(name)] = true
			continue
		}
		content, err := os.ReadFile(filepath.Join(pkg.dir, name))
		if errors.Is(err, fs.ErrNotExist) { // another run has removed it
			continue
		}
		if err != nil {
			return nil, err
		}
		if isGenerated(name, content) {
			pkg.generated[name] = content
			continue
		}
		pkg.otherFiles[strings.ToLower(name)] = true
		syntax, err := parser.ParseFile(pkg.fset, filepath.Join(pkg.dir, name), content, parser.ParseComments|parser.SkipObjectResolution)
		when, possible := fileConstraint(name, syntax)
		switch {
		case !possible:
		case strings.HasSuffix(name, "_test.go"):
			tests = append(tests, &sourceFile{syntax, content, when})
		case err == nil:
			pkg.files = append(pkg.files, &sourceFile{syntax, content, when})
		default:
			builtHere, _ := build.Default.MatchFile(pkg.dir, name) // the parser may have stopped before it had the constraint
			if builtHere {
				return nil, err
			}
		}
	}
	if len(pkg.files) > 0 {
		native, others := pkg.filesOf(host)
		pkg.name = slices.Concat(native, others)[0].Name.Name
	}
	elsewhere := func(file *sourceFile) bool { return file.Name.Name != pkg.name }
	pkg.files = slices.DeleteFunc(pkg.files, elsewhere)
	return slices.DeleteFunc(tests, elsewhere), nil
}

// filesOf returns the files that the target builds, and the others.
func (pkg *userPackage) filesOf(t target) (built, others []*ast.File) {
	for _, file := range pkg.files {
		if t.builds(file.when) {
			built = append(built, file.File)
		} else {
			others = append(others, file.File)
		}
	}
	return built, others
}

// fileAt returns the file that holds a position of this package.
func (pkg *userPackage) fileAt(pos token.Pos) *sourceFile {
	return pkg.files[slices.IndexFunc(pkg.files, func(file *sourceFile) bool { return file.FileStart <= pos && pos <= file.FileEnd })]
}

func (pkg *userPackage) noteNames(file *ast.File, imports importer) {
	for _, spec := range file.Imports {
		name, loaded := path.Base(importPath(spec)), imports[importPath(spec)]
		if spec.Name != nil {
			name = spec.Name.Name
		} else if loaded != nil && loaded.Name != "" {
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
