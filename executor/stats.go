package executor

import (
	"log/slog"
	"strings"
)

// Stats is a snapshot of a pool. Its counters never fall, and
//
//	Accepted = Completed + Discarded + Canceled + Returned + Queued + Active
type Stats struct {
	State   State `json:"state"`
	Paused  bool  `json:"paused"`
	Workers int   `json:"workers"` // workers now, idle or not
	Busy    int   `json:"busy"`    // those that run a task or a batch, or have lent their place to Do
	Active  int   `json:"active"`  // tasks running, on workers or in place
	Largest int   `json:"largest"` // the most workers there have been
	Queued  int   `json:"queued"`  // tasks and timers that no worker has taken
	Blocked int   `json:"blocked"` // submitters that wait for room

	MaxWorkers int `json:"max_workers"` // the most workers that the config allows
	Capacity   int `json:"capacity"`    // of the queue, or Unbounded

	Accepted  uint64 `json:"accepted"`   // each run of a periodic task counts
	Completed uint64 `json:"completed"`  // started and ended, in any way
	Failed    uint64 `json:"failed"`     // the part of Completed with an error or a panic
	Rejected  uint64 `json:"rejected"`   // refused; not part of Accepted
	Discarded uint64 `json:"discarded"`  // dropped without running; see ErrDiscarded
	Canceled  uint64 `json:"canceled"`   // canceled while they were queued
	Returned  uint64 `json:"returned"`   // handed back by ShutdownNow, Drain or Remove
	CallerRan uint64 `json:"caller_ran"` // run by their submitters; not part of Accepted
	Retried   uint64 `json:"retried"`    // attempts that failed and were queued again
	Late      uint64 `json:"late"`       // tasks that finished after their contexts had ended
}

// Outcomes counts the tasks that have ended by how they did, each task once.
func (s Stats) Outcomes() map[string]uint64 {
	return map[string]uint64{
		"succeeded": s.Completed - s.Failed, "failed": s.Failed, "rejected": s.Rejected, "discarded": s.Discarded,
		"canceled": s.Canceled, "returned": s.Returned, "caller_ran": s.CallerRan,
	}
}

// LogValue logs the fields under their JSON names.
func (s Stats) LogValue() slog.Value {
	return slog.GroupValue(
		slog.String("state", s.State.String()), slog.Bool("paused", s.Paused),
		slog.Int("workers", s.Workers), slog.Int("busy", s.Busy), slog.Int("active", s.Active),
		slog.Int("largest", s.Largest), slog.Int("queued", s.Queued), slog.Int("blocked", s.Blocked),
		slog.Int("max_workers", s.MaxWorkers), slog.Int("capacity", s.Capacity),
		slog.Uint64("accepted", s.Accepted), slog.Uint64("completed", s.Completed),
		slog.Uint64("failed", s.Failed), slog.Uint64("rejected", s.Rejected),
		slog.Uint64("discarded", s.Discarded), slog.Uint64("canceled", s.Canceled),
		slog.Uint64("returned", s.Returned), slog.Uint64("caller_ran", s.CallerRan),
		slog.Uint64("retried", s.Retried), slog.Uint64("late", s.Late),
	)
}

// String returns the fields as name=value pairs on one line.
func (s Stats) String() string {
	var pairs []string
	for _, attr := range s.LogValue().Group() {
		pairs = append(pairs, attr.String())
	}
	return strings.Join(pairs, " ")
}
