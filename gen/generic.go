package gen

import (
	"fmt"
	"go/types"
	"slices"
	"strconv"
	"unicode"

	"github.com/dave/jennifer/jen"
)

// typeParam is a type parameter of a handler, and so of its pool.
type typeParam struct {
	name       string
	constraint spelling
}

// checkConstraints refuses a method's constraint that the pool could not declare. Go accepts
// []T | []int on a generic type, but not the []int | []int that it becomes in one instance.
func (p *pool) checkConstraints(handlers []declaration) error {
	for _, d := range handlers {
		_, task, err := d.view.rootAndTask(p)
		if err != nil {
			return err
		}
		for _, param := range task.params {
			if hasOverlap(param.Constraint()) {
				return fmt.Errorf("leaves the pool to write the constraint %s, whose terms overlap; declare a generic interface for it, and use that",
					d.view.describe(param.Constraint()))
			}
		}
	}
	return nil
}

// hasOverlap does not look behind a name, since the pool writes only the name.
func hasOverlap(constraint types.Type) bool {
	switch constraint := constraint.(type) {
	case *types.Interface:
		return slices.ContainsFunc(slices.Collect(constraint.EmbeddedTypes()), hasOverlap)
	case *types.Union:
		terms := slices.Collect(constraint.Terms())
		for i, a := range terms {
			if hasOverlap(a.Type()) || slices.ContainsFunc(terms[:i], func(b *types.Term) bool { return overlap(a, b) }) {
				return true
			}
		}
	}
	return false
}

func overlap(a, b *types.Term) bool {
	if a.Tilde() || b.Tilde() {
		return types.Identical(a.Type().Underlying(), b.Type().Underlying())
	}
	return !types.IsInterface(a.Type()) && types.Identical(a.Type(), b.Type())
}

// nameTypeParams keeps the user's names where they hide nothing and nothing hides them.
// None starts in lower case, as the variables that the generator writes all do.
func (p *pool) nameTypeParams(n namespace) {
	for _, param := range p.handler.typeParams {
		stem := withFirst(unicode.ToUpper, param.name)
		if stem == "_" {
			stem = "T"
		}
		name := stem
		for i := 2; n[name] || templateFor(p).locals[name] || slices.Contains(p.typeParamNames, name); i++ {
			name = stem + strconv.Itoa(i)
		}
		p.typeParamNames = append(p.typeParamNames, name)
	}
}

// typeParamsOf returns the positions of the type parameters that a package-level name of the templates takes.
func (p *pool) typeParamsOf(templateName string) (positions []int) {
	needed := make([]bool, len(p.handler.typeParams))
	var need func(spelling)
	need = func(s spelling) {
		for _, w := range s {
			if w.typeParam != 0 && !needed[w.typeParam-1] {
				needed[w.typeParam-1] = true
				need(p.handler.typeParams[w.typeParam-1].constraint)
			}
		}
	}
	depends := templateFor(p).depends[templateName]
	if depends&onTask != 0 {
		need(p.handler.task)
	}
	if depends&onResult != 0 {
		need(p.handler.result)
	}
	if depends&onKey != 0 {
		need(p.key.result)
	}
	for i := range needed {
		if needed[i] || depends&onPool != 0 {
			positions = append(positions, i)
		}
	}
	return positions
}

// typeArgs returns what follows a name's opening bracket where it is used: nothing, if it is not generic.
func (e *emitter) typeArgs(templateName string) *jen.Statement {
	code := jen.Null()
	for _, i := range e.typeParamsOf(templateName) {
		code.Id(e.typeParamNames[i] + ",")
	}
	return code
}

// typeParamList is typeArgs for the name's declaration. Its last comma keeps [T *C,] from
// being read as an array's length; formatting drops the comma where it is not needed.
func (e *emitter) typeParamList(templateName string) *jen.Statement {
	code, positions := jen.Null(), e.typeParamsOf(templateName)
	for k, i := range positions {
		constraint := e.handler.typeParams[i].constraint
		code.Id(e.typeParamNames[i])
		if k+1 == len(positions) || !slices.Equal(constraint, e.handler.typeParams[positions[k+1]].constraint) {
			code.Add(e.typeOf(constraint))
		}
		code.Op(",")
	}
	return code
}

// id returns what a template's package-level name has become, with its type arguments.
func (e *emitter) id(templateName string) *jen.Statement {
	return e.withList(templateName, e.typeArgs(templateName))
}

// declare is id for the name's declaration.
func (e *emitter) declare(templateName string) *jen.Statement {
	return e.withList(templateName, e.typeParamList(templateName))
}

func (e *emitter) withList(templateName string, list *jen.Statement) *jen.Statement {
	if e.typeParamsOf(templateName) == nil {
		return jen.Id(e.names[templateName])
	}
	return jen.Id(e.names[templateName] + "[").Add(list).Op("]")
}
