package harness

import (
	"context"
	"fmt"
	"testing/synctest"
	"time"

	"github.com/poolgen/poolgen/executor"
)

// repeats is how often a row repeats a race that a wrong pool could win by luck.
const repeats = 10

// blockedOn starts a submit, and checks that it waits for room.
func (e *env) blockedOn(submit func() error) <-chan error {
	e.t.Helper()
	call := async(submit)
	e.Empty(call, "the submitter is blocked")
	return call
}

// waitingForRoom blocks a submitter whatever the pool's policy.
func (e *env) waitingForRoom(task *Task) <-chan error {
	e.t.Helper()
	return e.blockedOn(func() error { _, err := e.ExecuteAll(background, []*Task{task}); return err })
}

func (e *env) blockedSchedule(delay time.Duration, task *Task) <-chan error {
	e.t.Helper()
	return e.blockedOn(func() error { _, err := e.Schedule(delay, task); return err })
}

var fairnessRows = []row{
	// Room goes to blocked submitters in order of arrival, whatever their calls and their tasks' ranks.
	{"FAIR-1", func(e *env) {
		e.tight(e.when(executor.Block))
		blockers := e.block(1 + e.Config().Queue)
		var calls []<-chan error
		for i, submit := range []func(*Task) error{
			e.Execute,
			e.Group(background).Go,
			func(task *Task) error { _, err := e.Submit(e.t.Context(), task); return err },
			func(task *Task) error { _, err := e.ExecuteAll(background, []*Task{task}); return err },
			e.Execute,
		} {
			b := e.blocker()
			b.Rank = -i
			blockers = append(blockers, b)
			calls = append(calls, e.blockedOn(func() error { return submit(b.Task) }))
		}
		for i, call := range calls {
			release(blockers[i])
			e.NoError(e.outcomeOf(call))
			for _, later := range calls[i+1:] {
				e.Empty(later)
			}
		}
	}},
	// A handler's TryExecute does not take the place that its own task has just left.
	{"FAIR-2", func(e *env) {
		for range repeats {
			e.pool(1, 1, 1)
			a, tried := e.block(1)[0], make(chan error, 1)
			e.execute(e.doing(func() { tried <- e.TryExecute(e.quick()) }))
			call := e.waitingForRoom(e.quick())
			release(a)
			e.ErrorIs(e.outcomeOf(tried), executor.ErrFull)
			e.NoError(e.outcomeOf(call))
		}
	}},
	// No newcomer takes the room that a cancel, a removal or growth has just made.
	{"FAIR-3", func(e *env) {
		for freeName, free := range map[string]func(Future){
			"Cancel":      func(queued Future) { queued.Cancel() },
			"Remove":      func(Future) { e.Remove(func(*Task) bool { return true }) },
			"Reconfigure": func(Future) { e.NoError(e.Reconfigure(func(c *Config) { c.Queue++ })) },
		} {
			newcomers := e.policyWays()
			newcomers["TryExecute"] = func(task *Task) error { return e.TryExecute(task) }
			newcomers["TryGo"] = func(task *Task) error { return e.Group(background).TryGo(task) }
			for name, submit := range newcomers {
				e.inCase(fmt.Sprintf("%s after %s", name, freeName), func() {
					_, _, queued := e.full()
					call := e.waitingForRoom(e.quick())
					free(queued)
					e.ErrorIs(submit(e.quick()), executor.ErrFull)
					e.NoError(e.outcomeOf(call))
				})
			}
		}
	}},
	// With no queue, a worker that comes free goes to the blocked submitter.
	{"FAIR-4", func(e *env) {
		e.needsHandOff()
		for range repeats {
			e.NoError(e.try(1, 1, 0))
			a := e.blocker()
			running := e.submit(a.Task)
			call := e.waitingForRoom(e.blocker().Task)
			close(a.gate)
			e.NoError(errorOf(running))
			e.ErrorIs(e.TryExecute(e.quick()), executor.ErrFull)
			e.NoError(e.outcomeOf(call))
		}
	}},
	// A submitter that gives up passes its turn on, and room that nobody waits for is anyone's.
	{"FAIR-5", func(e *env) {
		_, _, queued := e.full(e.when(executor.Block))
		first := e.blockedOn(func() error { return e.ExecuteContext(e.within(ms), e.quick()) })
		second := e.blockedSubmit(e.quick())
		pass(ms)
		e.ErrorIs(e.outcomeOf(first), context.DeadlineExceeded)
		e.NoError(e.Reconfigure(func(c *Config) { c.Queue++ }))
		queued.Cancel()
		e.NoError(e.TryExecute(e.quick()))
		e.NoError(e.outcomeOf(second))
	}},
	// A blocked Schedule and a blocked Execute get the queue's room in order of arrival.
	{"FAIR-6", func(e *env) {
		e.only(Scheduled)
		schedule := func() <-chan error { return e.blockedSchedule(time.Hour, e.quick()) }
		execute := func() <-chan error { return e.blockedSubmit(e.quick()) }
		for _, order := range [][2]func() <-chan error{{schedule, execute}, {execute, schedule}} {
			e.pool(1, 1, 1, e.when(executor.Block))
			blockers := e.block(2)
			first, second := order[0](), order[1]()
			release(blockers[0])
			e.NoError(e.outcomeOf(first))
			e.Empty(second)
		}
	}},
	// An Execute passes a blocked Schedule by going to a free worker, but not into the queue.
	{"FAIR-7", func(e *env) {
		e.only(Scheduled)
		for range repeats {
			e.pool(1, 1, 1, e.when(executor.Block))
			pending := e.armed(e.Schedule(time.Hour, e.quick()))
			call := e.blockedSchedule(time.Hour, e.quick())
			a := e.blocker()
			e.NoError(e.TryExecute(a.Task))
			synctest.Wait()
			e.Equal(1, a.Runs())
			e.Empty(call)
			pending.Cancel()
			e.ErrorIs(e.TryExecute(e.quick()), executor.ErrFull)
			e.NoError(e.outcomeOf(call))
		}
	}},
}
