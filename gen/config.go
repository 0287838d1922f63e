package gen

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dave/jennifer/jen"
	"github.com/stoewer/go-strcase"

	"github.com/poolgen/poolgen/internal/kinds"
)

// field is one field of a generated config struct.
type field struct {
	name, doc string
	typ       jen.Code
	value     jen.Code // its default, unless that is the zero value
	parameter string   // the constructor's, if the spec leaves it out
}

// fields returns the fields that the pool has, less those that are inside another.
func (e *emitter) fields() (fields []field) {
	for _, f := range e.Filter(kinds.Fields) {
		if strings.Contains(f.Name, ".") {
			continue
		}
		out := field{name: f.Name, doc: f.Doc, typ: e.fieldType(f)}
		value, known := e.Values[f.Name]
		switch {
		case f.Type == kinds.PoolName:
			out.value = jen.Lit(e.Name)
		case f.Type == kinds.RetryRule:
			out.value = e.structValue(f)
		case known:
			out.value = e.fieldValue(f.Type, value)
		case f.IsSize():
			out.parameter = f.Key
		}
		fields = append(fields, out)
	}
	return fields
}

// structValue returns the literal of a field whose own fields are in the table.
func (e *emitter) structValue(outer *kinds.Field) jen.Code {
	return jen.Add(e.fieldType(outer)).ValuesFunc(func(g *jen.Group) {
		for _, f := range e.Keyed() {
			name, isInside := strings.CutPrefix(f.Name, outer.Name+".")
			if isInside && e.Values[f.Name] != (kinds.Value{}) {
				g.Id(name).Op(":").Add(e.fieldValue(f.Type, e.Values[f.Name]))
			}
		}
	})
}

func (e *emitter) fieldType(f *kinds.Field) jen.Code {
	switch f.Type {
	case kinds.WorkerCount, kinds.Capacity, kinds.Count:
		return jen.Int()
	case kinds.Frequency:
		return jen.Float64()
	case kinds.RetryRule:
		return e.qual(executorPath, "Retry")
	case kinds.Duration:
		return e.qual("time", "Duration")
	case kinds.Bool:
		return jen.Bool()
	case kinds.PolicyName:
		return e.qual(executorPath, "Policy")
	case kinds.PoolName:
		return jen.String()
	case kinds.Hook:
		return e.hookType(f.Signature)
	default:
		panic("gen: the field " + f.Name + " has no Go type")
	}
}

// signatureWord splits a hook's signature into names and the text between them.
var signatureWord = regexp.MustCompile(`[\w.]+|[^\w.]+`)

// hookType returns a signature of the table with this file's names for its types.
func (e *emitter) hookType(signature string) jen.Code {
	code := jen.Null()
	for _, word := range signatureWord.FindAllString(signature, -1) {
		switch word {
		case "T":
			code.Add(e.task())
		case "context.Context":
			code.Add(e.context())
		default:
			code.Id(word)
		}
	}
	return code
}

// fieldValue returns the Go expression for a value, or nil for false, no time and no rate, which need none.
func (e *emitter) fieldValue(t kinds.Type, v kinds.Value) jen.Code {
	switch {
	case v.CPUs:
		return e.qual("runtime", "GOMAXPROCS").Call(jen.Lit(0))
	case t == kinds.Capacity && v.N == kinds.Unbounded:
		return e.qual(executorPath, "Unbounded")
	case v == kinds.Value{} && (t == kinds.Bool || t == kinds.Duration || t == kinds.Frequency):
		return nil
	case t == kinds.Frequency:
		return jen.Id(strconv.FormatFloat(v.PerSecond, 'f', -1, 64))
	case t == kinds.Duration:
		return e.duration(time.Duration(v.N))
	case t == kinds.PolicyName:
		return e.qual(executorPath, strcase.UpperCamelCase(t.Format(v)))
	default:
		return jen.Id(t.Format(v))
	}
}

func (e *emitter) duration(d time.Duration) jen.Code {
	for _, unit := range []struct {
		name string
		size time.Duration
	}{{"Hour", time.Hour}, {"Minute", time.Minute}, {"Second", time.Second}, {"Millisecond", time.Millisecond}, {"Nanosecond", 1}} {
		if d != 0 && d%unit.size == 0 {
			return jen.Id(strconv.FormatInt(int64(d/unit.size), 10)).Op("*").Add(e.qual("time", unit.name))
		}
	}
	return jen.Lit(0)
}

func (e *emitter) writeConfig() {
	e.comment(e.configName() + " configures [" + e.Name + "]. Hooks run with no lock held, and may call the pool.")
	e.out.Type().Add(e.declare("Config")).StructFunc(func(g *jen.Group) {
		for _, f := range e.fields() {
			for _, line := range wrap(f.name + " " + f.doc) {
				g.Comment(line)
			}
			g.Id(f.name).Add(f.typ)
		}
	})
}

func (e *emitter) writeConversions() {
	copies := func(to, from string) func(*jen.Group) {
		return func(g *jen.Group) {
			for _, f := range e.fields() {
				g.Id(to).Dot(f.name).Op("=").Id(from).Dot(f.name)
			}
			g.Return(jen.Id(to))
		}
	}
	all := func() *jen.Statement { return jen.Id("all").Add(e.qual(corePath, "Config")).Types(e.task()) }
	e.out.Line().Func().Params(jen.Id("c").Op("*").Add(e.id("Config"))).Id("toCore").Params().Params(all()).BlockFunc(copies("all", "c"))
	e.out.Line().Func().Add(e.declare("configFromCore")).Params(all()).Params(jen.Id("c").Add(e.id("Config"))).BlockFunc(copies("c", "all"))
}
