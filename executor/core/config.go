package core

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/guard"
	"github.com/poolgen/poolgen/internal/kinds"
	"github.com/poolgen/poolgen/internal/sched"
)

// Kind is a pool's rule for starting workers.
type Kind = kinds.Kind

// Shape is a pool's kind, and the parts of flow control that its spec names.
type Shape = kinds.Shape

// The kinds. Eager is the elastic kind in the order core, max, queue.
const (
	Fixed     = kinds.Fixed
	Cached    = kinds.Cached
	Single    = kinds.Single
	Scheduled = kinds.Scheduled
	Elastic   = kinds.Elastic
	Eager     = kinds.Eager
)

// Config is the union of the generated config structs, which document its fields.
// It has a field for each entry of [kinds.Fields].
type Config[T any] struct {
	UntypedConfig
	OnReject      func(ctx context.Context, task T, reason error) error
	BeforeExecute func(ctx context.Context, task T) context.Context
	AfterExecute  func(ctx context.Context, task T, err error)
	OnError       func(ctx context.Context, task T, err error)
}

// UntypedConfig is the part of a Config that does not mention the task type.
type UntypedConfig struct {
	Name               string
	Workers, Core, Max int
	Queue              int
	KeepAlive          time.Duration
	CoreTimeout        bool
	WhenFull           executor.Policy
	Timings            bool

	Timeout, MaxWait time.Duration
	Shed             bool

	PerKey, PerKeyQueue int
	Coalesce            bool
	Rate, PerKeyRate    float64
	Burst, PerKeyBurst  int
	Retry               executor.Retry
	BatchSize           int
	BatchWait           time.Duration

	RunDelayedAfterShutdown       bool
	ContinuePeriodicAfterShutdown bool
	CatchUp, StopOnError          bool

	OnShutdown, OnTerminated func()
	Spawn                    func(run func()) error
}

// sizes reads the fields that the kind honours.
func (c *UntypedConfig) sizes(kind Kind) (core, most, capacity int) {
	limits := kind.Definition().Limits(kinds.Sizes{Workers: c.Workers, Core: c.Core, Max: c.Max, Queue: c.Queue})
	return limits.Core, limits.Max, limits.Capacity
}

// values returns the keyed fields that a pool of this shape has.
func (c *UntypedConfig) values(shape kinds.Shape) kinds.Values {
	return shape.Read(reflect.ValueOf(c).Elem())
}

// limits returns the scheduler's part of the settings.
func (c *UntypedConfig) limits(kind Kind) sched.Limits {
	limits := sched.Limits{KeepAlive: c.KeepAlive, CoreTimeout: c.CoreTimeout, Eager: kind.Definition().GrowsFirst}
	limits.Core, limits.Max, limits.Capacity = c.sizes(kind)
	if c.Spawn != nil {
		limits.Spawn = func(run func()) (err error) {
			guard.Call(func() { err = c.Spawn(run) }, func(failure error) { err = failure })
			return err
		}
	}
	return limits
}

func (c *UntypedConfig) validate(shape Shape, nameOf func(*kinds.Field) string) error {
	var errs []error
	for _, fault := range shape.Faults(c.values(shape)) {
		errs = append(errs, &executor.ConfigError{Field: nameOf(fault.Field), Problem: fault.Problem})
	}
	return errors.Join(errs...)
}

// goName and settingsKey are the two ways in which a caller may have named a field.
func goName(f *kinds.Field) string      { return f.Name }
func settingsKey(f *kinds.Field) string { return cmp.Or(f.Key, f.Name) }
