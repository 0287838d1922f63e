package variants

import (
	"context"
	"errors"
	"slices"

	"github.com/poolgen/poolgen/internal/verify/harness"
)

const streamStyles = 3

// runStream runs the tasks through Map, MapUnordered or Pipe, and returns every error that it yields.
func runStream(p harness.Pool, style int, tasks []*harness.Task) (all error) {
	ctx, input := context.Background(), slices.Values(tasks)
	piped := func(yield func(*harness.Task, error) bool) {
		input(func(task *harness.Task) bool { return yield(task, nil) })
	}
	streams := [streamStyles]func(func(int, error) bool){p.Map(ctx, input), p.MapUnordered(ctx, input), p.Pipe(ctx, piped)}
	for _, err := range streams[style] {
		all = errors.Join(all, err)
	}
	return all
}
