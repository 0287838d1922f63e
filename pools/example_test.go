package pools_test

import (
	"context"
	"fmt"
	"time"

	"github.com/poolgen/poolgen/pools"
)

func ExampleNewFixedPool() {
	p, err := pools.NewFixedPool(4, 100)
	if err != nil {
		panic(err)
	}
	defer p.Close()
	if err := p.Execute(func(context.Context) { fmt.Println("hello") }); err != nil {
		fmt.Println("refused:", err)
	}
	// Output: hello
}

func ExampleCall() {
	p, err := pools.NewCachedPool()
	if err != nil {
		panic(err)
	}
	defer p.Close()
	ctx := context.Background()
	future, err := pools.Call(ctx, p, func(context.Context) (string, error) { return "typed", nil })
	if err != nil {
		panic(err)
	}
	fmt.Println(future.Get(ctx))
	// Output: typed <nil>
}

func ExampleScheduledPool_Schedule() {
	p, err := pools.NewScheduledPool(1)
	if err != nil {
		panic(err)
	}
	defer p.Close() // waits for the timer
	timer, err := p.Schedule(time.Hour, func(context.Context) { fmt.Println("ring") })
	if err != nil {
		panic(err)
	}
	timer.Reschedule(time.Millisecond)
	// Output: ring
}
