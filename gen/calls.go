package gen

import "github.com/dave/jennifer/jen"

// writeCalls writes the only code that touches the user's functions.
func (e *emitter) writeCalls() {
	h := e.handler
	name := func(wanted string) *jen.Statement { return jen.Id(local(wanted, h.name, e.order.name)) }
	method := func(methodName string) *jen.Statement {
		return e.out.Line().Func().Params(name("p").Op("*").Add(e.id("Pool"))).Id(methodName)
	}

	call := e.handlerFunction()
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
	method("handle").Params(name("ctx").Add(e.context()), name("task").Add(e.task())).Params(e.result(), jen.Error()).Block(body...)

	if e.Order != "" {
		compare := jen.Id(e.order.name)
		if e.order.isMethod {
			compare = name("p").Dot("receiver").Dot(e.order.name)
		}
		method("order").Params(jen.List(name("a"), name("b")).Add(e.task())).Int().Block(jen.Return(compare.Call(name("a"), name("b"))))
	}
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
