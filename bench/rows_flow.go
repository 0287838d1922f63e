package main

import (
	"errors"
	"sync"
	"time"

	"github.com/destel/rill"
	"golang.org/x/time/rate"
	"k8s.io/client-go/util/workqueue"

	"github.com/poolgen/poolgen/executor"
)

const retryPause = time.Millisecond

// errFirstTry asks for an exact pause, since jitter would make ours shorter than the peer's.
var errFirstTry = executor.RetryAfter(errors.New("the first try fails"), retryPause)

// failures says of each task whether it has failed yet.
type failures []bool

func (failed failures) markAtSecondTry(id int) error {
	if !failed[id] {
		failed[id] = true
		return errFirstTry
	}
	mark(id)
	return nil
}

// retryOnce has an unbounded queue, as the workqueue does.
func retryOnce(n int) reading {
	failed := make(failures, n)
	return timed(n, func() { flood(must(newRetryPool(failed, usual.workers, executor.Unbounded)), n) })
}

// retryOnWorkqueue has only the backoff of the default limiter, whose token bucket would bind.
// It counts the tasks itself, because a shutdown drops those that wait for a retry.
func retryOnWorkqueue(n int) reading {
	failed := make(failures, n)
	return timed(n, func() {
		q := workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[int](retryPause, time.Second))
		var unfinished sync.WaitGroup
		unfinished.Add(n)
		wait := serveQueue(q, func(id int) {
			err := failed.markAtSecondTry(id)
			if err != nil {
				q.AddRateLimited(id)
				return
			}
			q.Forget(id)
			unfinished.Done()
		})
		for id := range n {
			q.Add(id)
		}
		unfinished.Wait()
		q.ShutDown()
		wait()
	})
}

// These limits are finite, so that both sides count tokens, and too high for either to reach.
const looseRate, looseBurst = 1e9, million

func underLooseRate(n int) reading {
	return timed(n, func() {
		flood(must(newRatePool(mark, usual.workers, usual.queue, func(c *ratePoolConfig) { c.Rate, c.Burst = looseRate, looseBurst })), n)
	})
}

// limiterInWorkers waits for a token at a task's start, as our pool does.
func limiterInWorkers(n int) reading {
	return timed(n, func() {
		limiter := rate.NewLimiter(looseRate, looseBurst)
		tasks, drain := channelLoops(usual.workers, usual.queue, func(tasks chan int) {
			for id := range tasks {
				check(limiter.Wait(background))
				mark(id)
			}
		})
		for id := range n {
			tasks <- id
		}
		drain()
	})
}

// These repeat the spec of batchPool.
const batchSize, batchWait = 100, 10 * time.Millisecond

func markBatch(ids []int) {
	for _, id := range ids {
		mark(id)
	}
}

func batchesOnPool(n int) reading {
	return timed(n, func() { flood(must(newBatchPool(usual.workers, usual.queue)), n) })
}

// fillBatch adds tasks to a batch until it is full, the timer fires or the channel is closed.
// It tries a plain receive first, which costs much less than a select on two channels.
func fillBatch(batch []int, tasks <-chan int, timer *time.Timer) []int {
	for len(batch) < batchSize {
		var id int
		var isOpen bool
		select {
		case id, isOpen = <-tasks:
		default:
			select {
			case id, isOpen = <-tasks:
			case <-timer.C:
			}
		}
		if !isOpen {
			break
		}
		batch = append(batch, id)
	}
	return batch
}

// batchesOnChannel has each worker gather its own batches, with one slice and one timer.
func batchesOnChannel(n int) reading {
	return timed(n, func() {
		tasks, drain := channelLoops(usual.workers, usual.queue, func(tasks chan int) {
			batch, timer := make([]int, 0, batchSize), time.NewTimer(batchWait)
			for first := range tasks {
				timer.Reset(batchWait)
				markBatch(fillBatch(append(batch, first), tasks, timer))
			}
		})
		for id := range n {
			tasks <- id
		}
		drain()
	})
}

// batchesOnRill feeds rill from a buffered channel, since its own sources have no buffer.
func batchesOnRill(n int) reading {
	return timed(n, func() {
		tasks := make(chan rill.Try[int], usual.queue)
		go func() {
			for id := range n {
				tasks <- rill.Try[int]{Value: id}
			}
			close(tasks)
		}()
		check(rill.ForEach(rill.Batch(tasks, batchSize, batchWait), usual.workers, func(ids []int) error {
			markBatch(ids)
			return nil
		}))
	})
}

// flowRows are the loads with retries, a rate and batches.
func flowRows() []row {
	return []row{
		{name: "one retry after 1ms", n: 100_000, target: 4, headline: true,
			ours: retryOnce, peers: []contender{{"workqueue", retryOnWorkqueue}}},
		{name: "a rate that does not bind", n: million / 2, target: 2,
			ours: underLooseRate, peers: []contender{{"rate.Wait", limiterInWorkers}}},
		{name: "batches of 100", n: million, target: 5, headline: true,
			ours: batchesOnPool, peers: []contender{{"channel", batchesOnChannel}, {"rill", batchesOnRill}}},
	}
}
