package otel

import (
	"context"

	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
)

// Spans returns a BeforeExecute and an AfterExecute that put each task in a
// span, a child of its submitter's if it came with a context. Use both or neither.
func Spans[T any](tracer trace.Tracer, name string) (
	before func(context.Context, T) context.Context, after func(context.Context, T, error),
) {
	before = func(ctx context.Context, _ T) context.Context {
		ctx, _ = tracer.Start(ctx, name)
		return ctx
	}
	after = func(ctx context.Context, _ T, err error) {
		span := trace.SpanFromContext(ctx)
		if err != nil {
			span.RecordError(err)
			span.SetStatus(codes.Error, err.Error())
		}
		span.End()
	}
	return before, after
}
