package core

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/ctl"
	"github.com/poolgen/poolgen/internal/guard"
	"github.com/poolgen/poolgen/internal/sched"
)

// MaxWorkers is the most workers that a pool can have.
const MaxWorkers = ctl.MaxWorkers

// Kind is a pool's rule for starting workers.
type Kind int

// The kinds. Eager is the elastic kind in the order core, max, queue.
const (
	Fixed Kind = iota
	Cached
	Single
	Scheduled
	Elastic
	Eager
)

// Config is the union of the generated config structs, which document its fields.
type Config[T any] struct {
	Settings
	OnReject      func(ctx context.Context, task T, reason error) error
	BeforeExecute func(ctx context.Context, task T) context.Context
	AfterExecute  func(ctx context.Context, task T, err error)
	OnError       func(ctx context.Context, task T, err error)
}

// Settings is the part of a Config that does not mention the task type.
type Settings struct {
	Name               string
	Workers, Core, Max int
	Queue              int
	KeepAlive          time.Duration
	CoreTimeout        bool
	WhenFull           executor.Policy
	Timings            bool

	RunDelayedAfterShutdown       bool
	ContinuePeriodicAfterShutdown bool
	CatchUp, StopOnError          bool

	OnShutdown, OnTerminated func()
	Spawn                    func(run func()) error
}

// sizes reads the fields that the kind honours.
func (s *Settings) sizes(kind Kind) (core, most, capacity int) {
	switch kind {
	case Fixed, Scheduled:
		return s.Workers, max(s.Workers, 1), s.Queue
	case Cached:
		return 0, s.Max, 0
	case Single:
		return 1, 1, s.Queue
	default:
		return s.Core, s.Max, s.Queue
	}
}

// Faults returns all that is wrong with the settings for a pool of this kind.
func (s *Settings) Faults(kind Kind) (faults []*executor.ConfigError) {
	refuse := func(wrong bool, field, format string, args ...any) {
		if wrong {
			faults = append(faults, &executor.ConfigError{Field: field, Problem: fmt.Sprintf(format, args...)})
		}
	}
	workers := func(field string, n, least int) {
		refuse(n < least || n > MaxWorkers, field, "is %d; it must be from %d to %d", n, least, MaxWorkers)
	}
	core, most, capacity := s.sizes(kind)
	switch kind {
	case Fixed:
		workers("Workers", core, 1)
	case Cached:
		workers("Max", most, 1)
	case Single:
		refuse(s.WhenFull == executor.CallerRuns, "WhenFull", "cannot be caller_runs on a single pool: two tasks would run at once")
	case Scheduled:
		workers("Workers", core, 0)
		refuse(capacity == 0, "Queue", "cannot be 0 on a scheduled pool: no timer could wait")
		refuse(s.WhenFull == executor.CallerRuns, "WhenFull", "cannot be caller_runs on a scheduled pool: a task would start early")
		refuse(s.WhenFull == executor.DiscardOldest, "WhenFull", "cannot be discard_oldest on a scheduled pool: it would drop the timer most nearly due")
	case Elastic, Eager:
		workers("Core", core, 0)
		workers("Max", most, 1)
		refuse(core > most && most > 0, "Core", "is %d, above the maximum of %d", core, most)
		refuse(kind == Elastic && capacity == executor.Unbounded && most > max(core, 1), "Max",
			"would never be reached, because an unbounded queue never fills; bound the queue or use eager admission")
	}
	refuse(capacity < 0, "Queue", "is %d; it must be 0 or more, or unbounded", capacity)
	refuse(s.KeepAlive < 0, "KeepAlive", "is %v; it must not be negative", s.KeepAlive)
	refuse(s.KeepAlive == 0 && s.CoreTimeout, "KeepAlive", "must be above 0 when core workers time out")
	refuse(s.WhenFull < executor.Abort || s.WhenFull > executor.DiscardOldest, "WhenFull", "is %v, which is not a policy", s.WhenFull)
	refuse(s.WhenFull == executor.DiscardOldest && capacity == 0, "WhenFull", "cannot be discard_oldest without a queue to discard from")
	return faults
}

// limits returns the scheduler's part of the settings.
func (s *Settings) limits(kind Kind) sched.Limits {
	limits := sched.Limits{KeepAlive: s.KeepAlive, CoreTimeout: s.CoreTimeout, Eager: kind == Cached || kind == Eager}
	limits.Core, limits.Max, limits.Capacity = s.sizes(kind)
	if s.Spawn != nil {
		limits.Spawn = func(run func()) (err error) {
			guard.Call(func() { err = s.Spawn(run) }, func(failure error) { err = failure })
			return err
		}
	}
	return limits
}

func (s *Settings) validate(kind Kind) error {
	var errs []error
	for _, fault := range s.Faults(kind) {
		errs = append(errs, fault)
	}
	return errors.Join(errs...)
}
