package harness

import (
	"cmp"
	"context"
	"iter"
	"reflect"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/kinds"
)

// adapter is a generated pool as a Pool.
type adapter[T, R, C any] struct {
	executor.Managed
	wrap   func(*Task) T
	unwrap func(T) *Task
	traits Traits
	pool   Generated[T, R, C]
}

// Adapt returns the variant of a pool with any task type. The function wrap makes
// one of the pool's tasks, a nil one from nil, and unwrap undoes that.
func Adapt[T, R, C any, P Generated[T, R, C]](traits Traits, newPool func(...func(*C)) (P, error), wrap func(*Task) T, unwrap func(T) *Task) Variant {
	return Variant{Traits: traits, Result: reflect.TypeFor[R]() == reflect.TypeFor[int](), New: func(config Config) (Pool, error) {
		a := &adapter[T, R, C]{wrap: wrap, unwrap: unwrap, traits: traits}
		if !traits.Context && config.BeforeExecute == nil {
			config.BeforeExecute = func(ctx context.Context, _ *Task) context.Context { return ctx }
		}
		pool, err := newPool(func(c *C) { a.write(c, config.withDefaults(a.read(*c))) })
		if err != nil {
			return nil, err
		}
		a.Managed, a.pool = pool, pool
		return a, nil
	}}
}

// withDefaults fills in the fields for which zero is no value.
func (c Config) withDefaults(spec Config) Config {
	c.PerKey, c.PerKeyQueue = cmp.Or(c.PerKey, spec.PerKey), cmp.Or(c.PerKeyQueue, spec.PerKeyQueue)
	c.Burst, c.PerKeyBurst = cmp.Or(c.Burst, spec.Burst), cmp.Or(c.PerKeyBurst, spec.PerKeyBurst)
	c.Retry, c.BatchSize = cmp.Or(c.Retry, spec.Retry), cmp.Or(c.BatchSize, spec.BatchSize)
	return c
}

// copyFields copies by name between config structs, leaving out nil hooks and hooks of another type.
func copyFields(to, from reflect.Value) {
	for field, value := range from.Fields() {
		target := to.FieldByName(field.Name)
		if target.IsValid() && target.Type() == field.Type && (value.Kind() != reflect.Func || !value.IsNil()) {
			target.Set(value)
		}
	}
}

func (a *adapter[T, R, C]) write(to *C, c Config) {
	var rest struct {
		Workers               int
		OnReject              func(context.Context, T, error) error
		BeforeExecute         func(context.Context, T) context.Context
		AfterExecute, OnError func(context.Context, T, error)
	}
	rest.Workers = c.Core
	if c.OnReject != nil {
		rest.OnReject = func(ctx context.Context, task T, err error) error { return c.OnReject(ctx, a.unwrap(task), err) }
	}
	if c.BeforeExecute != nil {
		rest.BeforeExecute = func(ctx context.Context, task T) context.Context {
			ctx = c.BeforeExecute(ctx, a.unwrap(task))
			if !a.traits.Context {
				a.unwrap(task).hookContext.Store(&ctx)
			}
			return ctx
		}
	}
	if c.AfterExecute != nil {
		rest.AfterExecute = func(ctx context.Context, task T, err error) { c.AfterExecute(ctx, a.unwrap(task), err) }
	}
	if c.OnError != nil {
		rest.OnError = func(ctx context.Context, task T, err error) { c.OnError(ctx, a.unwrap(task), err) }
	}
	copyFields(reflect.ValueOf(to).Elem(), reflect.ValueOf(c))
	copyFields(reflect.ValueOf(to).Elem(), reflect.ValueOf(rest))
}

func (a *adapter[T, R, C]) read(from C) (c Config) {
	copyFields(reflect.ValueOf(&c).Elem(), reflect.ValueOf(from))
	c.OnReject, c.BeforeExecute, c.AfterExecute, c.OnError = nil, nil, nil, nil
	sizes := kinds.Shape{Kind: a.traits.Kind}.Read(reflect.ValueOf(from)).Sizes()
	limits := a.traits.Kind.Definition().Limits(sizes)
	c.Core, c.Max = limits.Core, limits.Max
	return c
}

func (a *adapter[T, R, C]) Config() Config { return a.read(a.pool.Config()) }

func (a *adapter[T, R, C]) Reconfigure(edit func(*Config)) error {
	if edit == nil {
		return a.pool.Reconfigure(nil)
	}
	return a.pool.Reconfigure(func(c *C) {
		config := a.read(*c)
		edit(&config)
		a.write(c, config)
	})
}

func convert[A, B any](from []A, each func(A) B) (to []B) {
	for _, a := range from {
		to = append(to, each(a))
	}
	return to
}

func number[R any](result R, err error) (int, error) {
	n, _ := any(result).(int)
	return n, err
}

func (a *adapter[T, R, C]) Execute(task *Task) error    { return a.pool.Execute(a.wrap(task)) }
func (a *adapter[T, R, C]) TryExecute(task *Task) error { return a.pool.TryExecute(a.wrap(task)) }
func (a *adapter[T, R, C]) ShutdownNow() []*Task        { return convert(a.pool.ShutdownNow(), a.unwrap) }

func (a *adapter[T, R, C]) ExecuteContext(ctx context.Context, task *Task) error {
	return a.pool.ExecuteContext(ctx, a.wrap(task))
}

func (a *adapter[T, R, C]) ExecuteAll(ctx context.Context, tasks []*Task) (int, error) {
	return a.pool.ExecuteAll(ctx, convert(tasks, a.wrap))
}

func (a *adapter[T, R, C]) Drain(ctx context.Context) ([]*Task, error) {
	unrun, err := a.pool.Drain(ctx)
	return convert(unrun, a.unwrap), err
}

func (a *adapter[T, R, C]) Remove(match func(*Task) bool) []*Task {
	return convert(a.pool.Remove(func(task T) bool { return match(a.unwrap(task)) }), a.unwrap)
}

func (a *adapter[T, R, C]) Running() []executor.RunningTask[*Task] {
	return convert(a.pool.Running(), func(r executor.RunningTask[T]) executor.RunningTask[*Task] {
		return executor.RunningTask[*Task]{Task: a.unwrap(r.Task), Since: r.Since}
	})
}

type keyCounter interface {
	BusiestKeys(n int) []executor.KeyLoad[any]
}

func (a *adapter[T, R, C]) BusiestKeys(n int) []executor.KeyLoad[any] {
	return a.pool.(keyCounter).BusiestKeys(n)
}

type future[R any] struct{ *executor.Future[R] }

func (f future[R]) Get(ctx context.Context) (int, error) { return number(f.Future.Get(ctx)) }

func (f future[R]) Join(ctx context.Context) (int, error) { return number(f.Future.Join(ctx)) }

func (f future[R]) OnDone(callback func(int, error)) {
	if callback == nil {
		f.Future.OnDone(nil)
		return
	}
	f.Future.OnDone(func(result R, err error) { callback(number(result, err)) })
}

func (a *adapter[T, R, C]) Do(ctx context.Context, task *Task) (int, error) {
	return number(a.pool.Do(ctx, a.wrap(task)))
}

func (a *adapter[T, R, C]) Submit(ctx context.Context, task *Task) (TaskFuture, error) {
	f, err := a.pool.Submit(ctx, a.wrap(task))
	if f == nil {
		return nil, err
	}
	return future[R]{f}, err
}

func (a *adapter[T, R, C]) InvokeAll(ctx context.Context, tasks []*Task) ([]Future, error) {
	futures, err := a.pool.InvokeAll(ctx, convert(tasks, a.wrap))
	return convert(futures, func(f *executor.Future[R]) Future { return future[R]{f} }), err
}

func (a *adapter[T, R, C]) InvokeAny(ctx context.Context, tasks []*Task) (int, error) {
	return number(a.pool.InvokeAny(ctx, convert(tasks, a.wrap)))
}

// wrapAll leaves a nil input nil, so that the pool sees it.
func (a *adapter[T, R, C]) wrapAll(tasks iter.Seq[*Task]) iter.Seq[T] {
	if tasks == nil {
		return nil
	}
	return func(yield func(T) bool) { tasks(func(task *Task) bool { return yield(a.wrap(task)) }) }
}

func numbers[R any](results iter.Seq2[R, error]) iter.Seq2[int, error] {
	return func(yield func(int, error) bool) {
		results(func(result R, err error) bool { return yield(number(result, err)) })
	}
}

func (a *adapter[T, R, C]) Map(ctx context.Context, tasks iter.Seq[*Task]) iter.Seq2[int, error] {
	return numbers(a.pool.Map(ctx, a.wrapAll(tasks)))
}

func (a *adapter[T, R, C]) MapUnordered(ctx context.Context, tasks iter.Seq[*Task]) iter.Seq2[int, error] {
	return numbers(a.pool.MapUnordered(ctx, a.wrapAll(tasks)))
}

func (a *adapter[T, R, C]) Pipe(ctx context.Context, tasks iter.Seq2[*Task, error]) iter.Seq2[int, error] {
	if tasks == nil {
		return numbers(a.pool.Pipe(ctx, nil))
	}
	return numbers(a.pool.Pipe(ctx, func(yield func(T, error) bool) {
		tasks(func(task *Task, err error) bool { return yield(a.wrap(task), err) })
	}))
}

type group[T any] struct {
	*executor.Group[T]
	wrap func(*Task) T
}

func (g group[T]) Go(task *Task) error    { return g.Group.Go(g.wrap(task)) }
func (g group[T]) TryGo(task *Task) error { return g.Group.TryGo(g.wrap(task)) }

func (a *adapter[T, R, C]) Group(ctx context.Context) Group {
	return group[T]{a.pool.Group(ctx), a.wrap}
}

func (a *adapter[T, R, C]) Fork(ctx context.Context) Group {
	return group[T]{a.pool.Fork(ctx), a.wrap}
}

type scheduler[T, R any] interface {
	Schedule(time.Duration, T) (*executor.Timer[R], error)
	ScheduleAt(time.Time, T) (*executor.Timer[R], error)
	ScheduleAtFixedRate(first, period time.Duration, task T) (*executor.Timer[R], error)
	ScheduleWithFixedDelay(first, delay time.Duration, task T) (*executor.Timer[R], error)
	ScheduleOn(executor.Schedule, T) (*executor.Timer[R], error)
}

type timer[R any] struct{ *executor.Timer[R] }

func (t timer[R]) Get(ctx context.Context) (int, error) { return number(t.Timer.Get(ctx)) }

func asTimer[R any](t *executor.Timer[R], err error) (Timer, error) {
	if t == nil {
		return nil, err
	}
	return timer[R]{t}, err
}

func (a *adapter[T, R, C]) scheduler() scheduler[T, R] { return a.pool.(scheduler[T, R]) }

func (a *adapter[T, R, C]) Schedule(delay time.Duration, task *Task) (Timer, error) {
	return asTimer(a.scheduler().Schedule(delay, a.wrap(task)))
}

func (a *adapter[T, R, C]) ScheduleAt(at time.Time, task *Task) (Timer, error) {
	return asTimer(a.scheduler().ScheduleAt(at, a.wrap(task)))
}

func (a *adapter[T, R, C]) ScheduleAtFixedRate(first, period time.Duration, task *Task) (Timer, error) {
	return asTimer(a.scheduler().ScheduleAtFixedRate(first, period, a.wrap(task)))
}

func (a *adapter[T, R, C]) ScheduleWithFixedDelay(first, delay time.Duration, task *Task) (Timer, error) {
	return asTimer(a.scheduler().ScheduleWithFixedDelay(first, delay, a.wrap(task)))
}

func (a *adapter[T, R, C]) ScheduleOn(schedule executor.Schedule, task *Task) (Timer, error) {
	return asTimer(a.scheduler().ScheduleOn(schedule, a.wrap(task)))
}
