package gen

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/gen/spec"
)

const source = `package app

import "context"

type T struct{ N int }

func (*T) m(context.Context, T) (string, error) { return "", nil }
func h(T)                                      {}
func o(a, b T) int                             { return 0 }

type G[K comparable, V any] struct{}

func (G[K, V]) m([]K) (v V)     { return v }
func (*G[K, V]) o(a, b []K) int { return 0 }
func g[E any](E)                {}

func k(T) string                    { return "" }
func (*G[K, V]) k([]K) (key K)      { return key }
func (G[K, V]) all([][]K) (v []V)   { return v }
func (G[K, V]) open() *S[[]V, K]    { return nil }
func dial(context.Context) (T, error) { return T{}, nil }
func (*T) Close()                   {}

type S[V, K any] struct{}

func (S[V, K]) all([][]K) (v []V) { return v }
`

func newPackage(tb testing.TB) string {
	tb.Helper()
	dir := tb.TempDir()
	require.NoError(tb, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module app\ngo 1.27\n"), 0o600))
	require.NoError(tb, os.WriteFile(filepath.Join(dir, "app.go"), []byte(source), 0o600))
	return dir
}

// outputImports loads all that generated files import.
func outputImports(tb testing.TB) importer {
	tb.Helper()
	var needed ast.File
	for _, path := range []string{
		"context", "errors", "iter", "reflect", "runtime", "testing", "time", executorPath, corePath, conformancePath,
		"unsafe", queuePath, queuePath + "/ordered", queuePath + "/ring", queuePath + "/timers",
		queuePath + "/keyed", queuePath + "/batch", queuePath + "/retry", queuePath + "/rate",
	} {
		needed.Imports = append(needed.Imports, &ast.ImportSpec{Path: &ast.BasicLit{Value: strconv.Quote(path)}})
	}
	imports, err := loadImports(".", token.NewFileSet(), host, []*ast.File{&needed})
	require.NoError(tb, err)
	return imports
}

func requireTypeChecks(t *testing.T, imports importer, outputs map[string][]byte) {
	t.Helper()
	fset := token.NewFileSet()
	outputs["app.go"] = []byte(source)
	var files []*ast.File
	for name, content := range outputs {
		file, err := parser.ParseFile(fset, name, content, parser.SkipObjectResolution)
		require.NoError(t, err)
		files = append(files, file)
	}
	_, err := (&types.Config{Importer: imports}).Check("app", fset, files, nil)
	require.NoError(t, err)
}

// Any spec gives faults, or code that type-checks.
func FuzzSpecToSource(f *testing.F) {
	for _, seed := range []string{
		"pools: [{name: A, kind: fixed, handler: h, order: o, workers: cpus, queue: 3, conformance: true}]",
		"pools: [{name: a, kind: elastic, handler: T.m, admission: eager, queue: unbounded, keep_alive: 1.5ms}, {name: aQueue, kind: single, handler: h}]",
		"x: &x {kind: scheduled, handler: h, when_full: discard}\npools:\n- {<<: *x, name: B}\n- {name: C, kind: cached, handler: T.m, max: 2}",
		"pools: [{name: A, kind: fixed, handler: G.m, order: G.o, conformance: true}, {name: K, kind: scheduled, handler: G.m}]",
		"pools: [{name: E, kind: single, handler: g}, {name: reflect, kind: cached, handler: g}, {name: unsafe, kind: scheduled, handler: g}]",
		"pools: [{name: A, kind: cached, handler: h, constructor: A}, {name: B, kind: cached, handler: h, constructor: new}]",
		"pools: [{name: A, kind: scheduled, handler: h, timings: true, catch_up: true, run_delayed_after_shutdown: false}]",
		"pools: [{name: A, kind: fixed, handler: T.m, state: dial, key: k, rate: 1000/h, per_key_rate: 0.5/s, retry: {backoff: 0}, conformance: true}]",
		"pools: [{name: A, kind: scheduled, handler: T.m, state: dial}, {name: B, kind: cached, handler: g, retry: {}, timeout: 1s}]",
		"pools: [{name: \"A\\n*/\", kind: cached, handler: h}]",
	} {
		f.Add(seed)
	}
	for _, name := range []string{"p", "c", "w", "q", "all", "config", "core", "queue", "options", "err", "time", "executor", "task", "ctx", "receiver", "t", "testing", "ring", "ordered", "timers", "keyed", "rate", "retry", "batch", "state", "tasks", "x", "世界"} {
		f.Add("pools: [{name: A, constructor: " + name + ", kind: fixed, handler: G.m, conformance: true}]")
		f.Add("pools: [{name: " + name + ", kind: elastic, handler: T.m, order: o, conformance: true}]")
		f.Add("pools: [{name: " + name + ", kind: elastic, handler: G.m, order: G.o, conformance: true}]")
		f.Add("pools: [{name: " + name + ", kind: single, handler: S.all, state: G.open, key: G.k, rate: 1/s, batch: {size: 2}}]")
		f.Add("pools: [{name: " + name + ", kind: fixed, handler: G.all, order: G.o, rate: 1/s, retry: {}, batch: {size: 2}}]")
	}
	pkg, err := loadPackage(newPackage(f))
	require.NoError(f, err)
	imports := outputImports(f)

	f.Fuzz(func(t *testing.T, text string) {
		specs, faults := spec.Parse("pools.yaml", []byte(text))
		outputs, err := generate(pkg, specs, faults)
		if err != nil {
			require.ErrorAs(t, err, new(spec.Faults))
			return
		}
		requireTypeChecks(t, imports, outputs)
	})
}

func BenchmarkPlan(b *testing.B) {
	for _, n := range []int{1, 100, 1000} {
		b.Run(fmt.Sprint(n, " pools"), func(b *testing.B) {
			dir, text := newPackage(b), []byte("pools:\n")
			for i := range n {
				text = fmt.Appendf(text, "- {name: P%d, kind: %s, handler: T.m}\n", i, []string{"fixed", "scheduled", "single"}[i%3])
			}
			require.NoError(b, os.WriteFile(filepath.Join(dir, "pools.yaml"), text, 0o600))
			for b.Loop() {
				changes, err := Plan(dir)
				require.NoError(b, err)
				require.Len(b, changes, n)
			}
		})
	}
}

func TestOldestGoIsThatOfGoMod(t *testing.T) {
	text, err := os.ReadFile("../go.mod")
	require.NoError(t, err)
	require.Contains(t, string(text), "\ngo "+strings.TrimPrefix(oldestGo, "go")+".")
}
