package gen

import (
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/version"
	"io"
	"slices"
	"strings"
)

// oldestGo is the go line of poolgen's go.mod. No module that has a pool can ask for less.
const oldestGo = "go1.27"

// buildLine returns the expression of a file's //go:build line or, failing that, of its // +build lines. It may be nil.
func buildLine(file *ast.File) (expr constraint.Expr) {
	for _, group := range file.Comments {
		if group.Pos() > file.Package {
			break
		}
		for _, comment := range group.List {
			line, _ := constraint.Parse(comment.Text) // nil for any other comment; the compiler reports a bad line
			if constraint.IsGoBuild(comment.Text) {
				return line
			}
			if group != file.Doc { // a // +build line counts only with a blank line below it
				expr = both(expr, line)
			}
		}
	}
	return expr
}

// fileConstraint returns all that a file needs in order to be built: nil if nothing. Some files are never built.
//
// Tags of Go versions that every user of poolgen has are left out, because one
// would lower the language version of the generated file that repeated it.
func fileConstraint(name string, file *ast.File) (when constraint.Expr, possible bool) {
	when = buildLine(file)
	for _, tag := range nameTags(name) {
		when = both(when, &constraint.TagExpr{Tag: tag})
	}
	if slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return importPath(spec) == "C" }) {
		when = both(when, &constraint.TagExpr{Tag: "cgo"})
	}
	return assume(when, func(tag string) (value, known bool) {
		released := version.IsValid(tag) && version.Lang(tag) == tag && version.Compare(tag, oldestGo) <= 0
		return released, released || tag == "ignore"
	})
}

// assume simplifies an expression by the tags whose value is known. What always
// holds becomes nil, and what never holds is not possible.
func assume(expr constraint.Expr, lookup func(tag string) (value, known bool)) (rest constraint.Expr, possible bool) {
	switch expr := expr.(type) {
	case *constraint.TagExpr:
		value, known := lookup(expr.Tag)
		if known {
			return nil, value
		}
	case *constraint.NotExpr:
		x, possible := assume(expr.X, lookup)
		if x == nil {
			return nil, !possible
		}
		if negated, ok := x.(*constraint.NotExpr); ok { // a //go:build line cannot have !!
			return negated.X, true
		}
		return &constraint.NotExpr{X: x}, true
	case *constraint.AndExpr:
		x, xPossible := assume(expr.X, lookup)
		y, yPossible := assume(expr.Y, lookup)
		if !xPossible || !yPossible {
			return nil, false
		}
		return both(x, y), true
	case *constraint.OrExpr:
		x, xPossible := assume(expr.X, lookup)
		y, yPossible := assume(expr.Y, lookup)
		switch {
		case !xPossible:
			return y, yPossible
		case !yPossible:
			return x, true
		}
		return either(x, y), true
	}
	return expr, true
}

// matches asks go/build whether it would build a file with this name and constraint.
func matches(context build.Context, name string, when constraint.Expr) bool {
	source := "package p"
	if when != nil {
		source = "//go:build " + when.String() + "\n\n" + source
	}
	context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(source)), nil }
	ok, _ := context.MatchFile("", name) // the source is well formed
	return ok
}

// nameTags returns the GOOS and GOARCH that a file's name asks for. It asks
// go/build, which keeps its lists of them private.
func nameTags(name string) []string {
	stem, _, _ := strings.Cut(name, ".")
	words := strings.Split(stem, "_")
	for n := range min(len(words), 3) {
		tags := words[len(words)-n:]
		if matches(build.Context{BuildTags: tags}, name, nil) {
			return tags
		}
	}
	return nil
}

func sameConstraint(a, b constraint.Expr) bool {
	return a == b || a != nil && b != nil && a.String() == b.String()
}

// both returns a && b, where nil always holds.
func both(a, b constraint.Expr) constraint.Expr {
	switch {
	case a == nil:
		return b
	case b == nil || sameConstraint(a, b):
		return a
	default:
		return &constraint.AndExpr{X: a, Y: b}
	}
}

// either returns a || b, where nil always holds.
func either(a, b constraint.Expr) constraint.Expr {
	switch {
	case a == nil || b == nil:
		return nil
	case sameConstraint(a, b):
		return a
	default:
		return &constraint.OrExpr{X: a, Y: b}
	}
}
