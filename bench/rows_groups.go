package main

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/pools"
)

// An errgroup's limit is its own, so the shared pool gets as many workers as all the callers' limits together.
const (
	groupSize    = 20
	groupCallers = 4
	groupLimit   = 2
	groupWorkers = groupCallers * groupLimit
)

// inGroups times callers that each run one group after another, under one cancellable context.
func inGroups(start func(ctx context.Context) (runGroup func(firstID int), drain func())) func(int) reading {
	return func(n int) reading {
		ctx, cancel := context.WithCancel(background)
		defer cancel()
		return timedCalls(n, groupCallers, groupSize, func() (func(int), func()) { return start(ctx) })
	}
}

func generatedGroups(ctx context.Context) (func(int), func()) {
	p := must(newServicePool(service{}, groupWorkers, usual.queue))
	return func(firstID int) {
		g := p.Group(ctx)
		for i := range groupSize {
			check(g.Go(firstID + i))
		}
		check(g.Wait())
	}, func() { check(p.Close()) }
}

func closureGroups(ctx context.Context) (func(int), func()) {
	p := blockingFixedPool(groupWorkers)
	return func(firstID int) {
		g := pools.NewGroup(ctx, p)
		for i := range groupSize {
			check(g.Go(func(context.Context) error { mark(firstID + i); return nil }))
		}
		check(g.Wait())
	}, func() { check(p.Close()) }
}

// errgroups looks at the context before each task, since a pool's group starts none after a failure.
func errgroups(ctx context.Context) (func(int), func()) {
	return func(firstID int) {
		g, ctx := errgroup.WithContext(ctx)
		g.SetLimit(groupLimit)
		for i := range groupSize {
			g.Go(func() error {
				err := ctx.Err()
				if err == nil {
					mark(firstID + i)
				}
				return err
			})
		}
		check(g.Wait())
	}, func() {}
}

// children returns the range of a node's children in a binary tree of size nodes, numbered level by level.
func children(id, size int) (from, to int) { return min(2*id+1, size), min(2*id+3, size) }

type forkingTree struct {
	size int
	pool *forkPool
}

func (t *forkingTree) visit(ctx context.Context, id int) error {
	mark(id)
	from, to := children(id, t.size)
	if from == to {
		return nil
	}
	g := t.pool.Fork(ctx)
	for child := from; child < to; child++ {
		check(g.Go(child))
	}
	return g.Wait()
}

func forkTree(ctx context.Context, n int) {
	t := &forkingTree{size: n}
	t.pool = must(newForkPool(t, usual.workers, usual.queue))
	must(t.pool.Do(ctx, 0))
	check(t.pool.Close())
}

type joiningTree struct {
	size int
	pool *joinPool
}

func (t *joiningTree) visit(ctx context.Context, id int) {
	mark(id)
	from, to := children(id, t.size)
	var futures [2]*executor.Future[struct{}]
	for child := from; child < to; child++ {
		futures[child-from] = must(t.pool.Submit(ctx, child))
	}
	for _, future := range futures[:to-from] {
		must(future.Join(ctx))
	}
}

// joinTree has an unbounded queue, since workers that all waited for room would make none.
func joinTree(ctx context.Context, n int) {
	t := &joiningTree{size: n}
	t.pool = must(newJoinPool(t, usual.workers, executor.Unbounded))
	must(t.pool.Do(ctx, 0))
	check(t.pool.Close())
}

// visitOnGoroutines has no limit but GOMAXPROCS, since parents that wait would use up any other.
func visitOnGoroutines(ctx context.Context, id, size int) {
	check(ctx.Err())
	mark(id)
	from, to := children(id, size)
	if from == to {
		return
	}
	var wg sync.WaitGroup
	wg.Add(to - from)
	for child := from; child < to; child++ {
		go func() {
			defer wg.Done()
			visitOnGoroutines(ctx, child, size)
		}()
	}
	wg.Wait()
}

func recursion(visitTree func(ctx context.Context, n int)) func(int) reading {
	return func(n int) reading {
		ctx, cancel := context.WithCancel(background)
		defer cancel()
		return timed(n, func() { visitTree(ctx, n) })
	}
}

// groupRows are the loads in which a caller, or a task, waits for several tasks.
func groupRows() []row {
	limited := []contender{{"errgroup", inGroups(errgroups)}}
	goroutines := []contender{{"go and WaitGroup", recursion(func(ctx context.Context, n int) { visitOnGoroutines(ctx, 0, n) })}}
	const nodes = 1<<17 - 1
	return []row{
		{name: "groups of 20, callers 4", n: 200_000, target: 2, headline: true, ours: inGroups(generatedGroups), peers: limited},
		{name: "pools.NewGroup, groups of 20, callers 4", n: 200_000, target: 2, ours: inGroups(closureGroups), peers: limited},
		{name: "Fork at each level of a recursion", n: nodes, target: 4, headline: true, ours: recursion(forkTree), peers: goroutines},
		{name: "Join at each level of a recursion", n: nodes, target: 4, ours: recursion(joinTree), peers: goroutines},
	}
}
