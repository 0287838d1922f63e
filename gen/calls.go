package gen

import (
	"strings"

	"github.com/dave/jennifer/jen"
)

// writeCalls writes the only code that touches the user's functions.
func (e *emitter) writeCalls() {
	e.writeHandle()
	if e.Order != "" {
		a, b := e.variable("a"), e.variable("b")
		e.method("Pool", "order").Params(jen.List(a, b).Add(e.task())).Int().Block(jen.Return(e.companionFunction(e.order).Call(a, b)))
	}
	if e.HasKey {
		task := e.variable("task")
		e.method("Pool", "key").Params(jen.Add(task, e.task())).Add(e.typeOf(e.key.result)).Block(jen.Return(e.companionFunction(e.key).Call(task)))
	}
	if e.HasState {
		e.writeStateCalls()
	}
}

// variable returns a name that hides none of the user's functions that the pool calls.
func (e *emitter) variable(wanted string) *jen.Statement {
	return jen.Id(local(wanted, e.handler.name, e.handler.state.open.name, e.order.name, e.key.name))
}

// method starts a method of one of the templates' types.
func (e *emitter) method(owner, name string) *jen.Statement {
	return e.out.Line().Func().Params(e.variable("p").Op("*").Add(e.id(owner))).Id(name)
}

func (e *emitter) companionFunction(c companion) *jen.Statement {
	if c.isMethod {
		return e.variable("p").Dot("receiver").Dot(c.name)
	}
	return jen.Id(c.name)
}

// rootFunction returns the function from which the pool has its receiver, if it has one.
func (e *emitter) rootFunction(name string) *jen.Statement {
	if e.handler.receiver != nil {
		return e.variable("p").Dot("receiver").Dot(name)
	}
	return jen.Id(name)
}

// call returns a call of the function, with the context first if it takes one.
// A generic one is instantiated in full, since a call could not infer a result's type.
func (e *emitter) call(function *jen.Statement, c callee, args ...jen.Code) jen.Code {
	if c.ownParams > 0 {
		function.Index(jen.Id(strings.Join(e.typeParamNames[c.firstParam:][:c.ownParams], ", ")))
	}
	if c.context {
		args = append([]jen.Code{e.variable("ctx")}, args...)
	}
	return function.Call(args...)
}

func (e *emitter) writeHandle() {
	h := e.handler
	input, inputType, outputType, none := e.variable("task"), e.task(), e.result(), jen.Struct().Values()
	if e.HasBatch {
		input, inputType, outputType, none = e.variable("tasks"), jen.Index().Add(inputType), jen.Index().Add(outputType), jen.Nil()
	}
	function := e.rootFunction(h.name)
	if e.HasState {
		function = e.variable("p").Dot("state").Dot(h.name)
	}
	call := e.call(function, h.callee, input)
	var body []jen.Code
	switch {
	case h.result != nil && h.fails:
		body = append(body, jen.Return(call))
	case h.result != nil:
		body = append(body, jen.Return(call, jen.Nil()))
	case h.fails:
		body = append(body, jen.Return(none, call))
	default:
		body = append(body, call, jen.Return(none, jen.Nil()))
	}
	e.method("runner", "handle").Params(e.variable("ctx").Add(e.context()), jen.Add(input, inputType)).Params(outputType, jen.Error()).Block(body...)
}

func (e *emitter) writeStateCalls() {
	s, ctx := e.handler.state, e.variable("ctx").Add(e.context())
	made := []jen.Code{e.call(e.rootFunction(s.open.name), s.open)}
	if !s.open.fails {
		made = append(made, jen.Nil())
	}
	e.method("Pool", "makeState").Params(ctx).Params(e.typeOf(s.typ), jen.Error()).Block(jen.Return(made...))

	closer, call := jen.Func().Params(ctx).Error(), e.call(e.variable("p").Dot("state").Dot("Close"), s.close)
	switch {
	case s.close.name == "":
		closer = jen.Nil()
	case s.close.fails:
		closer.Block(jen.Return(call))
	default:
		closer.Block(call, jen.Return(jen.Nil()))
	}
	e.method("runner", "closer").Params().Func().Params(e.context()).Error().Block(jen.Return(closer))
}

// writeNilChecks writes the methods by which the templates refuse a nil task.
func (e *emitter) writeNilChecks() {
	refuses, isNil := jen.False(), []jen.Code{jen.Return(jen.False())}
	switch e.handler.taskNil {
	case nilable:
		refuses, isNil = jen.True(), []jen.Code{jen.Return(jen.Id("task").Op("==").Nil())}
	case nilableAtRunTime:
		pointer := e.qual("unsafe", "Pointer")
		firstWord := jen.Op("*").Parens(jen.Op("*").Add(pointer)).Parens(jen.Add(pointer).Call(jen.Op("&").Id("copied")))
		refuses = jen.Id("p").Dot("nilable")
		isNil = []jen.Code{
			jen.If(jen.Op("!").Add(refuses)).Block(jen.Return(jen.False())),
			jen.Comment("A channel, a function, an interface or a pointer is nil when its first word is."),
			jen.Id("copied").Op(":=").Id("task").Comment("so that other types can stay in registers"),
			jen.Return(firstWord.Op("==").Nil()),
		}
	}
	receiver := jen.Id("p").Op("*").Add(e.id("Pool"))
	e.out.Line().Func().Params(receiver).Id("refusesNil").Params().Bool().Block(jen.Return(refuses))
	e.out.Line().Func().Params(receiver).Id("isNil").Params(jen.Id("task").Add(e.task())).Bool().Block(isNil...)
}

// ifNilable returns a statement that runs body if the reflect.Kind is one whose nil a pool refuses.
func (e *emitter) ifNilable(kind, body jen.Code) jen.Code {
	var kinds []jen.Code
	for _, name := range []string{"Chan", "Func", "Interface", "Pointer"} {
		kinds = append(kinds, e.qual("reflect", name))
	}
	return jen.Switch(kind).Block(jen.Case(kinds...).Block(body))
}
