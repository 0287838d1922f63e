package debug

import (
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/kinds"
)

// report is the JSON that the handler serves. The page has no other source.
type report struct {
	Time  time.Time    `json:"time"`
	Pools []poolReport `json:"pools"`
}

type poolReport struct {
	Name      string            `json:"name"`
	Stats     executor.Stats    `json:"stats"`
	Outcomes  map[string]uint64 `json:"outcomes"`
	Limits    limits            `json:"limits"`
	Settings  executor.Settings `json:"settings"`
	Timings   executor.Timings  `json:"timings,omitzero"`
	Tasks     []taskReport      `json:"tasks"`         // the oldest first
	Keys      []keyReport       `json:"keys,omitzero"` // the busiest first
	Resizable []string          `json:"resizable,omitzero"`
	Control   bool              `json:"control"`
}

// limits has null for no limit, where Stats has a large number that depends on the platform.
type limits struct {
	Workers *int `json:"workers"`
	Queue   *int `json:"queue"`
}

type taskReport struct {
	Age  time.Duration `json:"age_ns"`
	Text string        `json:"text,omitzero"`
}

type keyReport struct {
	Text    string `json:"text"`
	Queued  int    `json:"queued"`
	Running int    `json:"running"`
}

func newReport(views []*view) report {
	r := report{Time: time.Now(), Pools: []poolReport{}}
	for _, v := range views {
		r.Pools = append(r.Pools, v.report())
	}
	return r
}

func (v *view) report() poolReport {
	stats := v.pool.Stats()
	r := poolReport{
		Name: v.name, Stats: stats, Outcomes: stats.Outcomes(), Settings: v.pool.Settings(), Timings: v.pool.Timings(),
		Limits: limits{Workers: limit(stats.MaxWorkers, kinds.MaxWorkers), Queue: limit(stats.Capacity, executor.Unbounded)},
		Tasks:  []taskReport{}, Control: v.controlled,
	}
	if v.tasks != nil {
		r.Tasks = append(r.Tasks, v.tasks()...)
	} else {
		for _, age := range r.Timings.Longest {
			r.Tasks = append(r.Tasks, taskReport{Age: age})
		}
	}
	if v.keys != nil {
		r.Keys = v.keys()
	}
	if v.controlled {
		r.Resizable = sizesIn(r.Settings)
	}
	return r
}

func limit(n, none int) *int {
	if n == none {
		return nil
	}
	return &n
}
