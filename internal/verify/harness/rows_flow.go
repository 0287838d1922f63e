package harness

import (
	"encoding/json"
	"time"

	"github.com/poolgen/poolgen/executor"
)

func (e *env) needsFlow() { e.applies(len(e.v.Flow) > 0, "it has no flow control") }

// eachDelay calls check for each thing besides a worker that a task can wait for, with a new pool in which tasks of the key a wait for a minute.
func (e *env) eachDelay(check func(), options ...option) {
	e.applies(e.v.Has(Key) || e.v.Has(Rate) || e.v.Has(Batch), "no task waits for more than a worker")
	for _, delay := range []struct {
		feature Feature
		limit   option
		first   time.Duration // how long a task takes that goes ahead
	}{
		{Key, func(*Config) {}, time.Minute},
		{Key, perKeyRate(1.0/60, 1), 0},
		{Rate, rate(1.0/60, 1), 0},
		{Batch, batches(10, time.Minute), 0},
	} {
		if !e.v.Has(delay.feature) {
			continue
		}
		e.inCase(string(delay.feature), func() {
			e.roomy(e.upTo(2), append(options, delay.limit)...)
			if delay.feature != Batch {
				e.execute(e.withKeys("a", delay.first)...)
			}
			check()
			pass(time.Minute)
		})
	}
}

var flowRows = []row{
	// A config that could not keep a promise is refused.
	{"FLOW-1", func(e *env) {
		e.needsFlow()
		e.tight()
		e.refuses("WhenFull", func(c *Config) { c.WhenFull = executor.CallerRuns })
		if !e.hasHandOff() {
			e.refuses("Queue", func(c *Config) { c.Queue = 0 })
		}
		if e.v.Has(Key) {
			e.refuses("PerKey", func(c *Config) { c.PerKey = 0 })
			e.refuses("PerKeyQueue", perKeyQueue(0))
			e.refuses("PerKeyRate", perKeyRate(-1, 1))
			e.refuses("PerKeyBurst", perKeyRate(1, 0))
		}
		if e.v.Has(Key, Batch) {
			e.refuses("PerKey", func(c *Config) { c.PerKey = 2 })
		}
	}},
	// The settings of flow control survive a trip through JSON.
	{"FLOW-2", func(e *env) {
		e.needsFlow()
		e.tight(perKeyQueue(7), coalescing, rate(1.0/3, 2), perKeyRate(1000.0/3600, 3), backoff(4, ms, time.Minute), batches(5, 6*ms))
		want := e.Config()
		text, err := json.Marshal(e.Settings())
		e.NoError(err)
		var decoded executor.Settings
		e.NoError(json.Unmarshal(text, &decoded))
		e.tight()
		e.NoError(e.Apply(decoded))
		e.Equal(want, e.Config())
	}},
	// Join is Get and Fork is Group: neither runs a task beside the workers.
	{"FLOW-3", func(e *env) {
		e.needsFlow()
		e.pool(1, 1, 10)
		a := e.block(1)[0]
		joined := async(func() error { return e.submitAndJoin(background, e.quick()) })
		forked := async(func() error { return e.forkAndWait(background, e.quick()) })
		e.census(1, 1, 2)
		release(a)
		e.NoError(e.outcomeOf(joined))
		e.NoError(e.outcomeOf(forked))
	}},
	// Do stays off its caller if a task needs what only a worker has.
	{"FLOW-4", func(e *env) {
		e.applies(e.v.Has(Batch) || e.v.Has(State), "its tasks can run on any goroutine")
		e.roomy(1)
		for range 3 {
			task := e.quick()
			ranOn := located(task)
			e.NoError(e.do(background, task)())
			e.NotEqual(goroutine(), *ranOn)
		}
	}},
	// MaxWait ends a wait for a key, a token or a batch.
	{"FLOW-5", func(e *env) {
		e.eachDelay(func() {
			future := e.submit(e.withKey("a"))
			e.isOverdue(errorOf(future))
			e.Equal(10*ms, e.now())
		}, e.maxWait(10*ms))
	}},
	// So does the submitter's deadline, in every call.
	{"FLOW-6", func(e *env) {
		for _, way := range Ways {
			e.inCase(way.Name, func() {
				e.eachDelay(func() {
					e.ErrorIs(way.Run(e.within(ms), e.Pool, e.withKey("a")), executor.ErrCanceled)
					e.Equal(ms, e.now())
					e.Zero(e.Stats().Queued)
				})
			})
		}
	}},
	// ShutdownNow hands such tasks back at once.
	{"FLOW-7", func(e *env) {
		e.eachDelay(func() {
			tasks := e.withKeys("aaa", 0)
			e.execute(tasks...)
			e.Equal(ids(tasks...), ids(e.ShutdownNow()...))
			e.Zero(e.now())
		})
	}},
	// A pool that is shut down terminates as soon as its last waiting task is taken back.
	{"FLOW-8", func(e *env) {
		e.eachWithdrawal(func(submit func(*Task) func()) {
			e.eachRate(func(limit limiter) {
				e.roomy(2, limit(1, 1))
				e.execute(e.withKey("a"))
				withdraw := submit(e.withKey("a"))
				e.Shutdown()
				withdraw()
				e.terminates()
			})
		})
	}},
	// An elastic pool grows for no task that a worker could not start.
	{"FLOW-9", func(e *env) {
		e.only(Elastic, Eager)
		e.eachRate(func(limit limiter) {
			e.pool(1, 4, 2, limit(1, 1))
			e.execute(e.withKeys("aaa", 0)...)
			e.ErrorIs(e.Execute(e.withKey("a")), executor.ErrFull)
			e.idles()
			e.Equal(1, e.Stats().Largest)
		})
	}},
}
