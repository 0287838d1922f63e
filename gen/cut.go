package gen

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// cutter cuts one template file into pieces. It works on byte ranges, because moving syntax nodes scatters their comments.
type cutter struct {
	source  string
	offsets *token.File
	pkg     *types.Package
	info    *types.Info

	pieces   []piece
	builtins []string
	locals   map[string]bool
	mentions map[string][]string // the package-level names in each package-level type or function

	done     token.Pos              // the text before it is in pieces
	owner    string                 // the type or function being cut; a method belongs to its type
	body     *ast.BlockStmt         // of the latest function
	members  map[ast.Node]bool      // names of fields and methods, and the comments that open with one
	brackets map[ast.Node]token.Pos // the [ after a name
}

func (c *cutter) cut(file *ast.File) {
	c.done, c.members, c.brackets = file.Name.End(), map[ast.Node]bool{}, map[ast.Node]token.Pos{}
	for _, decl := range file.Decls {
		c.owner = ""
		ast.Inspect(decl, c.visit)
	}
	c.pieces = append(c.pieces, piece{text: c.source[c.offsets.Offset(c.done):]})
}

// add ends a piece with the name that takes up the range.
func (c *cutter) add(from, end token.Pos, p piece) {
	p.text = c.source[c.offsets.Offset(c.done):c.offsets.Offset(from)]
	p.inBody = c.body != nil && c.body.Pos() < from && from < c.body.End()
	c.pieces, c.done = append(c.pieces, p), end
}

func (c *cutter) visit(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.GenDecl:
		if n.Tok == token.IMPORT {
			c.done = n.End()
			return false
		}
	case *ast.FuncDecl:
		c.enterFunc(n)
	case *ast.TypeSpec:
		if c.info.Defs[n.Name].Parent() == c.pkg.Scope() {
			c.owner = n.Name.Name
		}
		if n.TypeParams != nil {
			c.brackets[n.Name] = n.TypeParams.Opening
		}
	case *ast.IndexExpr:
		c.brackets[n.X] = n.Lbrack
	case *ast.IndexListExpr:
		c.brackets[n.X] = n.Lbrack
	case *ast.Comment:
		// A doc comment opens with the name that it describes.
		name, _, _ := strings.Cut(strings.TrimPrefix(n.Text, "// "), " ")
		if n.Pos() > c.done && !c.members[n] && c.pkg.Scope().Lookup(name) != nil {
			start := n.Pos() + token.Pos(len("// "))
			c.add(start, start+token.Pos(len(name)), piece{name: name, role: inComment})
		}
	case *ast.KeyValueExpr:
		c.members[n.Key] = true
	case *ast.SelectorExpr:
		c.members[n.Sel] = true
		id, _ := n.X.(*ast.Ident)
		if imported, ok := c.info.Uses[id].(*types.PkgName); ok {
			c.add(n.Pos(), n.End(), piece{name: n.Sel.Name, from: imported.Imported().Path(), role: used})
			return false
		}
	case *ast.Ident:
		c.visitName(n)
	}
	return true
}

func (c *cutter) enterFunc(f *ast.FuncDecl) {
	c.body, c.owner = f.Body, f.Name.Name
	if f.Type.TypeParams != nil {
		c.brackets[f.Name] = f.Type.TypeParams.Opening
	}
	if f.Recv != nil {
		c.owner, c.members[f.Name] = baseName(f.Recv.List[0].Type).Name, true
	}
	if f.Recv != nil && f.Doc != nil {
		c.members[f.Doc.List[0]] = true
	}
}

func (c *cutter) visitName(id *ast.Ident) {
	obj, role := c.info.Uses[id], used
	if obj == nil && c.info.Defs[id] != nil {
		obj, role = c.info.Defs[id], declared
	}
	if obj == nil && !c.members[id] { // the checker skips what hangs on an import
		_, obj = c.pkg.Scope().Innermost(id.Pos()).LookupParent(id.Name, id.Pos())
	}
	switch {
	case obj != nil && obj.Parent() == c.pkg.Scope():
		_, isVar := obj.(*types.Var)
		_, isConst := obj.(*types.Const)
		p, end := piece{name: id.Name, role: role, openList: c.brackets[id].IsValid() && !isVar && !isConst}, id.End()
		if p.openList {
			end = c.brackets[id] + 1
		}
		c.add(id.Pos(), end, p)
		if c.owner != "" {
			c.mentions[c.owner] = append(c.mentions[c.owner], id.Name)
		}
	case obj != nil && obj.Parent() == types.Universe:
		c.builtins = append(c.builtins, id.Name)
	case !c.members[id] && (obj == nil || obj.Parent() != nil): // a field has no scope
		c.locals[id.Name] = true
	}
}
