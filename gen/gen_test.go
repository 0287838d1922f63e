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
`

func newPackage(tb testing.TB) string {
	tb.Helper()
	dir := tb.TempDir()
	require.NoError(tb, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module app\ngo 1.26\n"), 0o600))
	require.NoError(tb, os.WriteFile(filepath.Join(dir, "app.go"), []byte(source), 0o600))
	return dir
}

// Any spec gives faults, or code that type-checks.
func FuzzSpecToSource(f *testing.F) {
	for _, seed := range []string{
		"pools: [{name: A, kind: fixed, handler: h, order: o, workers: cpus, queue: 3, conformance: true}]",
		"pools: [{name: a, kind: elastic, handler: T.m, admission: eager, queue: unbounded, keep_alive: 1.5ms}, {name: aQueue, kind: single, handler: h}]",
		"x: &x {kind: scheduled, handler: h, when_full: discard}\npools:\n- {<<: *x, name: B}\n- {name: C, kind: cached, handler: T.m, max: 2}",
		"pools: [{name: \"A\\n*/\", kind: cached, handler: h}]",
	} {
		f.Add(seed)
	}
	for _, name := range []string{"p", "c", "w", "q", "all", "config", "core", "queue", "options", "err", "time", "executor", "task", "ctx", "receiver", "t", "testing", "世界"} {
		f.Add("pools: [{name: " + name + ", kind: elastic, handler: T.m, order: o, conformance: true}]")
	}
	pkg, err := loadPackage(newPackage(f))
	require.NoError(f, err)
	var needed ast.File
	for _, path := range []string{
		"cmp", "context", "errors", "iter", "math/bits", "runtime", "slices", "sync/atomic", "testing", "time", executorPath, corePath, conformancePath,
	} {
		needed.Imports = append(needed.Imports, &ast.ImportSpec{Path: &ast.BasicLit{Value: strconv.Quote(path)}})
	}
	imports, err := loadImports(".", []*ast.File{&needed})
	require.NoError(f, err)

	f.Fuzz(func(t *testing.T, text string) {
		specs, faults := spec.Parse("pools.yaml", []byte(text))
		outputs, err := generate(pkg, specs, faults)
		if err != nil {
			require.ErrorAs(t, err, new(spec.Faults))
			return
		}
		fset := token.NewFileSet()
		outputs["app.go"] = []byte(source)
		var files []*ast.File
		for name, content := range outputs {
			file, err := parser.ParseFile(fset, name, content, parser.SkipObjectResolution)
			require.NoError(t, err)
			files = append(files, file)
		}
		_, err = (&types.Config{Importer: imports}).Check("app", fset, files, nil)
		require.NoError(t, err)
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
