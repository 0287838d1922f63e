package gen

import (
	"unicode"

	"github.com/dave/jennifer/jen"

	"github.com/poolgen/poolgen/gen/spec"
	"github.com/poolgen/poolgen/internal/kinds"
)

var harnessTask = spelling{{text: "*"}, {text: "Task", importPath: conformancePath, importName: "conformance"}}

// newTwin returns a pool of the same structure and handler shape, whose tasks the harness can drive.
// The twin of a generic pool is generic in its task type. No twin has flow control, since
// the harness expects each task to start as soon as a worker is free, and to run once.
func newTwin(p *pool, n namespace) *pool {
	name := withFirst(unicode.ToLower, p.Name) + "Twin"
	shape := kinds.Shape{Kind: p.Kind}
	values := shape.Defaults()
	for size := range p.Kind.Definition().Sizes {
		values[size] = kinds.Value{N: 1} // so that the constructor takes only options
	}
	twin := &pool{
		Pool: &spec.Pool{Shape: shape, Values: values},
		file: p.testFile(), constraint: p.constraint,
	}
	for twin.Name = name; n[twin.Name] || n[twin.configName()] || n[twin.constructorName()]; {
		twin.Name += "_"
	}
	n[twin.Name], n[twin.configName()], n[twin.constructorName()] = true, true, true

	twin.Handler = n.take(name + "Handler")
	twin.handler = handler{callee: callee{name: twin.Handler, context: p.handler.context, fails: p.handler.fails}, task: harnessTask, taskNil: nilable}
	if p.handler.typeParams != nil {
		twin.handler.typeParams, twin.handler.ownParams = []typeParam{{"T", harnessTask}}, 1
		twin.handler.task, twin.handler.taskNil = typeParamSpellings(1)[0], nilableAtRunTime
	}
	if p.handler.result != nil {
		twin.handler.result = words("int")
	}
	if p.Order != "" {
		twin.Order = n.take(name + "ByRank")
		twin.order.name = twin.Order
	}
	twin.assignNames(n)
	twin.names["test"] = n.take("Test" + withFirst(unicode.ToUpper, p.Name) + "Conformance")
	return twin
}

func (e *emitter) writeTest(original *pool) {
	h := e.handler
	constructor, task, typeParams := jen.Id(e.names["New"]), jen.Id("task"), jen.Null()
	if h.typeParams != nil {
		constructor.Types(e.typeOf(harnessTask))
		task = jen.Parens(e.typeOf(harnessTask)).Call(task)
		typeParams = jen.Types(e.typeParamList("Pool"))
	}
	e.out.Func().Add(e.id("test")).Params(jen.Id("t").Op("*").Add(e.qual("testing", "T"))).Block(
		e.qual(conformancePath, "Run").Call(jen.Id("t"), e.qual(conformancePath, "Typed").Call(
			e.qual(conformancePath, "Traits").Values(jen.Dict{
				jen.Id("Name"):    jen.Lit(original.Name),
				jen.Id("Kind"):    e.qual(conformancePath, e.Kind.Definition().GoName),
				jen.Id("Ordered"): jen.Lit(e.Order != ""),
				jen.Id("Context"): jen.Lit(h.context),
				jen.Id("Error"):   jen.Lit(h.fails),
			}), constructor)))

	params, ctx := []jen.Code{jen.Id("task").Add(e.task())}, e.qual("context", "Background").Call()
	if h.context {
		params, ctx = append([]jen.Code{jen.Id("ctx").Add(e.context())}, params...), jen.Id("ctx")
	}
	run, mustRun := jen.Add(task).Dot("Run").Call(ctx), jen.Add(task).Dot("MustRun").Call(ctx)
	handler := e.out.Line().Func().Id(h.name).Add(typeParams).Params(params...)
	switch {
	case h.result != nil && h.fails:
		handler.Params(jen.Int(), jen.Error()).Block(jen.Return(run))
	case h.result != nil:
		handler.Int().Block(jen.Return(mustRun))
	case h.fails:
		handler.Error().Block(jen.Id("_, err").Op(":=").Add(run), jen.Return(jen.Err()))
	default:
		handler.Block(mustRun)
	}
	if e.Order != "" {
		e.out.Line().Func().Id(e.Order).Params(jen.Id("a, b").Add(e.typeOf(harnessTask))).Int().
			Block(jen.Return(jen.Id("a").Dot("Compare").Call(jen.Id("b"))))
	}
	e.writePool()
}
