package main

import (
	"context"
	"time"
)

// allocations counts those of a second run, once the first has started the workers and grown the queue.
func allocations(n int, run func()) reading {
	timed(n, run)
	var count uint64
	r := timed(n, func() {
		before := memStats().Mallocs
		run()
		count = memStats().Mallocs - before
	})
	r.Figure = float64(count) / float64(n)
	return r
}

func executeAllocates(options ...func(*typedPoolConfig)) func(int) reading {
	return func(n int) reading {
		p := must(newTypedPool(usual.workers, usual.queue, options...))
		defer func() { check(p.Close()) }()
		return allocations(n, func() { execute(p, 0, n); check(p.WaitIdle(background)) })
	}
}

// flowAllocates is executeAllocates for a pool with flow control.
func flowAllocates[P intPool, C any](start func(workers, queue int, options ...func(*C)) (P, error)) func(int) reading {
	return func(n int) reading {
		p := must(start(usual.workers, usual.queue))
		defer func() { check(p.Close()) }()
		return allocations(n, func() {
			for id := range n {
				check(p.Execute(id))
			}
			check(p.WaitIdle(background))
		})
	}
}

func submitAllocates(n int) reading {
	p := must(newResultPool(usual.workers, usual.queue))
	defer func() { check(p.Close()) }()
	return allocations(n, func() {
		for id := range n {
			must(p.Submit(background, id))
		}
		check(p.WaitIdle(background))
	})
}

// callAllocates makes one call at a time, under a context that can be canceled.
func callAllocates(start limiter, work time.Duration) func(int) reading {
	return func(n int) reading {
		ctx, cancel := context.WithCancel(background)
		defer cancel()
		call, drain := start(service{stepsFor(work)})
		defer drain()
		return allocations(n, func() {
			for id := range n {
				expect(id, must(call(ctx, id)))
			}
		})
	}
}

func scheduleAllocates(n int) reading {
	p := must(newTimerPool(usual.workers))
	defer func() { check(p.Close()) }()
	return allocations(n, func() {
		for id := range n {
			must(p.Schedule(time.Hour, id)).Cancel()
			mark(id)
		}
	})
}

func allocationRows() []row {
	// The limits leave a margin for what the runtime allocates meanwhile.
	const none, one = 0.001, 1.01
	const longEnoughToPark = 50 * time.Microsecond
	counting := func(call string, n int, limit float64, ours func(int) reading) row {
		return row{name: "allocations: " + call, unit: "/task", n: n, limit: limit, maxRounds: 3, ours: ours}
	}
	return []row{
		counting("Execute", million, none, executeAllocates()),
		counting("Execute, timings on", million, none, executeAllocates(withTimings)),
		counting("Execute, every key new", million, none, flowAllocates(newNewKeysPool)),
		counting("Execute, 100 keys", million, none, flowAllocates(newFewKeysPool)),
		counting("Execute, batches of 100", million, none, flowAllocates(newBatchPool)),
		counting("Submit", 100_000, one, submitAllocates),
		counting("Submit and a Get that parks", 5000, one, callAllocates(submitThenGet, longEnoughToPark)),
		counting("Do", 100_000, one, callAllocates(generatedDo, 0)),
		counting("Schedule", 100_000, one, scheduleAllocates),
	}
}
