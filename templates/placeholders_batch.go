//go:build batch

package templates

import "context"

func (*runner) handle(_ context.Context, tasks []Task) ([]Result, error) { return tasks, nil }
