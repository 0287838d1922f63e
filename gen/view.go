package gen

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/poolgen/poolgen/gen/spec"
)

// view is the package as one target sees it.
type view struct {
	pkg      *userPackage
	types    *types.Package
	info     *types.Info
	imports  importer
	problems []types.Error
}

// view type-checks the package for a target, once. The files of other targets come
// last, so they only supply names that the target lacks: a package may have no
// build without a tag. It usually uses pools that do not exist yet, so errors
// matter only where a handler has them.
func (pkg *userPackage) view(t target) (*view, error) {
	if pkg.views[t] != nil {
		return pkg.views[t], nil
	}
	files := slices.Concat(pkg.filesOf(t))
	imports, err := loadImports(pkg.dir, pkg.fset, t, files)
	if err != nil {
		return nil, err
	}
	v := &view{pkg: pkg, imports: imports, info: &types.Info{Uses: map[*ast.Ident]types.Object{}}}
	v.types, _ = t.checker(imports, func(err error) {
		v.problems = append(v.problems, err.(types.Error)) //nolint:errorlint // documented to be this type
	}).Check(pkg.name, pkg.fset, files, v.info)
	pkg.views[t] = v
	return v, nil
}

// function is a function or a method that a spec names.
type function struct {
	*types.Func
	owner   *types.TypeName // the Type of Type.method, or nil
	pointer bool            // the method needs a pointer to the owner
}

// lookup finds a function or a Type.method. A generic type's method comes in terms of the type's own parameters.
func (v *view) lookup(name string) (f function, err error) {
	first, method, isMethod := strings.Cut(name, ".")
	obj := v.types.Scope().Lookup(first)
	if obj == nil {
		return f, fmt.Errorf("is not declared in this package, outside its tests%s", v.suggest(name))
	}
	if isMethod {
		f.owner, _ = obj.(*types.TypeName)
		if f.owner == nil {
			return f, fmt.Errorf("needs %s to be a type", first)
		}
		obj, _, f.pointer = types.LookupFieldOrMethod(f.ownerType(), false, v.types, method)
		f.pointer = f.pointer && obj == nil // with an object, the result is about embedded pointers
		if f.pointer {
			obj, _, _ = types.LookupFieldOrMethod(f.ownerType(), true, v.types, method)
		}
		if obj == nil {
			return f, fmt.Errorf("is not a method of %s%s", first, v.suggest(name))
		}
	}
	f.Func, _ = obj.(*types.Func)
	switch {
	case f.Func == nil:
		return f, errors.New("is not a function or a method")
	case f.Pkg() != v.types:
		return f, errors.New("is declared in another package; wrap it in one of this package")
	}
	return f, nil
}

// typeParams returns those of the method's owner, and then the function's own.
func (f function) typeParams() []*types.TypeParam {
	return append(f.ownerParams(), ownParams(f.Func)...)
}

// ownParams returns the type parameters that follow the name of a function or a method.
func ownParams(f *types.Func) []*types.TypeParam {
	return slices.Collect(f.Signature().TypeParams().TypeParams())
}

// isGeneric reports whether a call needs type arguments that no receiver supplies.
func isGeneric(f *types.Func) bool { return f.Signature().TypeParams().Len() > 0 }

// ownerParams returns the type parameters of the method's owner.
func (f function) ownerParams() []*types.TypeParam {
	if f.owner == nil {
		return nil
	}
	declared, ok := f.owner.Type().(interface{ TypeParams() *types.TypeParamList })
	if !ok {
		return nil
	}
	return slices.Collect(declared.TypeParams().TypeParams())
}

// ownerType returns the owner, instantiated with its own type parameters if it has any.
func (f function) ownerType() types.Type {
	var args []types.Type
	for _, param := range f.ownerParams() {
		args = append(args, param)
	}
	if args == nil {
		return f.owner.Type()
	}
	instance, _ := types.Instantiate(nil, f.owner.Type(), args, false) // it fails only when asked to validate
	return instance
}

func (v *view) suggest(name string) string {
	var names []string
	for _, declared := range v.types.Scope().Names() {
		switch obj := v.types.Scope().Lookup(declared).(type) {
		case *types.Func:
			names = append(names, declared)
		case *types.TypeName:
			for method := range types.NewMethodSet(types.NewPointer(obj.Type())).Methods() {
				names = append(names, declared+"."+method.Obj().Name())
			}
		}
	}
	i := slices.IndexFunc(names, func(method string) bool { return strings.HasSuffix(method, "."+name) })
	if i >= 0 {
		name = names[i]
	}
	return spec.Suggest(name, names)
}

// checkCompiles refuses a function that has an error in its signature or its type parameters.
func (v *view) checkCompiles(f function) error {
	text := f.Signature().String()
	for _, param := range f.typeParams() {
		text += param.Constraint().String()
	}
	if !strings.Contains(text, "invalid type") {
		return nil
	}
	nodes := []ast.Node{v.signatureSyntax(f)}
	if len(f.ownerParams()) > 0 {
		nodes = append(nodes, v.typeSyntax(f.owner).TypeParams)
	}
	return fmt.Errorf("has a signature that does not compile%s", v.problemIn(nodes))
}

// problemIn returns a type error in one of the nodes or, failing that, the likeliest cause elsewhere.
func (v *view) problemIn(nodes []ast.Node) string {
	i := slices.IndexFunc(v.problems, func(e types.Error) bool {
		return slices.ContainsFunc(nodes, func(n ast.Node) bool { return n.Pos() <= e.Pos && e.Pos < n.End() })
	})
	if i < 0 && !slices.ContainsFunc(nodes, namesC) {
		i = max(0, slices.IndexFunc(v.problems, func(e types.Error) bool {
			return strings.Contains(e.Msg, "could not import") && v.pkg.fset.File(e.Pos) == v.pkg.fset.File(nodes[0].Pos())
		}))
	}
	if i < 0 || len(v.problems) == 0 {
		return "; if it names a C type, declare a Go type for that"
	}
	return ": " + oneLine(v.problems[i].Error())
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func namesC(node ast.Node) bool {
	for n := range ast.Preorder(node) {
		selector, ok := n.(*ast.SelectorExpr)
		if ok && types.ExprString(selector.X) == "C" {
			return true
		}
	}
	return false
}

func (v *view) describe(t types.Type) string {
	return types.TypeString(t, func(other *types.Package) string {
		if other == v.types {
			return ""
		}
		return other.Name()
	})
}

// declarationAt returns the node whose name is at a position of this package.
func (v *view) declarationAt(name token.Pos) ast.Node {
	path, _ := astutil.PathEnclosingInterval(v.pkg.fileAt(name).File, name, name+1)
	return path[1]
}

func (v *view) typeSyntax(name *types.TypeName) *ast.TypeSpec {
	return v.declarationAt(name.Pos()).(*ast.TypeSpec)
}

func (v *view) signatureSyntax(f function) *ast.FuncType {
	declaration := v.declarationAt(f.Pos())
	if method, ok := declaration.(*ast.Field); ok { // of an interface
		return method.Type.(*ast.FuncType)
	}
	return declaration.(*ast.FuncDecl).Type
}

// baseName returns the identifier that names a type, without its pointer or type arguments. A type literal has none.
func baseName(expr ast.Expr) *ast.Ident {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.Ident:
		return expr
	case *ast.SelectorExpr:
		return expr.Sel
	case *ast.StarExpr:
		return baseName(expr.X)
	case *ast.IndexExpr:
		return baseName(expr.X)
	case *ast.IndexListExpr:
		return baseName(expr.X)
	default:
		return nil
	}
}
