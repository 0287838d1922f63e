package gen

import (
	"go/ast"
	"go/build/constraint"
	"go/types"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/stoewer/go-strcase"

	"github.com/poolgen/poolgen/gen/spec"
)

const (
	fileSuffix     = "_gen.go"
	testFileSuffix = "_gen_test.go"
)

// pool is a spec joined to the code that it names.
type pool struct {
	*spec.Pool
	handler        handler
	order, key     companion
	file           string
	constraint     constraint.Expr
	twin           *pool             // for the conformance test, if the spec asks for one
	names          map[string]string // what each of the templates' package-level names becomes
	typeParamNames []string          // and each of the handler's type parameters
}

func (p *pool) configName() string { return p.Name + "Config" }

func (p *pool) constructorName() string {
	if p.Constructor != "" {
		return p.Constructor
	}
	if ast.IsExported(p.Name) {
		return "New" + p.Name
	}
	return "new" + withFirst(unicode.ToUpper, p.Name)
}

func withFirst(change func(rune) rune, name string) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(change(first)) + name[size:]
}

func resolve(pkg *userPackage, specs []*spec.Pool) (pools []*pool, faults spec.Faults) {
	owners := map[string]string{} // of file names and public Go names
	for _, s := range specs {
		p := &pool{Pool: s, file: strings.ToLower(strcase.SnakeCase(s.Name)) + fileSuffix}
		faults = append(faults, pkg.findFunctions(p)...)
		clash := pkg.claimNames(p, owners)
		if clash != "" {
			faults = append(faults, s.Fault("name", "name %s: %s", s.Name, clash))
		}
		for _, builtin := range templateFor(p).builtins {
			if at, shadowed := pkg.declared[builtin]; shadowed {
				faults = append(faults, spec.Fault{At: at, Cause: "this hides Go's own " + builtin + ", which generated pools need; rename it"})
			}
		}
		pools = append(pools, p)
	}
	return pools, faults
}

// findFunctions sets the functions that the pool calls, and the constraint under which they all exist.
func (pkg *userPackage) findFunctions(p *pool) (faults spec.Faults) {
	refuse := func(key, name string, err error) spec.Faults {
		return append(faults, p.Fault(key, "%s %s %v", key, name, err))
	}
	handlers, err := pkg.declarations(p.Handler)
	if err == nil {
		p.handler, err = commonHandler(handlers, func(d declaration) (handler, error) { return d.handler(p.HasBatch) })
	}
	if err != nil {
		return refuse("handler", p.Handler, err)
	}
	p.constraint = anyOf(handlers)
	if p.State != "" {
		handlers, err = pkg.findState(p, handlers)
		if err != nil {
			return refuse("state", p.State, err)
		}
	}
	err = p.checkConstraints(handlers)
	if err != nil {
		return refuse("handler", p.Handler, err)
	}
	faults = p.keysWithNoEffect()
	find := func(key, name string, check companionCheck) companion {
		if name == "" {
			return companion{}
		}
		c, err := pkg.companion(p, key, name, handlers, check)
		if err != nil {
			faults = refuse(key, name, err)
		} else if c.pointer {
			p.handler.receiver.pointer = true
		}
		p.constraint = both(p.constraint, c.when)
		return c
	}
	p.order = find("order", p.Order, checkOrder)
	p.key = find("key", p.Key, checkKey)
	return faults
}

// keysWithNoEffect refuses the keys that the handler's signature would defeat, since their author counts on them.
func (p *pool) keysWithNoEffect() (faults spec.Faults) {
	if p.HasRetry && !p.handler.fails {
		faults = append(faults, p.Fault("retry", "retry would never happen: handler %s returns no error, and a panic is not retried", p.Handler))
	}
	if p.Values["Timeout"].N > 0 && !p.handler.context {
		faults = append(faults, p.Fault("timeout", "timeout would stop nothing: it ends a context, and handler %s takes none", p.Handler))
	}
	return faults
}

// findState joins the pool's handler to its state function, and returns where both are built.
func (pkg *userPackage) findState(p *pool, handlers []declaration) ([]declaration, error) {
	together, when, err := pkg.builtWith(p.State, handlers)
	if err != nil {
		return nil, err
	}
	p.constraint = both(p.constraint, when)
	p.handler, err = commonHandler(together, func(d declaration) (handler, error) { return d.statefulHandler(p.Handler, p.HasBatch) })
	return together, err
}

// claimNames takes the names that the spec dictates, or says what stands in the way.
func (pkg *userPackage) claimNames(p *pool, owners map[string]string) (clash string) {
	if p.Name[0] == '_' {
		return "the go command ignores a file whose name starts with _"
	}
	if isReserved(p.Name) {
		return "Go has its own meaning for that name"
	}
	if isReserved(p.Constructor) {
		return "Go has its own meaning for the name of its constructor, " + p.Constructor
	}
	if p.Constructor == p.Name || p.Constructor == p.configName() {
		return "its constructor cannot share the name of the type " + p.Constructor
	}
	files := []string{p.file}
	if p.Conformance {
		files = append(files, p.testFile())
	}
	for _, name := range append([]string{p.Name, p.configName(), p.constructorName()}, files...) {
		if owner, taken := owners[name]; taken {
			return "the earlier pool " + owner + " also needs the name " + name
		}
		if at, taken := pkg.declared[name]; taken {
			return name + " is already declared at " + at.String()
		}
		if at, taken := pkg.imported[name]; taken {
			return name + " is already the name of an import at " + at.String()
		}
		owners[name] = p.Name
	}
	for _, file := range files {
		if pkg.otherFiles[file] {
			return file + " exists and poolgen did not write it"
		}
	}
	return ""
}

func isReserved(name string) bool {
	return types.Universe.Lookup(name) != nil || name == "init" || name == "main" || name == "_"
}

func (p *pool) testFile() string { return strings.TrimSuffix(p.file, fileSuffix) + testFileSuffix }
