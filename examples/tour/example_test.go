package tour

import (
	"context"
	"fmt"
	"slices"

	"github.com/poolgen/poolgen/executor"
)

var ctx = context.Background()

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func ExampleParser_Submit() {
	p := must(NewParser())
	defer p.Close()
	future := must(p.Submit(ctx, "42"))
	fmt.Println(future.Get(ctx))
	// Output: 42 <nil>
}

func ExampleParser_ExecuteAll() {
	p := must(NewParser())
	fmt.Println(p.ExecuteAll(ctx, []string{"1", "2", "3"}))
	fmt.Println(p.Close(), p.Stats().Completed)
	// Output:
	// 3 <nil>
	// <nil> 3
}

func ExampleParser_InvokeAll() {
	p := must(NewParser())
	defer p.Close()
	for _, future := range must(p.InvokeAll(ctx, []string{"1", "two"})) {
		fmt.Println(future.Get(ctx))
	}
	// Output:
	// 1 <nil>
	// 0 strconv.Atoi: parsing "two": invalid syntax
}

func ExampleParser_InvokeAny() {
	p := must(NewParser())
	defer p.Close()
	fmt.Println(p.InvokeAny(ctx, []string{"one", "2", "three"}))
	// Output: 2 <nil>
}

func ExampleParser_Map() {
	p := must(NewParser())
	defer p.Close()
	for n, err := range p.Map(ctx, slices.Values([]string{"1", "x", "3"})) {
		fmt.Println(n, err == nil)
	}
	// Output:
	// 1 true
	// 0 false
	// 3 true
}

func ExampleParser_Group() {
	p := must(NewParser())
	defer p.Close()
	g := p.Group(ctx)
	for _, text := range []string{"1", "two", "3"} {
		if g.Go(text) != nil {
			break // the group has failed, and Wait says why
		}
	}
	fmt.Println(g.Wait())
	// Output: strconv.Atoi: parsing "two": invalid syntax
}

func ExampleParser_Reconfigure() {
	p := must(NewParser())
	defer p.Close()
	fmt.Println(p.Reconfigure(func(c *ParserConfig) { c.Workers, c.WhenFull = 8, executor.Block }))
	fmt.Println(p.Reconfigure(func(c *ParserConfig) { c.Workers = 0 }))
	fmt.Println(p.Config().Workers, p.Config().WhenFull)
	// Output:
	// <nil>
	// executor: Workers is 0; it must be from 1 to 536870911
	// 8 block
}

func ExamplePager() {
	p, hold := must(NewPager()), make(chan struct{})
	defer p.Close()
	must(p.ExecuteAll(ctx, []Alert{{9, "fire", hold}, {1, "typo", nil}, {5, "disk full", nil}, {5, "slow query", nil}}))
	close(hold)
	// Output:
	// fire
	// disk full
	// slow query
	// typo
}

func ExamplePager_Remove() {
	p, hold := must(NewPager()), make(chan struct{})
	defer p.Close()
	must(p.ExecuteAll(ctx, []Alert{{9, "fire", hold}, {1, "typo", nil}}))
	fmt.Println("removed", p.Remove(func(a Alert) bool { return a.Severity < 3 })[0].Text)
	close(hold)
	// Output:
	// removed typo
	// fire
}
