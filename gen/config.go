package gen

import (
	"strconv"
	"time"

	"github.com/dave/jennifer/jen"
	"github.com/stoewer/go-strcase"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/gen/spec"
)

// field is one field of a generated config struct.
type field struct {
	name, doc string
	typ       jen.Code
	value     jen.Code // its default, unless that is the zero value
	parameter string   // the constructor's, if the spec leaves it out
}

// fields returns the fields that the pool's kind honours.
func (e *emitter) fields() []field {
	fields := []field{{name: "Name", typ: jen.String(), value: jen.Lit(e.Name), doc: "labels the pool in logs, profiles and metrics. Reconfigure cannot change it."}}
	add := func(wanted bool, f field) {
		if wanted {
			fields = append(fields, f)
		}
	}
	size := func(key string, s spec.Size, doc string) {
		if !e.Has(key) {
			return
		}
		f := field{name: strcase.UpperCamelCase(key), typ: jen.Int(), doc: doc}
		switch {
		case !s.Set:
			f.parameter = key
		case s.CPUs:
			f.value = e.qual("runtime", "GOMAXPROCS").Call(jen.Lit(0))
		case s.N == executor.Unbounded:
			f.value = e.qual(executorPath, "Unbounded")
		default:
			f.value = jen.Lit(s.N)
		}
		fields = append(fields, f)
	}
	flag := func(wanted bool, name string, on bool, doc string) {
		f := field{name: name, typ: jen.Bool(), doc: doc}
		if on {
			f.value = jen.True()
		}
		add(wanted, f)
	}
	hook := func(name string, extra, result jen.Code, doc string) {
		add(true, field{name: name, doc: doc,
			typ: jen.Func().Params(jen.Id("ctx").Add(e.context()), jen.Id("task").Add(e.task()), extra).Add(result)})
	}
	scheduled := e.Kind == spec.Scheduled

	size("workers", e.Workers, "is how many tasks run at once.")
	size("core", e.Core, "is how many workers stay while idle.")
	size("max", e.Max, "is the most workers there can be.")
	size("queue", e.Queue, "is how many tasks can wait: a capacity, or executor.Unbounded.")
	add(true, field{name: "KeepAlive", typ: e.qual("time", "Duration"), value: e.duration(e.KeepAlive), doc: "is how long a worker that may expire stays idle."})
	flag(e.Kind != spec.Cached, "CoreTimeout", e.CoreTimeout, "lets every worker expire, core workers included.")
	add(true, field{name: "WhenFull", typ: e.qual(executorPath, "Policy"), doc: "is what a full pool does with one more task.",
		value: e.qual(executorPath, strcase.UpperCamelCase(e.WhenFull.String()))})
	flag(true, "Timings", false, "records histograms of time queued and time running.")
	flag(scheduled, "RunDelayedAfterShutdown", true, "keeps one-shots that are not yet due at Shutdown.")
	flag(scheduled, "ContinuePeriodicAfterShutdown", false, "keeps periodic tasks going after Shutdown.")
	flag(scheduled, "CatchUp", false, "makes up for every missed run, instead of making one late run.")
	flag(scheduled, "StopOnError", false, "ends a periodic task at its first failure.")
	hook("OnReject", jen.Id("reason").Error(), jen.Error(), "replaces WhenFull, and also sees tasks refused after shutdown. The submitter gets its error.")
	hook("BeforeExecute", jen.Null(), e.context(), "runs on the worker before each task, and returns the task's context.")
	hook("AfterExecute", jen.Id("err").Error(), jen.Null(), "runs on the worker after each task.")
	hook("OnError", jen.Id("err").Error(), jen.Null(), "gets every panic, and each error that no future gets. Nil logs them through log/slog.")
	add(true, field{name: "OnShutdown", typ: jen.Func().Params(), doc: "runs once, in the first Shutdown, Close or Drain."})
	add(true, field{name: "OnTerminated", typ: jen.Func().Params(), doc: "runs once, after the last worker has left."})
	add(true, field{name: "Spawn", typ: jen.Func().Params(jen.Id("run").Func().Params()).Error(),
		doc: "starts a worker: it must call run on another goroutine, or return an error. Nil uses a go statement."})
	return fields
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
