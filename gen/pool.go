package gen

import (
	"cmp"
	"slices"
	"unicode"

	"github.com/dave/jennifer/jen"
)

// writePool writes what the placeholders of package templates stand for, around the templates.
func (e *emitter) writePool() {
	for _, importPath := range []string{"context", executorPath, corePath} {
		e.qual(importPath, "") // first, so that they keep their names
	}
	e.writeType()
	e.writeConfig()
	e.writeConstructor()
	e.writeTemplates()
	e.writeParts()
	e.writeConversions()
	e.writeCalls()
	e.writeNilChecks()
	e.writeAliases()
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
	e.out.Type().Add(e.declare("Pool")).StructFunc(func(g *jen.Group) {
		if e.handler.receiver != nil {
			g.Id("receiver").Add(e.typeOf(e.handler.receiver.spelling()))
		}
		if e.handler.taskNil == nilableAtRunTime {
			g.Id("nilable").Bool().Comment("the task type has a nil to refuse")
		}
		g.Id("queue").Add(e.id("queue"))
		g.Id("x").Add(e.qual(corePath, "Executor")).Types(e.task(), e.result())
	})
}

func (e *emitter) writeConstructor() {
	name := func(wanted string) *jen.Statement { return jen.Id(local(wanted, e.Name)) }
	var params, body []jen.Code
	receiver := name(e.receiverParameter())
	if e.handler.receiver != nil {
		params = append(params, jen.Add(receiver, e.typeOf(e.handler.receiver.spelling())))
		body = append(body, e.refuseNilReceiver(receiver))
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
		body = append(body, name("p").Dot("receiver").Op("=").Add(receiver))
	}
	if e.handler.taskNil == nilableAtRunTime {
		kind := e.qual("reflect", "TypeFor").Types(e.typeInBody("Task")).Call().Dot("Kind").Call()
		body = append(body, e.ifNilable(kind, name("p").Dot("nilable").Op("=").True()))
	}
	body = append(body,
		name("err").Op(":=").Add(name("p")).Dot("start").Call(name("config").Dot("toCore").Call()),
		jen.If(name("err").Op("!=").Nil()).Block(jen.Return(jen.Nil(), name("err"))),
		jen.Return(name("p"), jen.Nil()))

	e.comment(e.names["New"] + " returns a running pool, which starts workers as tasks come. Each option edits a config " +
		"that arrives filled from the spec. Shut the pool down to release its workers.")
	e.out.Func().Add(e.declare("New")).Params(params...).Params(jen.Op("*").Add(e.id("Pool")), jen.Error()).Block(body...)
}

// receiverParameter returns the constructor's name for the receiver: the method's
// own if that is one letter, which can hide nothing that the constructor uses.
func (p *pool) receiverParameter() string {
	r := p.handler.receiver
	if r == nil || len(r.name) != 1 || !unicode.IsLower(rune(r.name[0])) || r.name == "p" {
		return "receiver"
	}
	return r.name
}

func (e *emitter) refuseNilReceiver(receiver jen.Code) jen.Code {
	refuseIf := func(isNil jen.Code) jen.Code {
		return jen.If(isNil).Block(jen.Return(jen.Nil(), e.qual("errors", "New").Call(jen.Lit("executor: nil receiver for "+cmp.Or(e.State, e.Handler)))))
	}
	switch e.handler.receiver.nilness() {
	case nilable:
		return refuseIf(jen.Add(receiver).Op("==").Nil())
	case nilableAtRunTime:
		value := e.qual("reflect", "ValueOf").Call(jen.Op("&").Add(receiver)).Dot("Elem").Call()
		return e.ifNilable(jen.Add(value).Dot("Kind").Call(), refuseIf(jen.Add(value).Dot("IsNil").Call()))
	default:
		return jen.Null()
	}
}

// lines is a composite literal's body with an element on each line.
func lines(elements []jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, elements...)
}

// writeAliases writes the placeholders that are only other names for something.
func (e *emitter) writeAliases() {
	for _, placeholder := range []string{"Task", "Result"} {
		if e.needsAlias(placeholder) {
			e.out.Line().Type().Add(e.declare(placeholder)).Op("=").Add(e.typeOf(e.userType(placeholder)))
		}
	}
	e.out.Line().Const().Id("_").Op("=").Add(e.qual(corePath, "RunGoGenerateToUpdateThisFileV2"))
}
