package gen

import (
	"bytes"
	"errors"
	"fmt"
	"go/types"
	"path"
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
	return n
}

func (p *pool) assignNames(n namespace) {
	p.names = map[string]string{"Pool": p.Name, "Config": p.configName(), "New": p.constructorName()}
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
	for i := 2; e.taken.free(alias) != alias || e.usedHere[alias]; i++ {
		alias = name + strconv.Itoa(i)
	}
	if e.imports[importPath], e.usedHere[alias] = true, true; alias == name {
		e.out.ImportName(importPath, name)
	} else {
		e.out.ImportAlias(importPath, alias)
	}
}

func (e *emitter) qual(importPath, name string) *jen.Statement {
	e.use(importPath, path.Base(importPath))
	return jen.Qual(importPath, name)
}

// id returns what a template's package-level name has become.
func (e *emitter) id(templateName string) *jen.Statement { return jen.Id(e.names[templateName]) }

// typeOf spells a type as the user did. Nil stands for the missing result.
func (e *emitter) typeOf(t types.Type) *jen.Statement {
	if t == nil {
		return jen.Struct()
	}
	const mark = "\x00" // a struct tag would have it quoted
	parts := strings.Split(types.TypeString(t, func(from *types.Package) string {
		if from == e.pkg.types {
			return ""
		}
		e.use(from.Path(), from.Name())
		return mark + from.Path() + mark
	}), mark)
	code := jen.Id(parts[0])
	for i := 1; i < len(parts); i += 2 {
		code.Qual(parts[i], strings.TrimPrefix(parts[i+1], ".")) // the name, and the text up to the next package
	}
	return code
}

// writeTemplates copies the hot path. Signatures show the user's own types;
// bodies use aliases, which no local variable can hide.
func (e *emitter) writeTemplates() {
	code := jen.Null()
	var text strings.Builder
	for _, piece := range templateFor(e.pool).pieces {
		text.WriteString(piece.text)
		var name *jen.Statement
		switch {
		case piece.from != "":
			name = e.qual(piece.from, piece.name)
		case piece.name == "Task" && !piece.inBody:
			name = e.typeOf(e.handler.task)
		case piece.name == "Result" && !piece.inBody:
			name = e.typeOf(e.handler.result)
		default:
			text.WriteString(e.names[piece.name])
			continue
		}
		code.Id(text.String()).Add(name)
		text.Reset()
	}
	e.out.Add(code.Id(text.String()))
}
