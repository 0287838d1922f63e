package gen

import (
	"cmp"
	"errors"
	"go/ast"
	"go/build/constraint"
	"slices"
	"strings"
)

// declaration is one of the declarations that a function or Type.method may have, each for its own targets.
type declaration struct {
	function
	view *view           // of one of those targets
	when constraint.Expr // nil if it is for all of them
}

// viewWhen returns the view of a target that meets the constraint, or nil if none does.
func (pkg *userPackage) viewWhen(when constraint.Expr) (*view, error) {
	t, found, err := targetFor(when)
	if !found {
		return nil, err
	}
	return pkg.view(t)
}

// declarations returns at least one declaration of a function or Type.method, in an order that is the same on every host.
func (pkg *userPackage) declarations(name string) (found []declaration, err error) {
	var refusal error
	for _, c := range pkg.candidates(name) {
		v, err := pkg.viewWhen(c.when)
		if err != nil {
			return nil, err
		}
		if v == nil {
			refusal = cmp.Or(refusal, errors.New("has a build constraint that no platform meets: "+c.when.String()))
			continue
		}
		f, err := v.lookup(name)
		if err == nil && (c.direct || pkg.fileAt(f.Pos()) == c.file) {
			found = append(found, declaration{f, v, c.when})
		}
	}
	if found != nil {
		return found, nil
	}
	_, err = pkg.views[host].lookup(name)
	return nil, cmp.Or(err, refusal, errors.New("is not declared in a file that any platform builds"))
}

// candidate is a file that may declare a function or a method, and when it would.
type candidate struct {
	file   *sourceFile
	when   constraint.Expr
	direct bool // it does so under the very name that the spec uses
}

func (pkg *userPackage) candidates(name string) (candidates []candidate) {
	for _, file := range pkg.files {
		if declaresFunc(file.File, name) {
			candidates = append(candidates, candidate{file, file.when, true})
		}
	}
	owner, method, isMethod := strings.Cut(name, ".")
	if candidates != nil || !isMethod {
		return candidates
	}
	// The method is an interface's, is promoted, or is reached through an alias. It needs the type's file and its own.
	for _, typeFile := range pkg.files {
		if !slices.ContainsFunc(topLevelNames(typeFile.File), func(id *ast.Ident) bool { return id.Name == owner }) {
			continue
		}
		for _, file := range pkg.files {
			if declaresAnyMethod(file.File, method) {
				candidates = append(candidates, candidate{file, both(typeFile.when, file.when), false})
			}
		}
	}
	return candidates
}

// declaresFunc reports whether the file has a func declaration of the function or Type.method.
func declaresFunc(file *ast.File, name string) bool {
	return slices.ContainsFunc(file.Decls, func(decl ast.Decl) bool {
		f, ok := decl.(*ast.FuncDecl)
		if ok && f.Recv.NumFields() == 1 {
			return baseName(f.Recv.List[0].Type).String()+"."+f.Name.Name == name
		}
		return ok && f.Name.Name == name
	})
}

// declaresAnyMethod reports whether the file gives a method of this name to any type or interface.
func declaresAnyMethod(file *ast.File, name string) (found bool) {
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			found = found || n.Recv != nil && n.Name.Name == name
			return false
		case *ast.InterfaceType:
			found = found || slices.ContainsFunc(n.Methods.List, func(m *ast.Field) bool { return m.Names != nil && m.Names[0].Name == name })
		}
		return !found
	})
	return found
}

// anyOf returns when one of the declarations exists.
func anyOf(declarations []declaration) constraint.Expr {
	when := declarations[0].when
	for _, d := range declarations[1:] {
		when = either(when, d.when)
	}
	return when
}
