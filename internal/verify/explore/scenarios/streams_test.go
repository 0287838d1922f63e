//go:build explore

package scenarios

import (
	"errors"
	"slices"

	"github.com/poolgen/poolgen/internal/verify/explore/sched"
	"github.com/poolgen/poolgen/internal/verify/explore/shim/context"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

var streamScenarios = []scenario{
	// The window has two slots, so the third task uses a slot and a job again.
	{"Map", fixed, func(w *world) {
		w.pool(1, 1, 2)
		tasks := inputs(w.quick(), w.quick(), w.quick())
		got, err := w.consume(w.Map(background, tasks), 0)
		expect(slices.Equal(got, []int{0, 1, 2}) && err == nil, "Map yielded %v, %v", got, err)
	}},
	{"Map-break", fixed, func(w *world) {
		w.pool(1, 1, 2)
		got, err := w.consume(w.Map(background, inputs(w.quick(), w.quick())), 1)
		expect(slices.Equal(got, []int{0}) && err == nil, "Map yielded %v, %v", got, err)
	}},
	{"MapUnordered", fixed, func(w *world) {
		w.pool(1, 1, 2)
		got, err := w.consume(w.MapUnordered(background, inputs(w.quick(), w.quick())), 0)
		slices.Sort(got)
		expect(slices.Equal(got, []int{0, 1}) && err == nil, "MapUnordered yielded %v, %v", got, err)
	}},
	{"MapUnordered-break", fixed, func(w *world) {
		w.pool(1, 1, 2)
		got, err := w.consume(w.MapUnordered(background, inputs(w.quick(), w.quick())), 1)
		expect(len(got) == 1 && err == nil, "MapUnordered yielded %v, %v", got, err)
	}},
	{"Pipe-task-fails", fixed, func(w *world) {
		w.pool(1, 1, 2)
		a, b := w.task(func(context.Context) error { return errTask }), w.quick()
		got, err := w.consume(w.Pipe(background, func(yield func(*harness.Task, error) bool) {
			_ = yield(a.Task, nil) && yield(b.Task, nil)
		}), 0)
		expect(len(got) == 0 && errors.Is(err, errTask), "Pipe yielded %v, %v", got, err)
	}},
	{"Pipe-input-fails", fixed, func(w *world) {
		w.pool(1, 1, 2)
		a := w.quick()
		got, err := w.consume(w.Pipe(background, func(yield func(*harness.Task, error) bool) {
			_ = yield(a.Task, nil) && yield(nil, errTask)
		}), 0)
		expect(slices.Equal(got, []int{0}) && errors.Is(err, errTask), "Pipe yielded %v, %v", got, err)
	}},
}

func inputs(tasks ...*task) func(func(*harness.Task) bool) {
	return func(yield func(*harness.Task) bool) {
		for _, t := range tasks {
			if !yield(t.Task) {
				return
			}
		}
	}
}

// consume races a loop over a stream, and returns its results and its last error. If most is
// above 0, the loop is left after so many results. It must leave no work behind either way.
func (w *world) consume(stream func(func(int, error) bool), most int) (results []int, last error) {
	clean := false
	sched.Race(func() {
		for result, err := range stream {
			if err != nil {
				last = err
				continue
			}
			results = append(results, result)
			if len(results) == most {
				break
			}
		}
		clean = w.running.Load() == 0 && w.Stats().Queued == 0
	})
	expect(clean, "the loop yielded %v, and did not end or left work behind", results)
	return results, last
}
