package gen

import (
	"go/types"
	"unicode"

	"github.com/dave/jennifer/jen"

	"github.com/poolgen/poolgen/gen/spec"
)

// newTwin returns a pool of the same structure and handler shape, whose tasks the harness can drive.
func newTwin(p *pool, n namespace) *pool {
	name := withFirst(unicode.ToLower, p.Name) + "Twin"
	one := spec.Size{Set: true, N: 1}
	twin := &pool{
		Pool: &spec.Pool{Kind: p.Kind, Eager: p.Eager, Workers: one, Core: one, Max: one, Queue: one, KeepAlive: spec.DefaultKeepAlive},
		file: p.testFile(), constraint: p.constraint,
	}
	for twin.Name = name; n[twin.Name] || n[twin.configName()] || n[twin.constructorName()]; {
		twin.Name += "_"
	}
	n[twin.Name], n[twin.configName()], n[twin.constructorName()] = true, true, true

	task := types.NewTypeName(0, types.NewPackage(conformancePath, "conformance"), "Task", nil)
	twin.Handler = n.take(name + "Handler")
	twin.handler = handler{
		name: twin.Handler, context: p.handler.context, fails: p.handler.fails,
		task: types.NewPointer(types.NewNamed(task, types.NewStruct(nil, nil), nil)),
	}
	if p.handler.result != nil {
		twin.handler.result = types.Typ[types.Int]
	}
	if p.Order != "" {
		twin.Order = n.take(name + "ByRank")
	}
	twin.assignNames(n)
	twin.names["test"] = n.take("Test" + withFirst(unicode.ToUpper, p.Name) + "Conformance")
	return twin
}

func (e *emitter) writeTest(original *pool) {
	h := e.handler
	e.out.Func().Add(e.id("test")).Params(jen.Id("t").Op("*").Add(e.qual("testing", "T"))).Block(
		e.qual(conformancePath, "Run").Call(jen.Id("t"), e.qual(conformancePath, "Typed").Call(
			e.qual(conformancePath, "Traits").Values(jen.Dict{
				jen.Id("Name"):    jen.Lit(original.Name),
				jen.Id("Kind"):    e.qual(conformancePath, e.kindName()),
				jen.Id("Ordered"): jen.Lit(e.Order != ""),
				jen.Id("Context"): jen.Lit(h.context),
				jen.Id("Error"):   jen.Lit(h.fails),
			}), e.id("New"))))

	params, ctx := []jen.Code{jen.Id("task").Add(e.task())}, e.qual("context", "Background").Call()
	if h.context {
		params, ctx = append([]jen.Code{jen.Id("ctx").Add(e.context())}, params...), jen.Id("ctx")
	}
	run, mustRun := jen.Id("task").Dot("Run").Call(ctx), jen.Id("task").Dot("MustRun").Call(ctx)
	handler := e.out.Line().Func().Id(h.name).Params(params...)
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
		e.out.Line().Func().Id(e.Order).Params(jen.Id("a, b").Add(e.task())).Int().
			Block(jen.Return(jen.Id("a").Dot("Compare").Call(jen.Id("b"))))
	}
	e.writePool()
}
