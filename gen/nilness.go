package gen

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
)

// nilness says whether a type has a nil that is a mistake: that of a pointer, a
// function, an interface or a channel. A nil slice or map is just an empty one.
type nilness int

const (
	neverNil nilness = iota
	nilable
	// nilableAtRunTime is for a type parameter, and for a type that another platform may define differently.
	nilableAtRunTime
)

// or returns the nilness of a type that has n on one platform and other on another.
func (n nilness) or(other nilness) nilness {
	if n != other {
		return nilableAtRunTime
	}
	return n
}

func (d declaration) nilnessOf(t types.Type) nilness {
	if t.Underlying() == types.Typ[types.Invalid] { // such as a C type
		return nilableAtRunTime
	}
	if named, ok := t.(interface{ Obj() *types.TypeName }); ok && !d.hasOneKind(named.Obj()) {
		return nilableAtRunTime
	}
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Signature, *types.Interface, *types.Chan:
		return nilable
	default:
		return neverNil
	}
}

// hasOneKind reports whether a name is sure to be the same kind of type wherever the declaration exists.
func (d declaration) hasOneKind(name *types.TypeName) bool {
	_, isParam := name.Type().(*types.TypeParam)
	if isParam || name.Pkg() == nil || name.Pkg() == types.Unsafe {
		return !isParam
	}
	file, definition := d.view.definitionOf(name)
	if definition == nil || file.when != nil && !sameConstraint(file.when, d.when) {
		return false
	}
	_, isPointer := ast.Unparen(definition).(*ast.StarExpr)
	id := baseName(definition)
	switch {
	case isPointer || id == nil:
		return true
	case name.Pkg() != d.view.types: // the file has not been type-checked
		return types.Universe.Lookup(types.ExprString(definition)) != nil
	}
	next, ok := d.view.info.Uses[id].(*types.TypeName)
	return ok && d.hasOneKind(next)
}

// definitionOf returns the right side of a type's declaration, or nil if that is neither in the package nor in an import of it.
func (v *view) definitionOf(name *types.TypeName) (*sourceFile, ast.Expr) {
	if name.Pkg() == v.types {
		return v.pkg.fileAt(name.Pos()), v.typeSyntax(name).Type
	}
	imported := v.imports[name.Pkg().Path()]
	if imported == nil {
		return nil, nil
	}
	base := filepath.Base(v.pkg.fset.Position(name.Pos()).Filename) // the build cache may record another directory
	i := slices.IndexFunc(imported.GoFiles, func(path string) bool { return filepath.Base(path) == base })
	if i < 0 {
		return nil, nil
	}
	syntax, err := parser.ParseFile(token.NewFileSet(), imported.GoFiles[i], nil, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, nil
	}
	when, _ := fileConstraint(base, syntax)
	for _, decl := range syntax.Decls {
		general, ok := decl.(*ast.GenDecl)
		if !ok {
			continue
		}
		for _, spec := range general.Specs {
			typeSpec, ok := spec.(*ast.TypeSpec)
			if ok && typeSpec.Name.Name == name.Name() {
				return &sourceFile{File: syntax, when: when}, typeSpec.Type
			}
		}
	}
	return nil, nil
}
