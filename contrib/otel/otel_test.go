package otel

import (
	"context"
	"fmt"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/poolgen/poolgen/pools"
)

func collect(t *testing.T, reader metric.Reader) (lines []string) {
	t.Helper()
	var data metricdata.ResourceMetrics
	require.NoError(t, reader.Collect(t.Context(), &data))
	for _, m := range data.ScopeMetrics[0].Metrics {
		switch data := m.Data.(type) {
		case metricdata.Sum[int64]:
			for _, p := range data.DataPoints {
				lines = append(lines, fmt.Sprint(m.Name, " ", p.Attributes.Encoded(attribute.DefaultEncoder()), " ", p.Value))
			}
		case metricdata.Gauge[int64]:
			lines = append(lines, fmt.Sprint(m.Name, " ", data.DataPoints[0].Value))
		case metricdata.Gauge[float64]:
			lines = append(lines, fmt.Sprint(m.Name, " ", data.DataPoints[0].Value, m.Unit))
		case metricdata.Histogram[float64]:
			p := data.DataPoints[0]
			assert.Len(t, p.BucketCounts, len(p.Bounds)+1)
			lines = append(lines, fmt.Sprint(m.Name, " ", p.Count, " ", p.Sum, m.Unit))
		}
	}
	return lines
}

func TestReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var producer Producer
		reader := metric.NewManualReader(metric.WithProducer(&producer))
		metric.NewMeterProvider(metric.WithReader(reader))
		p, err := pools.NewSinglePool(2, func(c *pools.SinglePoolConfig) { c.Name, c.Timings = "mail", true })
		require.NoError(t, err)
		remove := producer.Add(p)
		task := func(context.Context) { time.Sleep(2 * time.Second) }
		_, err = p.ExecuteAll(t.Context(), []pools.Task{task, task, task})
		require.NoError(t, err)
		time.Sleep(3 * time.Second)

		assert.Subset(t, collect(t, reader), []string{
			"poolgen.worker.count poolgen.pool.name=mail 1",
			"poolgen.task.count poolgen.pool.name=mail,poolgen.task.state=queued 1",
			"poolgen.task.accepted poolgen.pool.name=mail 3",
			"poolgen.task.ended poolgen.pool.name=mail,poolgen.task.outcome=succeeded 1",
			"poolgen.task.queue.duration 2 2s",
			"poolgen.task.run.duration 1 2s",
			"poolgen.worker.limit 1",
			"poolgen.queue.limit 2",
			"poolgen.task.oldest_running 1s",
		})
		remove()
		assert.Empty(t, collect(t, reader))
		require.NoError(t, p.Close())
	})
}

func TestASpanFollowsATask(t *testing.T) {
	recorder := tracetest.NewSpanRecorder()
	tracer := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder)).Tracer("test")
	p, err := pools.NewCachedPool(func(c *pools.CachedPoolConfig) { c.BeforeExecute, c.AfterExecute = Spans[pools.Task](tracer, "task") })
	require.NoError(t, err)
	ctx, request := tracer.Start(t.Context(), "request")
	future, err := pools.Call(ctx, p, func(ctx context.Context) (trace.SpanContext, error) { return trace.SpanContextFromContext(ctx), io.EOF })
	require.NoError(t, err)
	inHandler, err := future.Get(ctx)
	require.ErrorIs(t, err, io.EOF)
	require.NoError(t, p.Close())

	require.Len(t, recorder.Ended(), 1)
	span := recorder.Ended()[0]
	assert.Equal(t, inHandler, span.SpanContext())
	assert.Equal(t, request.SpanContext(), span.Parent())
	assert.Equal(t, codes.Error, span.Status().Code)
}
