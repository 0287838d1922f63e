package page

// This file is compiled with the snippets of from-go.md, and runs each original beside its port.

import (
	"context"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/pools"
)

var (
	errBad    = errors.New("bad name")
	good      = strings.Fields("a b c d e f g h i j")
	withAFail = strings.Fields("a b c bad e f g h i j")
)

func startPool(t *testing.T, workers int) pools.Pool {
	p, err := newPool(workers)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, p.Close()) })
	return p
}

// recorder's methods are the tasks. They note each name, and fail for "bad".
type recorder struct {
	mu    sync.Mutex
	names []string
}

func (r *recorder) step(_ context.Context, name string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.names = append(r.names, name)
	if name == "bad" {
		return errBad
	}
	return nil
}

func (r *recorder) fetch(ctx context.Context, url string) (string, error) {
	return strings.ToUpper(url), r.step(ctx, url)
}

func (r *recorder) sorted() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(slices.Values(r.names))
}

// version calls an original or a port, and returns its results if it has any.
type version func(ctx context.Context, p pools.Pool, names []string, r *recorder) ([]string, error)

func treeOf(names []string) target {
	t, rest := target{name: names[0]}, names[1:]
	for part := range slices.Chunk(rest, len(rest)/2+1) {
		t.needs = append(t.needs, treeOf(part))
	}
	return t
}

func TestPortsGiveTheSameResults(t *testing.T) {
	type names = []string
	pairs := map[string][2]version{
		"plain fan-out": {
			func(ctx context.Context, _ pools.Pool, in names, r *recorder) (names, error) {
				err := notifyAll(ctx, in, r.step)
				return r.sorted(), err
			},
			func(ctx context.Context, p pools.Pool, in names, r *recorder) (names, error) {
				err := notifyAllOn(ctx, p, in, r.step)
				return r.sorted(), err
			},
		},
		"WithContext": {
			func(ctx context.Context, _ pools.Pool, in names, r *recorder) (names, error) {
				return nil, checkAll(ctx, in, r.step)
			},
			func(ctx context.Context, p pools.Pool, in names, r *recorder) (names, error) {
				return nil, checkAllOn(ctx, p, in, r.step)
			},
		},
		"SetLimit": {
			func(ctx context.Context, _ pools.Pool, in names, r *recorder) (names, error) {
				return nil, uploadAll(ctx, in, r.step)
			},
			func(ctx context.Context, p pools.Pool, in names, r *recorder) (names, error) {
				return nil, uploadAllOn(ctx, p, in, r.step)
			},
		},
		"results into a slice": {
			func(ctx context.Context, _ pools.Pool, in names, r *recorder) (names, error) {
				return fetchAll(ctx, in, r.fetch)
			},
			func(ctx context.Context, p pools.Pool, in names, r *recorder) (names, error) {
				return fetchAllOn(ctx, p, in, r.fetch)
			},
		},
		"nested groups": {
			func(ctx context.Context, _ pools.Pool, in names, r *recorder) (names, error) {
				return nil, build(ctx, treeOf(in), r.step)
			},
			func(ctx context.Context, p pools.Pool, in names, r *recorder) (names, error) {
				return nil, buildOn(ctx, p, treeOf(in), r.step)
			},
		},
		"pipeline": {
			func(ctx context.Context, _ pools.Pool, in names, r *recorder) (names, error) {
				return savedPages(func(save func(string)) error { return mirror(ctx, slices.Values(in), r.fetch, save) })
			},
			func(ctx context.Context, p pools.Pool, in names, r *recorder) (names, error) {
				return savedPages(func(save func(string)) error { return mirrorOn(ctx, p, slices.Values(in), r.fetch, save) })
			},
		},
		"semaphore": {
			func(ctx context.Context, _ pools.Pool, in names, r *recorder) (names, error) {
				sem := semaphore.NewWeighted(1)
				return fetchAll(ctx, in, func(ctx context.Context, url string) (string, error) { return fetchOne(ctx, sem, url, r.fetch) })
			},
			func(ctx context.Context, p pools.Pool, in names, r *recorder) (names, error) {
				return fetchAll(ctx, in, func(ctx context.Context, url string) (string, error) { return fetchOneOn(ctx, p, url, r.fetch) })
			},
		},
	}
	for name, pair := range pairs {
		t.Run(name, func(t *testing.T) {
			for _, workers := range []int{1, 8} {
				p := startPool(t, workers)
				var original, port recorder
				want, err := pair[0](t.Context(), p, good, &original)
				require.NoError(t, err)
				got, err := pair[1](t.Context(), p, good, &port)
				require.NoError(t, err)
				assert.Equal(t, want, got)
				assert.Equal(t, good, original.sorted())
				assert.Equal(t, good, port.sorted())

				want, err = pair[0](t.Context(), p, withAFail, new(recorder))
				require.ErrorIs(t, err, errBad)
				got, err = pair[1](t.Context(), p, withAFail, new(recorder))
				require.ErrorIs(t, err, errBad)
				assert.Equal(t, want, got)
			}
		})
	}
}

// savedPages sorts the pages, and drops those of a failed run, since the original's order varies.
func savedPages(run func(save func(string)) error) (pages []string, err error) {
	err = run(func(page string) { pages = append(pages, page) })
	if err != nil {
		return nil, err
	}
	return slices.Sorted(slices.Values(pages)), nil
}

func TestSetLimitStartsAsManyTasks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := startPool(t, 8)
		startedAtOnce := func(run func(step) error) int {
			var r recorder
			release, result := make(chan struct{}), make(chan error)
			go func() {
				result <- run(func(ctx context.Context, name string) error {
					defer func() { <-release }()
					return r.step(ctx, name)
				})
			}()
			synctest.Wait()
			started := len(r.sorted())
			close(release)
			require.NoError(t, <-result)
			return started
		}
		assert.Equal(t,
			startedAtOnce(func(upload step) error { return uploadAll(t.Context(), good, upload) }),
			startedAtOnce(func(upload step) error { return uploadAllOn(t.Context(), p, good, upload) }))
	})
}

// heldUntilTheLast returns keys, and a task that cannot end before all of them have been offered.
func heldUntilTheLast() (func(yield func(string) bool), step) {
	offered := make(chan struct{})
	keys := func(yield func(string) bool) {
		defer close(offered)
		slices.Values(good)(yield)
	}
	return keys, func(context.Context, string) error { <-offered; return nil }
}

func TestTryGoSkipsTheSameKeys(t *testing.T) {
	keys, load := heldUntilTheLast()
	want, err := warm(t.Context(), keys, load)
	require.NoError(t, err)
	require.NotEmpty(t, want)
	keys, load = heldUntilTheLast()
	got, err := warmOn(t.Context(), startPool(t, 8), keys, load)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestOnlyErrgroupRunsTasksAfterAFailure(t *testing.T) {
	var original, port recorder
	require.ErrorIs(t, checkAll(t.Context(), withAFail, original.step), errBad)
	require.ErrorIs(t, checkAllOn(t.Context(), startPool(t, 1), withAFail, port.step), errBad)
	assert.ElementsMatch(t, withAFail, original.names)
	assert.Equal(t, withAFail[:slices.Index(withAFail, "bad")+1], port.names)
}

func TestOnlyErrgroupRunsTasksOfAnEndedContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var original, port recorder
	assert.NoError(t, checkAll(ctx, good, original.step))
	assert.ErrorIs(t, checkAllOn(ctx, startPool(t, 1), good, port.step), context.Canceled)
	assert.ElementsMatch(t, good, original.names)
	assert.Empty(t, port.names)
}

func TestOnlyErrgroupRunsATaskAfterWait(t *testing.T) {
	var original errgroup.Group
	require.NoError(t, original.Wait())
	original.Go(func() error { return errBad })
	assert.ErrorIs(t, original.Wait(), errBad)

	port := pools.NewGroup(t.Context(), startPool(t, 1))
	require.NoError(t, port.Wait())
	assert.ErrorIs(t, port.Go(func(context.Context) error { return errBad }), executor.ErrCanceled)
	assert.ErrorIs(t, port.Wait(), executor.ErrCanceled)
}

func TestAPanicIsAnError(t *testing.T) {
	p := startPool(t, 1)
	var panicked *executor.PanicError
	assert.ErrorAs(t, checkAllOn(t.Context(), p, good, func(context.Context, string) error { panic("broken") }), &panicked)
	_, err := fetchOneOn(t.Context(), p, "a", func(context.Context, string) (string, error) { panic("broken") })
	assert.ErrorAs(t, err, &panicked)
}

func TestNoPortIsLongerThanItsOriginal(t *testing.T) {
	files := token.NewFileSet()
	page, err := parser.ParseFile(files, "page.go", nil, 0)
	require.NoError(t, err)
	lines := map[string]int{}
	for _, decl := range page.Decls {
		f, isFunc := decl.(*ast.FuncDecl)
		if isFunc {
			lines[f.Name.Name] = files.Position(f.End()).Line - files.Position(f.Pos()).Line
		}
	}
	require.Contains(t, lines, "checkAllOn")
	for name, length := range lines {
		assert.LessOrEqual(t, length, lines[strings.TrimSuffix(name, "On")], name)
	}
}
