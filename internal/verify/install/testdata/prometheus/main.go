package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/prometheus/client_golang/prometheus"

	poolprom "github.com/poolgen/poolgen/contrib/prometheus"
	"github.com/poolgen/poolgen/pools"
)

func main() {
	pool, err := pools.NewFixedPool(1, 1)
	if err != nil {
		log.Fatal(err)
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(poolprom.NewCollector(pool))
	err = errors.Join(pool.Execute(func(context.Context) {}), pool.Close())
	if err != nil {
		log.Fatal(err)
	}

	families, err := registry.Gather()
	if err != nil {
		log.Fatal(err)
	}
	for _, family := range families {
		if family.GetName() == "poolgen_tasks_accepted_total" {
			fmt.Println("accepted", family.GetMetric()[0].GetCounter().GetValue())
		}
	}
}
