package gen

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/gen/spec"
	"github.com/poolgen/poolgen/internal/kinds"
	"github.com/poolgen/poolgen/templates"
)

// moreDeclarations has shapes that a template may take, whether or not one does today.
const moreDeclarations = `
type counter struct{ n int }

type byMethod struct{}

func (byMethod) zero() (r Result) { return r }

type indirect []batch

type batch = []Task

type tagged[K any] struct{ key K; tasks indirect }

func tag[K any](key K) tagged[K] { return tagged[K]{key: key} }

var table [2]counter

func (p *Pool) useAll() { _, _, _, _ = tag(1), tag[string], table[0], byMethod{} }
`

func TestTemplateDeclarationsTakeTheTypeParametersThatTheyNeed(t *testing.T) {
	source := fstest.MapFS{}
	for _, name := range must(fs.Glob(templates.Source, "*.go")) {
		source[name] = &fstest.MapFile{Data: must(templates.Source.ReadFile(name))}
	}
	source["worker.go"].Data = append(source["worker.go"].Data, moreDeclarations...)
	tag := kinds.Cached.Definition().SpecName
	templatesByTags.Store(tag, func() *template { return loadTemplate(source, []string{tag}) })
	t.Cleanup(templatesByTags.Clear)

	pkg, err := loadPackage(newPackage(t))
	require.NoError(t, err)
	specs, faults := spec.Parse("pools.yaml", []byte("pools: [{name: a, kind: cached, handler: G.m}, {name: b, kind: cached, handler: h}]"))
	outputs, err := generate(pkg, specs, faults)
	require.NoError(t, err)
	for _, want := range []string{
		"type aCounter struct", "type aByMethod[V any] struct", "type aIndirect[K2 comparable] []aBatch[K2]", "func aTag[K2 comparable, K any](",
	} {
		assert.Contains(t, string(outputs["a_gen.go"]), want)
	}
	requireTypeChecks(t, outputImports(t), outputs)
}
