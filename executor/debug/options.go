package debug

import (
	"reflect"
	"time"

	"github.com/poolgen/poolgen/executor"
)

// listLength is the most tasks, and the most keys, that are shown of one pool.
const listLength = 10

// Option puts a pool on the page that [New] returns. Several options may name one pool.
type Option struct {
	pool  executor.Managed
	apply func(*view)
}

// Watch shows a pool's figures, as every other option does too.
func Watch(pool executor.Managed) Option {
	return newOption("Watch", pool, func(*view) {})
}

// Control lets whoever reaches the page pause, resume and resize a pool. Browsers cannot do
// so from another origin: see [net/http.CrossOriginProtection].
func Control(pool executor.Managed) Option {
	return newOption("Control", pool, func(v *view) { v.controlled = true })
}

// TaskLister is a pool whose tasks have the type T.
type TaskLister[T any] interface {
	executor.Managed
	Running() []executor.RunningTask[T]
}

// Tasks shows what a pool's longest-running tasks are, in describe's words. The pool needs Timings.
//
// The handler has the task while describe runs, so describe must read nothing that the handler
// writes. It may be called from several goroutines at once. Its text is cut to 200 characters,
// and if it panics the page says so in the text's place.
func Tasks[T any](pool TaskLister[T], describe func(T) string) Option {
	if describe == nil {
		panic("debug: Tasks needs a function that describes a task")
	}
	list := func() (reports []taskReport) {
		running := pool.Running()
		now := time.Now()
		for _, r := range running[:min(len(running), listLength)] {
			reports = append(reports, taskReport{Age: now.Sub(r.Since), Text: textOf(r.Task, describe)})
		}
		return reports
	}
	return newOption("Tasks", pool, func(v *view) { v.tasks = list })
}

// KeyLister is a pool whose keys have the type K.
type KeyLister[K comparable] interface {
	executor.Managed
	BusiestKeys(n int) []executor.KeyLoad[K]
}

// Keys shows a keyed pool's busiest keys, in describe's words. It treats describe as [Tasks] does.
func Keys[K comparable](pool KeyLister[K], describe func(K) string) Option {
	if describe == nil {
		panic("debug: Keys needs a function that describes a key")
	}
	list := func() []keyReport {
		reports := []keyReport{}
		for _, load := range pool.BusiestKeys(listLength) {
			reports = append(reports, keyReport{Text: textOf(load.Key, describe), Queued: load.Queued, Running: load.Running})
		}
		return reports
	}
	return newOption("Keys", pool, func(v *view) { v.keys = list })
}

func newOption(name string, pool executor.Managed, apply func(*view)) Option {
	if pool == nil {
		panic("debug: " + name + " was given a nil pool")
	}
	return Option{pool, apply}
}

// view is a pool, and what the options allow the page to do with it.
type view struct {
	pool       executor.Managed
	name       string // no other view of the handler has it
	controlled bool

	// Each is nil unless the user has said how to describe the values.
	tasks func() []taskReport
	keys  func() []keyReport
}

// shows allows for a user's wrapper around a pool, on which == could panic.
func (v *view) shows(pool executor.Managed) bool {
	return reflect.ValueOf(pool).Comparable() && v.pool == pool
}
