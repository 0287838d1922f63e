package tour

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/poolgen/poolgen/pools"
)

func Example_poolsDo() {
	p := must(pools.NewFixedPool(2, 16))
	defer p.Close()
	fmt.Println(pools.Do(ctx, p, func(context.Context) (int, error) { return parse("42") }))
	// Output: 42 <nil>
}

func Example_poolsMap() {
	p := must(pools.NewFixedPool(2, 16))
	defer p.Close()
	shout := func(_ context.Context, word string) (string, error) { return strings.ToUpper(word), nil }
	for word, err := range pools.Map(ctx, p, slices.Values([]string{"in", "order"}), shout) {
		fmt.Println(word, err)
	}
	// Output:
	// IN <nil>
	// ORDER <nil>
}

func Example_poolsNewGroup() {
	p := must(pools.NewFixedPool(2, 16))
	defer p.Close()
	g := pools.NewGroup(ctx, p)
	// Wait reports a refusal too, so Go's error can be left.
	_ = g.Go(func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() })
	_ = g.Go(func(context.Context) error { return errors.New("this failure ends the other task") })
	fmt.Println(g.Wait())
	// Output: this failure ends the other task
}

func Example_poolsFork() {
	p := must(pools.NewFixedPool(1, 16))
	defer p.Close()
	// The outer task holds the pool's only place, so its Wait runs the subtask.
	fmt.Println(pools.Do(ctx, p, func(ctx context.Context) (n int, err error) {
		g := pools.Fork(ctx, p)
		_ = g.Go(func(context.Context) (err error) { n, err = parse("42"); return err })
		err = g.Wait()
		return n, err
	}))
	// Output: 42 <nil>
}
