package main

import (
	"fmt"
	"time"
)

func stepsFor(d time.Duration) int {
	return int(time.Duration(stepsPerMicrosecond()) * d / time.Microsecond)
}

// submitter is a load from one goroutine that does not wait for results. Either side may have work to do.
type submitter struct {
	queue                int
	inTask, betweenTasks time.Duration
}

func (s submitter) ours(n int) reading {
	handler, gap := service{stepsFor(s.inTask)}, stepsFor(s.betweenTasks)
	return timed(n, func() {
		p := must(newServicePool(handler, usual.workers, s.queue))
		for id := range n {
			check(p.Execute(id))
			burn(gap)
		}
		check(p.Close())
	})
}

func (s submitter) channel(n int) reading {
	handler, gap := service{stepsFor(s.inTask)}, stepsFor(s.betweenTasks)
	return timed(n, func() {
		tasks, drain := channelLoops(usual.workers, s.queue, func(tasks chan int) {
			for id := range tasks {
				must(handler.answer(background, id))
			}
		})
		for id := range n {
			tasks <- id
			burn(gap)
		}
		drain()
	})
}

// queueRows are the loads of one submitter: on a short queue, and at a pace that lets the workers idle.
func queueRows() []row {
	var rows []row
	for _, queue := range []int{0, 6, 100} {
		for _, work := range []time.Duration{200 * time.Nanosecond, 3 * time.Microsecond} {
			s := submitter{queue: queue, inTask: work}
			rows = append(rows, row{name: fmt.Sprintf("queue %d, tasks of %v", queue, work), n: 50_000, target: 1, headline: queue == 6,
				ours: s.ours, peers: []contender{{"channel", s.channel}}})
		}
	}
	const runTime = 100 * time.Millisecond
	for _, microseconds := range []time.Duration{1, 2, 4, 8, 50} {
		s := submitter{queue: usual.queue, betweenTasks: microseconds * time.Microsecond}
		rows = append(rows, row{name: fmt.Sprintf("paced, %v between tasks", s.betweenTasks), n: int(runTime / s.betweenTasks),
			target: 0.95, byCPU: true, headline: microseconds == 4, ours: s.ours, peers: []contender{{"channel", s.channel}}})
	}
	return append(rows, row{name: "timings on", n: 100_000, limit: 100, ours: usual.typedWith(execute, withTimings)})
}
