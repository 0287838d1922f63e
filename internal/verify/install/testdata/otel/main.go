package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	poolotel "github.com/poolgen/poolgen/contrib/otel"
	"github.com/poolgen/poolgen/pools"
)

func main() {
	pool, err := pools.NewFixedPool(1, 1)
	if err != nil {
		log.Fatal(err)
	}
	producer := new(poolotel.Producer)
	producer.Add(pool)
	reader := metric.NewManualReader(metric.WithProducer(producer))
	metric.NewMeterProvider(metric.WithReader(reader))

	var data metricdata.ResourceMetrics
	err = errors.Join(pool.Execute(func(context.Context) {}), pool.Close(), reader.Collect(context.Background(), &data))
	if err != nil {
		log.Fatal(err)
	}
	for _, m := range data.ScopeMetrics[0].Metrics {
		if m.Name == "poolgen.task.accepted" {
			fmt.Println("accepted", m.Data.(metricdata.Sum[int64]).DataPoints[0].Value)
		}
	}
}
