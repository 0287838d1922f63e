package cell

import (
	"context"
	"log/slog"
	"runtime/debug"
	"time"
)

// NewPromise returns a cell that belongs to no pool. Complete gives it its result.
func NewPromise[R any]() *Cell[R] {
	p := new(struct {
		cell   Cell[R]
		origin Origin
		home   Home
	})
	p.home.Pool = noPool{}
	p.origin = Origin{Kind: Promised, Home: &p.home}
	p.cell.Job.Origin, p.cell.Job.Parent = &p.origin, context.Background()
	return &p.cell
}

// Complete gives a promise its result, and reports false if it has one or was canceled.
func (c *Cell[R]) Complete(value R, err error) bool {
	if !c.Job.Start() {
		return false
	}
	c.Value = value
	return c.Job.End(Running, c.Job.Returned(err, false))
}

// noPool is the Pool of a promise.
type noPool struct{}

func (noPool) Stop(j *Job) bool                    { return j.End(Queued, Outcome{Phase: Canceled}) }
func (noPool) Expire(*Job)                         {}
func (noPool) Awaited()                            {}
func (noPool) RunHere(context.Context, *Job)       {}
func (noPool) StopTimer(*Job) bool                 { return false }
func (noPool) Delay(*Job) time.Duration            { return 0 }
func (noPool) Reschedule(*Job, time.Duration) bool { return false }
func (noPool) DelayTermination() func()            { return func() {} }

func (noPool) RunCallback(callback func()) {
	defer func() {
		value := recover()
		if value != nil {
			slog.Error("OnDone failed", "panic", value, "stack", string(debug.Stack()))
		}
	}()
	callback()
}
