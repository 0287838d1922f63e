package cell

import (
	"context"
	"runtime/pprof"
	"time"

	"github.com/poolgen/poolgen/internal/taskctx"
)

// A handler's context is a second type over its job, so it costs nothing until
// somebody asks for its channel or finds it ended. There is one type for each way
// in which such a context can end.

// ContextOwner returns the job whose context this one's handler gets.
func (j *Job) ContextOwner() *Job {
	if j.Origin.Shared != nil {
		return j.Origin.Shared
	}
	return j
}

// Context returns the job's own context.
func (j *Job) Context() context.Context {
	switch j.Origin.Kind {
	case Values, Executed:
		return (*valuesContext)(j)
	case Called:
		return (*callContext)(j)
	default:
		return (*taskContext)(j)
	}
}

// The keys under which a handler's context gives its job, and its pool's Home.
type (
	jobKey  struct{}
	homeKey struct{}
)

// value answers for the job's context. The standard context that ends it is only made if asked for.
func (j *Job) value(key any, canceler func() context.Context) any {
	switch key {
	case jobKey{}:
		return j
	case homeKey{}:
		return j.Origin.Home
	case taskctx.RetriesKey{}: // a subtask has attempts of its own
		return 0
	case taskctx.CancelKey:
		return canceler().Value(key)
	case taskctx.LabelsKey:
		if j.word.Load()&inPlace == 0 { // pprof.Do must leave any other goroutine as it found it
			return pprof.WithLabels(j.Parent, j.Origin.Home.labels).Value(key)
		}
	}
	return j.Parent.Value(key)
}

const contextName = "executor task context"

// valuesContext has the submitter's values, and ends when the pool stops.
type valuesContext Job

func (c *valuesContext) canceler() context.Context   { return c.Origin.Home.Stopper.Context() }
func (c *valuesContext) Deadline() (time.Time, bool) { return time.Time{}, false }
func (c *valuesContext) Done() <-chan struct{}       { return c.canceler().Done() }
func (c *valuesContext) Err() error                  { return c.canceler().Err() }
func (c *valuesContext) Value(key any) any           { return (*Job)(c).value(key, c.canceler) }
func (c *valuesContext) String() string              { return contextName }

// callContext ends with its parent, or when the pool stops.
type callContext Job

func (c *callContext) Deadline() (time.Time, bool) { return c.Parent.Deadline() }
func (c *callContext) Done() <-chan struct{}       { return c.canceler().Done() }
func (c *callContext) Value(key any) any           { return (*Job)(c).value(key, c.canceler) }
func (c *callContext) String() string              { return contextName }

func (c *callContext) Err() error {
	if (*Job)(c).extra() == nil && c.Parent.Err() == nil && c.Origin.Home.Stopper.Context().Err() == nil {
		return nil
	}
	return c.canceler().Err()
}

func (c *callContext) canceler() context.Context {
	x := (*Job)(c).needExtra()
	x.mu.Lock()
	joined := x.joined
	x.mu.Unlock()
	if joined != nil {
		return joined
	}
	joined = c.Origin.Home.Stopper.Join(c.Parent)
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.joined == nil {
		x.joined = joined
	}
	return x.joined
}

// taskContext ends with its parent, when its task is interrupted, or when its task has ended.
type taskContext Job

func (c *taskContext) canceler() context.Context   { return (*Job)(c).ownScope() }
func (c *taskContext) Deadline() (time.Time, bool) { return c.Parent.Deadline() }
func (c *taskContext) Done() <-chan struct{}       { return c.canceler().Done() }
func (c *taskContext) Value(key any) any           { return (*Job)(c).value(key, c.canceler) }
func (c *taskContext) String() string              { return contextName }

func (c *taskContext) Err() error {
	if (*Job)(c).extra() == nil && !(*Job)(c).Phase().Final() && c.Parent.Err() == nil {
		return nil
	}
	return c.canceler().Err()
}

// Interrupt ends the context of a job that has started, and of the tasks submitted with it.
func (j *Job) Interrupt(cause error) {
	switch j.Origin.Kind {
	case Values, Executed: // the pool's Stopper ends these
	case Called:
		(*callContext)(j).canceler() // the Stopper ends this too, but it must know now whether the parent came first
		j.subtaskScope().Cancel(cause)
	default:
		j.subtaskScope().Cancel(cause)
		j.ownScope().Cancel(cause)
	}
}
