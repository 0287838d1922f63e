package harness

import "github.com/poolgen/poolgen/executor"

// ranked fills a priority queue behind a blocker.
func (e *env) ranked(queue int, ranks []int, options ...option) (*blocker, []*Task, []Future) {
	e.applies(e.v.Ordered, "its queue is not a priority queue")
	e.pool(1, 1, queue, options...)
	a := e.block(1)[0]
	tasks := convert(ranks, e.withRank)
	return a, tasks, convert(tasks, e.submit)
}

func (e *env) withRank(rank int) *Task {
	task := e.quick()
	task.Rank = rank
	return task
}

var priorityRows = []row{
	// The most urgent runs first, and ties keep their order.
	{"PRIO-1", func(e *env) {
		a, t, futures := e.ranked(10, []int{3, 1, 2, 1, 3, 0, 2})
		e.True(futures[2].Cancel())
		release(a)
		e.Equal(ids(a.Task, t[5], t[1], t[3], t[6], t[0], t[4]), e.started())
	}},
	// discard_oldest drops the least urgent, which may be the newcomer.
	{"PRIO-2", func(e *env) {
		a, t, futures := e.ranked(3, []int{1, 5, 3}, e.when(executor.DiscardOldest))
		urgent := e.withRank(2)
		e.execute(urgent)
		e.fails(futures[1], executor.ErrDiscarded)
		e.fails(e.submit(e.withRank(9)), executor.ErrDiscarded)
		release(a)
		e.Equal(ids(a.Task, t[0], urgent, t[2]), e.started())
	}},
	{"PRIO-3", func(e *env) {
		_, t, _ := e.ranked(10, []int{2, 0, 2, 1, 3})
		e.Equal([]*Task{t[3], t[4]}, e.Remove(func(task *Task) bool { return task.Rank%2 == 1 }))
		e.Equal([]*Task{t[1], t[0], t[2]}, e.ShutdownNow())
	}},
	// A comparison that panics refuses the newcomer, and loses no other task.
	{"PRIO-4", func(e *env) {
		a, t, _ := e.ranked(10, []int{3, 1, 2})
		e.isPanic(e.Execute(e.withRank(Unordered)))
		release(a)
		e.Equal(ids(a.Task, t[1], t[2], t[0]), e.started())
	}},
	// One that calls runtime.Goexit ends the submitter's goroutine, and nothing else.
	{"PRIO-5", func(e *env) {
		a, t, _ := e.ranked(10, []int{3, 1, 2})
		exited := make(chan struct{})
		go func() {
			defer close(exited)
			e.Fail("Execute returned", e.Execute(e.withRank(Exiting)))
		}()
		<-exited
		e.EqualValues(1, e.Stats().Rejected)
		release(a)
		e.Equal(ids(a.Task, t[1], t[2], t[0]), e.started())
	}},
	// Tasks whose order stops working while they are queued all run.
	{"PRIO-6", func(e *env) {
		a, t, _ := e.ranked(10, []int{3, 1, 2, 5, 4, 6})
		t[0].Rank = Unordered
		release(a)
		e.Equal([]int{1, 1, 1, 1, 1, 1}, runs(t...))
	}},
	// A newcomer that ties with the least urgent replaces the one that would have run last.
	{"PRIO-7", func(e *env) {
		a, t, futures := e.ranked(3, []int{5, 1, 5}, e.when(executor.DiscardOldest))
		newcomer := e.withRank(5)
		e.execute(newcomer)
		e.fails(futures[2], executor.ErrDiscarded)
		release(a)
		e.Equal(ids(a.Task, t[1], t[0], newcomer), e.started())
	}},
}
