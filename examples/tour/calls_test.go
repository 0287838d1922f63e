package tour

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/poolgen/poolgen/executor"
)

func ExampleParser_Do() {
	p := must(NewParser())
	defer p.Close()
	fmt.Println(p.Do(ctx, "42"))
	fmt.Println("completed:", p.Stats().Completed) // The task counts, whichever goroutine ran it.
	// Output:
	// 42 <nil>
	// completed: 1
}

func ExampleParser_Fork() {
	p := must(NewParser())
	defer p.Close()
	g := p.Fork(ctx)
	for i := range 100 { // This is more than the pool holds, so Go may run some itself.
		if err := g.Go(strconv.Itoa(i)); err != nil {
			break // The group has failed, and Wait says why.
		}
	}
	fmt.Println(g.Wait())
	// Output: <nil>
}

func ExampleParser_Group_setLimit() {
	p := must(NewParser())
	defer p.Close()
	p.Pause() // This keeps the first task unfinished.
	g := p.Group(ctx)
	g.SetLimit(1)
	fmt.Println(g.TryGo("1"))
	fmt.Println(g.TryGo("2"))
	p.Resume()
	fmt.Println(g.Wait())
	// Output:
	// <nil>
	// executor: pool is full
	// <nil>
}

func ExampleParser_MapUnordered() {
	p := must(NewParser())
	defer p.Close()
	sum := 0
	for n, err := range p.MapUnordered(ctx, slices.Values([]string{"1", "2", "3"})) {
		sum += must(n, err)
	}
	fmt.Println(sum)
	// Output: 6
}

func ExampleParser_Pipe() {
	p := must(NewParser())
	defer p.Close()
	// The input could as well be the results of another pool's Map or Pipe.
	texts := func(yield func(string, error) bool) {
		for _, text := range []string{"1", "two", "3"} {
			if !yield(text, nil) {
				return
			}
		}
	}
	for n, err := range p.Pipe(ctx, texts) {
		fmt.Println(n, err)
	}
	// Output:
	// 1 <nil>
	// 0 strconv.Atoi: parsing "two": invalid syntax
}

func ExampleParser_Pause() {
	p := must(NewParser())
	defer p.Close()
	p.Pause()
	future := must(p.Submit(ctx, "42"))
	fmt.Println("started:", future.Started())
	p.Resume()
	fmt.Println(future.Get(ctx))
	fmt.Println("started:", future.Started())
	// Output:
	// started: false
	// 42 <nil>
	// started: true
}

func ExampleParser_Submit_join() {
	p := must(NewParser())
	defer p.Close()
	future := must(p.Submit(ctx, "42"))
	fmt.Println(future.Join(ctx)) // If no worker has taken the task yet, Join runs it here.
	// Output: 42 <nil>
}

func ExampleParser_Submit_onDone() {
	p := must(NewParser())
	defer p.Close() // It waits for the callback too.
	must(p.Submit(ctx, "42")).OnDone(func(n int, err error) { fmt.Println(n, err) })
	// Output: 42 <nil>
}

// lengthParser is a fake whose Submit answers at once, with the length of the text.
type lengthParser struct{ executor.Executor[string, int] }

func (lengthParser) Submit(_ context.Context, text string) (*executor.Future[int], error) {
	future, complete := executor.NewPromise[int]()
	complete(len(text), nil)
	return future, nil
}

func Example_fake() {
	p := must(NewParser())
	defer p.Close()
	for _, parser := range []executor.Executor[string, int]{p, lengthParser{}} {
		fmt.Println(must(parser.Submit(ctx, "42")).Get(ctx))
	}
	// Output:
	// 42 <nil>
	// 2 <nil>
}

func Example_managed() {
	for _, p := range []executor.Managed{must(NewParser()), must(NewPager())} {
		err := p.Close()
		fmt.Println(p.Name(), p.State(), err)
	}
	// Output:
	// Parser terminated <nil>
	// Pager terminated <nil>
}
