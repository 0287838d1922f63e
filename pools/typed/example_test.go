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
	// workers=4,queue=unbounded,keep_alive=30s,core_timeout=false,when_full=abort,timings=false,timeout=0s,max_wait=0s,shed=false
	// <nil>
}

func ExampleNewKeyed() {
	show := func(_ context.Context, word string) (int, error) { return fmt.Println(word) }
	p, err := typed.NewKeyed(show, func(word string) byte { return word[0] }, 1, 64)
	if err != nil {
		log.Fatal(err)
	}
	p.Pause() // so that all four are queued before one starts
	_, err = p.ExecuteAll(context.Background(), []string{"a1", "a2", "a3", "b1"})
	if err != nil {
		log.Fatal(err)
	}
	p.Resume()
	fmt.Println(p.Close())
	// Output:
	// a1
	// b1
	// a2
	// a3
	// <nil>
}

func ExampleNewBatch() {
	store := func(_ context.Context, rows []string) ([]bool, error) {
		fmt.Println(rows)
		return make([]bool, len(rows)), nil
	}
	p, err := typed.NewBatch(store, 1, 64, func(c *typed.BatchConfig[string]) { c.BatchSize, c.BatchWait = 2, time.Hour })
	if err != nil {
		log.Fatal(err)
	}
	_, err = p.ExecuteAll(context.Background(), []string{"a", "b", "c"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Close()) // the last batch need not fill
	// Output:
	// [a b]
	// [c]
	// <nil>
}
