package gen

import (
	"bytes"
	"errors"
	"fmt"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/dave/jennifer/jen"
	"golang.org/x/tools/imports"
)

const (
	modulePath      = "github.com/poolgen/poolgen"
	executorPath    = modulePath + "/executor"
	corePath        = modulePath + "/executor/core"
	queuePath       = modulePath + "/executor/queue"
	conformancePath = modulePath + "/conformance"
)

// namespace is the package-level names in use, once the pools are there.
type namespace map[string]bool

// free returns name, or the nearest variant that is not in use.
func (n namespace) free(name string) string {
	variant := name
	for i := 2; n[variant] || types.Universe.Lookup(variant) != nil; i++ {
		variant = name + strconv.Itoa(i)
	}
	return variant
}

func (n namespace) take(name string) string {
	name = n.free(name)
	n[name] = true
	return name
}

// assignNames gives every pool its private names. It returns the namespace that imports must avoid.
func assignNames(pkg *userPackage, pools []*pool) namespace {
	n := namespace{}
	for name := range pkg.declared {
		n[name] = true
	}
	for _, p := range pools {
		n[p.Name], n[p.configName()], n[p.constructorName()] = true, true, true
	}
	var onlyImported []string
	for name := range pkg.imported {
		if !n[name] {
			n[name], onlyImported = true, append(onlyImported, name)
		}
	}
	for _, p := range pools {
		p.assignNames(n)
		if p.Conformance {
			p.twin = newTwin(p, n)
		}
	}
	for _, name := range onlyImported { // another file may import under the same name
		delete(n, name)
	}
	for _, p := range pools {
		p.nameTypeParams(n)
		if p.twin != nil {
			p.twin.nameTypeParams(n)
		}
	}
	return n
}

func (p *pool) assignNames(n namespace) {
	p.names = map[string]string{"Pool": p.Name, "Config": p.configName(), "New": p.constructorName()}
	if !p.HasState {
		p.names["runner"] = p.Name
	}
	for _, name := range templateFor(p).declared {
		if p.names[name] == "" {
			p.names[name] = n.take(withFirst(unicode.ToLower, p.Name) + withFirst(unicode.ToUpper, name))
		}
	}
}

func render(pkg *userPackage, pools []*pool) (map[string][]byte, error) {
	names := assignNames(pkg, pools)
	var (
		wg    sync.WaitGroup
		mu    sync.Mutex
		files = map[string][]byte{}
		errs  error
	)
	write := func(p *pool, body func(*emitter)) {
		wg.Go(func() {
			content, err := newEmitter(pkg, p, names).emit(body)
			mu.Lock()
			defer mu.Unlock()
			files[p.file], errs = content, errors.Join(errs, err)
		})
	}
	for _, p := range pools {
		write(p, (*emitter).writePool)
		if p.twin != nil {
			write(p.twin, func(e *emitter) { e.writeTest(p) })
		}
	}
	wg.Wait()
	return files, errs
}

// emitter writes one file.
type emitter struct {
	*pool
	pkg      *userPackage
	taken    namespace
	out      *jen.File
	imports  map[string]bool // paths
	usedHere namespace       // the names that they are imported under
}

func newEmitter(pkg *userPackage, p *pool, taken namespace) *emitter {
	return &emitter{pool: p, pkg: pkg, taken: taken, out: jen.NewFile(pkg.name), imports: map[string]bool{}, usedHere: namespace{}}
}

func (e *emitter) emit(body func(*emitter)) ([]byte, error) {
	body(e)
	content := bytes.NewBufferString(marker + "\n\n")
	if e.constraint != nil {
		content.WriteString("//go:build " + e.constraint.String() + "\n\n")
	}
	e.out.NoFormat = true
	err := e.out.Render(content)
	if err != nil {
		return nil, fmt.Errorf("generating %s: %w", e.file, err)
	}
	return imports.Process(e.file, content.Bytes(), &imports.Options{FormatOnly: true, Comments: true, TabIndent: true, TabWidth: 8})
}

// use imports a package under its own name if that is free.
func (e *emitter) use(importPath, name string) {
	if e.imports[importPath] {
		return
	}
	alias := name
	for i := 2; e.taken.free(alias) != alias || e.usedHere[alias] || slices.Contains(e.typeParamNames, alias); i++ {
		alias = name + strconv.Itoa(i)
	}
	e.imports[importPath], e.usedHere[alias] = true, true
	if alias == name {
		e.out.ImportName(importPath, name)
	} else {
		e.out.ImportAlias(importPath, alias)
	}
}

func (e *emitter) qual(importPath, name string) *jen.Statement {
	e.use(importPath, path.Base(importPath))
	return jen.Qual(importPath, name)
}

// typeOf writes a type as the user did. Nil stands for the missing result.
func (e *emitter) typeOf(s spelling) *jen.Statement {
	if s == nil {
		return jen.Struct()
	}
	code := jen.Null()
	for _, w := range s {
		switch {
		case w.typeParam != 0:
			code.Id(e.typeParamNames[w.typeParam-1])
		case w.importPath != "":
			e.use(w.importPath, w.importName)
			code.Qual(w.importPath, w.text)
		default:
			code.Id(w.text)
		}
	}
	return code
}

// userType returns the type that the placeholder Task, Result, Key or State stands for.
func (p *pool) userType(placeholder string) spelling {
	switch placeholder {
	case "Task":
		return p.handler.task
	case "Key":
		return p.key.result
	case "State":
		return p.handler.state.typ
	default:
		return p.handler.result
	}
}

// needsAlias reports whether a local variable could hide a name in the type of Task or Result.
// None hides a type parameter, which is as well, since an alias cannot stand for its own parameter.
func (p *pool) needsAlias(placeholder string) bool {
	s := p.userType(placeholder)
	return s == nil || slices.ContainsFunc(s, func(w word) bool { return w.typeParam == 0 && w.text != "(" && w.text != ")" })
}

// typeInBody returns the type of Task or Result in a form that is safe in a function's body.
func (e *emitter) typeInBody(placeholder string) *jen.Statement {
	if e.needsAlias(placeholder) {
		return e.id(placeholder)
	}
	return e.typeOf(e.userType(placeholder))
}

// writeTemplates copies the hot path.
func (e *emitter) writeTemplates() {
	code := jen.Null()
	var text strings.Builder
	for _, piece := range templateFor(e.pool).pieces {
		text.WriteString(piece.text)
		if piece.role == inComment { // jennifer would put spaces around it
			text.WriteString(e.names[piece.name])
			continue
		}
		code.Id(text.String()).Add(e.specialize(piece))
		text.Reset()
	}
	e.out.Add(code.Id(text.String()))
}

// specialize returns what the name in a piece becomes. Signatures show the user's own types.
func (e *emitter) specialize(p piece) *jen.Statement {
	isUserType := p.name == "Task" || p.name == "Result" || p.name == "Key" || p.name == "State" // the last two have no alias, so no body may name them
	switch {
	case p.from != "":
		return e.qual(p.from, p.name)
	case isUserType && p.inBody:
		return e.typeInBody(p.name)
	case isUserType:
		return e.typeOf(e.userType(p.name))
	case p.openList && p.role == declared:
		return jen.Id(e.names[p.name] + "[").Add(e.typeParamList(p.name))
	case p.openList:
		return jen.Id(e.names[p.name] + "[").Add(e.typeArgs(p.name))
	case p.role == declared:
		return e.declare(p.name)
	default:
		return e.id(p.name)
	}
}
