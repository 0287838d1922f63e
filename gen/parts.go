package gen

import (
	"unicode"

	"github.com/dave/jennifer/jen"

	"github.com/poolgen/poolgen/internal/kinds"
)

// writeParts writes the method that tells the core what the spec has selected.
func (e *emitter) writeParts() {
	shape := []jen.Code{jen.Id("Kind").Op(":").Add(e.qual(corePath, e.Kind.Definition().GoName))}
	for _, feature := range e.Used() {
		shape = append(shape, jen.Id("Has"+withFirst(unicode.ToUpper, string(feature))).Op(":").True())
	}
	var parts []jen.Code
	add := func(name string, value jen.Code) { parts = append(parts, jen.Id(name).Op(":").Add(value)) }
	add("Shape", e.qual(corePath, "Shape").Values(shape...))
	add("Queue", jen.Op("&").Id("p").Dot("queue"))
	layers := e.layers()
	if layers != nil {
		add("Layers", jen.Index().Add(e.qual(queuePath, "Layer")).Types(e.typeInBody("Task")).Values(layers...))
	}
	if e.HasState {
		add("OpenState", jen.Id("p").Dot("openState"))
	} else {
		add("RunWorker", jen.Id("p").Dot("runWorker"))
	}
	if !e.HasState && !e.HasBatch {
		add("Handle", jen.Id("p").Dot("handle"))
	}
	e.out.Line().Func().Params(jen.Id("p").Op("*").Add(e.id("Pool"))).Id("parts").Params().
		Add(e.qual(corePath, "Parts")).Types(e.task(), e.result()).
		Block(jen.Return(e.qual(corePath, "Parts").Types(e.typeInBody("Task"), e.typeInBody("Result")).Add(lines(parts))))
}

// layers returns what the core wraps around the queue, the innermost first. Each is in the package of its feature's name.
func (e *emitter) layers() (layers []jen.Code) {
	for _, feature := range []kinds.Feature{kinds.Batch, kinds.Retry, kinds.Rate} {
		inQueue := feature == kinds.Retry && e.HasKey // the keyed queue keeps its own retries
		if e.Uses(feature) && !inQueue {
			layers = append(layers, jen.New(e.qual(queuePath+"/"+string(feature), "Queue").Types(e.typeInBody("Task"))))
		}
	}
	return layers
}
