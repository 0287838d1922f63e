package gen

import (
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"
)

// spelling is a type as the user wrote it. Printing what go/types makes of it
// would freeze each array length at its value on the platform that generates.
type spelling []word

// word is a token, a name from another package, or a type parameter of the pool.
type word struct {
	text                   string
	importPath, importName string
	typeParam              int // its position, counting from 1
}

func words(texts ...string) (s spelling) {
	for _, text := range texts {
		s = append(s, word{text: text})
	}
	return s
}

// typeParamSpellings returns the first n type parameters of the pool.
func typeParamSpellings(n int) (params []spelling) {
	for i := range n {
		params = append(params, spelling{{typeParam: i + 1}})
	}
	return params
}

// instance spells a type of the user's package with its type arguments, if it has any.
func instance(name string, args []spelling) spelling {
	if len(args) == 0 {
		return words(name)
	}
	s := words(name, "[")
	for _, arg := range args {
		s = slices.Concat(s, arg, words(","))
	}
	return append(s, words("]")...)
}

// asArgument returns the spelling in a form that can replace a type parameter anywhere.
func (s spelling) asArgument() spelling {
	if s[0].text == "<-" { // after chan, the arrow would bind to the left
		return slices.Concat(words("("), s, words(")"))
	}
	return s
}

// with returns the spelling with args in place of its type parameters.
func (s spelling) with(args []spelling) (replaced spelling) {
	for _, w := range s {
		if w.typeParam == 0 {
			replaced = append(replaced, w)
		} else {
			replaced = append(replaced, args[w.typeParam-1].asArgument()...)
		}
	}
	return replaced
}

// spell copies an expression, with args in place of the type parameters that are in scope there.
func (v *view) spell(expr ast.Expr, args []spelling) (s spelling) {
	objects := map[token.Pos]types.Object{}
	for n := range ast.Preorder(expr) {
		if id, ok := n.(*ast.Ident); ok {
			objects[id.Pos()] = v.info.Uses[id]
		}
	}
	offsets := v.pkg.fset.File(expr.Pos())
	source := v.pkg.fileAt(expr.Pos()).content[offsets.Offset(expr.Pos()):offsets.Offset(expr.End())]
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", int(expr.Pos()), len(source)), source, nil, 0)
	for pos, tok, text := tokens.Scan(); pos < expr.End(); pos, tok, text = tokens.Scan() {
		switch obj := objects[pos].(type) {
		case nil:
			if tok.IsOperator() {
				text = tok.String()
			}
			// Whether a list ends with a separator depends only on how it is laid out in lines.
			if (tok == token.RBRACE || tok == token.RBRACK || tok == token.RPAREN) && slices.Contains(words(",", ";"), s[len(s)-1]) {
				s = s[:len(s)-1]
			}
			s = append(s, word{text: text})
		case *types.PkgName:
			tokens.Scan() // the period; the name after it knows its package
		default:
			s = append(s, v.spellName(obj, args)...)
		}
	}
	return s
}

func (v *view) spellName(obj types.Object, args []spelling) spelling {
	param, isParam := obj.Type().(*types.TypeParam)
	switch from := obj.Pkg(); {
	case isParam && param.Obj() == obj:
		return args[v.indexOf(param)].asArgument()
	case from != nil && from != v.types && from.Scope().Lookup(obj.Name()) == obj:
		return spelling{{text: obj.Name(), importPath: from.Path(), importName: from.Name()}}
	default:
		return words(obj.Name())
	}
}

// indexOf returns a type parameter's place among all that are in scope where it is declared.
// Package types counts a method's own from zero, as it does those of the receiver before them.
func (v *view) indexOf(param *types.TypeParam) int {
	at := param.Obj().Pos()
	for _, decl := range v.pkg.fileAt(at).Decls {
		method, ok := decl.(*ast.FuncDecl)
		if ok && method.Recv.NumFields() == 1 && method.Name.End() <= at && at < method.End() {
			return len(typeArguments(method.Recv.List[0].Type)) + param.Index()
		}
	}
	return param.Index()
}

// spellFields returns the type of each parameter, result or type parameter in a list.
func (v *view) spellFields(list *ast.FieldList, args []spelling) (each []spelling) {
	if list == nil {
		return nil
	}
	for _, field := range list.List {
		each = append(each, slices.Repeat([]spelling{v.spell(field.Type, args)}, max(len(field.Names), 1))...)
	}
	return each
}

// signatureArgs returns what the type parameters in scope of f's signature stand for.
func (v *view) signatureArgs(f function) []spelling {
	params, owners := typeParamSpellings(len(f.typeParams())), len(f.ownerParams())
	if f.owner == nil {
		return params
	}
	return slices.Concat(v.receiverArgs(f, params[:owners]), params[owners:])
}

// receiverArgs returns the type arguments of a method's receiver, given those of its owner.
// It follows aliases and embedded types from the owner to the type that declares the method.
func (v *view) receiverArgs(f function, params []spelling) []spelling {
	type step struct {
		expr ast.Expr
		args []spelling
	}
	if v.declaresMethod(f.owner, f) {
		return params
	}
	// The shallowest embedding wins, so embedded types wait at the back, and a type's own definition does not.
	for steps := []step{{v.typeSyntax(f.owner).Type, params}}; len(steps) > 0; {
		next := steps[0]
		steps = steps[1:]
		for _, embedded := range embeddedTypes(next.expr) {
			steps = append(steps, step{embedded, next.args})
		}
		name, ok := v.info.Uses[baseName(next.expr)].(*types.TypeName)
		if !ok || name.Parent() != v.types.Scope() {
			continue
		}
		var args []spelling
		for _, arg := range typeArguments(next.expr) {
			args = append(args, v.spell(arg, next.args))
		}
		if v.declaresMethod(name, f) {
			return args
		}
		steps = slices.Insert(steps, 0, step{v.typeSyntax(name).Type, args})
	}
	return nil
}

func (v *view) declaresMethod(name *types.TypeName, f function) bool {
	syntax := v.typeSyntax(name)
	if syntax.Pos() <= f.Pos() && f.Pos() < syntax.End() { // in an interface
		return true
	}
	named, ok := name.Type().(*types.Named)
	return ok && !name.IsAlias() && slices.Contains(slices.Collect(named.Methods()), f.Origin())
}

func embeddedTypes(expr ast.Expr) (embedded []ast.Expr) {
	var fields []*ast.Field
	switch expr := ast.Unparen(expr).(type) {
	case *ast.StarExpr:
		return embeddedTypes(expr.X)
	case *ast.StructType:
		fields = expr.Fields.List
	case *ast.InterfaceType:
		fields = expr.Methods.List
	}
	for _, field := range fields {
		if field.Names == nil {
			embedded = append(embedded, field.Type)
		}
	}
	return embedded
}

func typeArguments(expr ast.Expr) []ast.Expr {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.StarExpr:
		return typeArguments(expr.X)
	case *ast.IndexExpr:
		return []ast.Expr{expr.Index}
	case *ast.IndexListExpr:
		return expr.Indices
	default:
		return nil
	}
}
