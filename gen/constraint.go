package gen

import (
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/types"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// buildLine returns a file's //go:build expression, or nil.
func buildLine(file *ast.File) constraint.Expr {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if comment.Pos() < file.Package && constraint.IsGoBuild(comment.Text) {
				expr, _ := constraint.Parse(comment.Text) // the compiler reports a bad one
				return expr
			}
		}
	}
	return nil
}

func isIgnored(file *ast.File) bool {
	line := buildLine(file)
	return line != nil && line.String() == "ignore"
}

// nameTags returns the GOOS and GOARCH that a file's name asks for. It asks
// go/build, which keeps its lists of them private.
func nameTags(name string) []string {
	matches := func(tags []string) bool {
		platform := build.Context{BuildTags: tags, OpenFile: func(string) (io.ReadCloser, error) {
			return io.NopCloser(strings.NewReader("package p")), nil
		}}
		ok, _ := platform.MatchFile("", name)
		return ok
	}
	stem, _, _ := strings.Cut(name, ".")
	words := strings.Split(stem, "_")
	for n := range min(len(words), 3) {
		if tags := words[len(words)-n:]; matches(tags) {
			return tags
		}
	}
	return nil
}

func both(a, b constraint.Expr) constraint.Expr {
	switch {
	case a == nil:
		return b
	case b == nil || a.String() == b.String():
		return a
	default:
		return &constraint.AndExpr{X: a, Y: b}
	}
}

// constraintOf returns when the package has a function or Type.method: nil if always.
func (pkg *userPackage) constraintOf(name string) (either constraint.Expr) {
	files := slices.DeleteFunc(slices.Clone(pkg.files), func(file *ast.File) bool { return !declares(file, name) })
	if typeName, _, isMethod := strings.Cut(name, "."); isMethod && len(files) == 0 {
		return pkg.constraintOf(typeName) // the method is an interface's, or promoted
	}
	nameOf := func(file *ast.File) string { return filepath.Base(pkg.fset.File(file.Pos()).Name()) }
	slices.SortFunc(files, func(a, b *ast.File) int { return strings.Compare(nameOf(a), nameOf(b)) })
	for _, file := range files {
		expr := buildLine(file)
		for _, tag := range nameTags(nameOf(file)) {
			expr = both(expr, &constraint.TagExpr{Tag: tag})
		}
		switch {
		case expr == nil:
			return nil
		case either == nil:
			either = expr
		default:
			either = &constraint.OrExpr{X: either, Y: expr}
		}
	}
	return either
}

func declares(file *ast.File, name string) bool {
	return funcDecl(file, name) != nil || slices.ContainsFunc(topLevelNames(file), func(id *ast.Ident) bool { return id.Name == name })
}

// funcDecl returns the file's declaration of a function or Type.method, or nil.
func funcDecl(file *ast.File, name string) *ast.FuncDecl {
	for _, decl := range file.Decls {
		f, ok := decl.(*ast.FuncDecl)
		if !ok {
			continue
		}
		declared := f.Name.Name
		if f.Recv.NumFields() == 1 {
			declared = strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*") + "." + declared
		}
		if declared == name {
			return f
		}
	}
	return nil
}

// hasOneSignature reports whether every platform's declaration spells the same types.
func (pkg *userPackage) hasOneSignature(name string) bool {
	spellings := map[string]bool{}
	for _, file := range pkg.files {
		if f := funcDecl(file, name); f != nil {
			spellings[spell(f.Type.Params)+"->"+spell(f.Type.Results)] = true
		}
	}
	return len(spellings) <= 1
}

func spell(fields *ast.FieldList) (text string) {
	for i := 0; fields != nil && i < len(fields.List); i++ {
		text += strings.Repeat(types.ExprString(fields.List[i].Type)+",", max(len(fields.List[i].Names), 1))
	}
	return text
}
