package typed_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"slices"
	"strconv"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/pools/typed"
)

func parse(_ context.Context, text string) (int, error) { return strconv.Atoi(text) }

func Example() {
	p, err := typed.NewFixed(parse, 4, 64, func(c *typed.FixedConfig[string]) { c.Name = "parser" })
	if err != nil {
		log.Fatal(err)
	}
	for n, err := range p.Map(context.Background(), slices.Values([]string{"1", "two", "3"})) {
		fmt.Println(n, err)
	}
	fmt.Println(p.Close())
	// Output:
	// 1 <nil>
	// 0 strconv.Atoi: parsing "two": invalid syntax
	// 3 <nil>
	// <nil>
}

func ExampleNewPriority() {
	p, err := typed.NewPriority(func(_ context.Context, n int) (int, error) { return fmt.Println(n) }, cmp.Compare, 1, 64)
	if err != nil {
		log.Fatal(err)
	}
	p.Pause() // so that all three are queued before one starts
	_, err = p.ExecuteAll(context.Background(), []int{3, 1, 2})
	if err != nil {
		log.Fatal(err)
	}
	p.Resume()
	fmt.Println(p.Close())
	// Output:
	// 1
	// 2
	// 3
	// <nil>
}

func ExampleNewScheduled() {
	p, err := typed.NewScheduled(parse, 1)
	if err != nil {
		log.Fatal(err)
	}
	timer, err := p.Schedule(time.Millisecond, "42")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(timer.Get(context.Background()))
	fmt.Println(p.Close())
	// Output:
	// 42 <nil>
	// <nil>
}

func ExampleFixed_Apply() {
	p, err := typed.NewFixed(parse, 4, 64)
	if err != nil {
		log.Fatal(err)
	}
	var settings executor.Settings
	err = json.Unmarshal([]byte(`{"queue": "unbounded", "keep_alive": "30s"}`), &settings)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Apply(settings))
	fmt.Println(p.Settings())
	fmt.Println(p.Close())
	// Output:
	// <nil>
	// workers=4,queue=unbounded,keep_alive=30s,core_timeout=false,when_full=abort,timings=false
	// <nil>
}
