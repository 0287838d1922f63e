package gen

import (
	"slices"
	"unicode"

	"github.com/dave/jennifer/jen"
)

// writePool writes what templates/placeholders.go stands for, around the templates.
func (e *emitter) writePool() {
	for _, importPath := range []string{"context", executorPath, corePath} {
		e.qual(importPath, "") // first, so that they keep their names
	}
	e.writeType()
	e.writeConfig()
	e.writeConstructor()
	e.writeTemplates()
	e.writeConversions()
	e.writeCalls()
}

func (e *emitter) task() *jen.Statement    { return e.typeOf(e.handler.task) }
func (e *emitter) result() *jen.Statement  { return e.typeOf(e.handler.result) }
func (e *emitter) context() *jen.Statement { return e.qual("context", "Context") }

// local returns a name for a variable that hides nothing that its function uses.
func local(name string, uses ...string) string {
	for slices.Contains(uses, name) {
		name += "_"
	}
	return name
}

func (e *emitter) writeType() {
	e.comment(e.describe())
	e.out.Type().Id(e.Name).StructFunc(func(g *jen.Group) {
		if e.handler.receiver != nil {
			g.Id("receiver").Add(e.typeOf(e.handler.receiver))
		}
		g.Id("queue").Add(e.id("queue"))
		g.Id("x").Add(e.qual(corePath, "Executor")).Types(e.task(), e.result())
	})
}

func (e *emitter) writeConstructor() {
	name := func(wanted string) *jen.Statement { return jen.Id(local(wanted, e.Name)) }
	var params, body []jen.Code
	if receiver := e.handler.receiver; receiver != nil {
		params = append(params, name("receiver").Add(e.typeOf(receiver)))
		if refusesNil(receiver) {
			body = append(body, jen.If(name("receiver").Op("==").Nil()).Block(
				jen.Return(jen.Nil(), e.qual("errors", "New").Call(jen.Lit("executor: nil receiver for "+e.Handler)))))
		}
	}
	var defaults []jen.Code
	for _, f := range e.fields() {
		if f.parameter != "" {
			params = append(params, name(f.parameter).Int())
			defaults = append(defaults, jen.Id(f.name).Op(":").Add(name(f.parameter)))
		} else if f.value != nil {
			defaults = append(defaults, jen.Id(f.name).Op(":").Add(f.value))
		}
	}
	params = append(params, name("options").Op("...").Func().Params(jen.Op("*").Add(e.id("Config"))))
	body = append(body,
		name("config").Op(":=").Add(e.id("Config")).Add(lines(defaults)),
		jen.For(jen.List(jen.Id("_"), name("option")).Op(":=").Range().Add(name("options"))).Block(
			jen.If(name("option").Op("!=").Nil()).Block(name("option").Call(jen.Op("&").Add(name("config"))))),
		name("p").Op(":=").New(e.id("Pool")))
	if e.handler.receiver != nil {
		body = append(body, name("p").Dot("receiver").Op("=").Add(name("receiver")))
	}
	body = append(body,
		jen.If(name("err").Op(":=").Add(name("p")).Dot("start").Call(name("config").Dot("toCore").Call()), name("err").Op("!=").Nil()).
			Block(jen.Return(jen.Nil(), name("err"))),
		jen.Return(name("p"), jen.Nil()))

	e.comment(e.names["New"] + " returns a running pool, which starts workers as tasks come. Each option edits a config " +
		"that arrives filled from the spec. Shut the pool down to release its workers.")
	e.out.Func().Add(e.id("New")).Params(params...).Params(jen.Op("*").Add(e.id("Pool")), jen.Error()).Block(body...)
}

// lines is a composite literal's body with an element on each line.
func lines(elements []jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, elements...)
}

// writeCalls writes the only code that touches the user's functions.
func (e *emitter) writeCalls() {
	h := e.handler
	name := func(wanted string) *jen.Statement { return jen.Id(local(wanted, h.name, e.Order)) }

	call := jen.Id(h.name)
	if h.receiver != nil {
		call = name("p").Dot("receiver").Dot(h.name)
	}
	if h.context {
		call.Call(name("ctx"), name("task"))
	} else {
		call.Call(name("task"))
	}
	var body []jen.Code
	switch none := jen.Struct().Values(); {
	case h.result != nil && h.fails:
		body = append(body, jen.Return(call))
	case h.result != nil:
		body = append(body, jen.Return(call, jen.Nil()))
	case h.fails:
		body = append(body, jen.Return(none, call))
	default:
		body = append(body, call, jen.Return(none, jen.Nil()))
	}
	e.out.Line().Func().Params(name("p").Op("*").Add(e.id("Pool"))).Id("handle").
		Params(name("ctx").Add(e.context()), name("task").Add(e.task())).Params(e.result(), jen.Error()).Block(body...)

	isNil := jen.False()
	if refusesNil(h.task) {
		isNil = jen.Id("task").Op("==").Nil()
	}
	e.out.Line().Func().Add(e.id("isNil")).Params(jen.Id("task").Add(e.task())).Bool().Block(jen.Return(isNil))

	if e.Order != "" {
		e.out.Line().Func().Add(e.id("order")).Params(jen.List(name("a"), name("b")).Add(e.task())).Int().
			Block(jen.Return(jen.Id(e.Order).Call(name("a"), name("b"))))
	}

	e.out.Line().Type().Defs(e.id("Task").Op("=").Add(e.task()), e.id("Result").Op("=").Add(e.result()))
	e.out.Line().Const().Defs(
		e.id("kind").Op("=").Add(e.qual(corePath, e.kindName())),
		e.id("refusesNil").Op("=").Lit(refusesNil(h.task)),
		jen.Id("_").Op("=").Add(e.qual(corePath, "RunGoGenerateToUpdateThisFileV1")))
}

func (p *pool) kindName() string {
	if p.Eager {
		return "Eager"
	}
	return withFirst(unicode.ToUpper, string(p.Kind))
}
