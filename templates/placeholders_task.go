//go:build !batch

package templates

import "context"

func (*runner) handle(_ context.Context, task Task) (Result, error) { return task, nil }
