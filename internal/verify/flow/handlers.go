package flow

import (
	"context"

	"github.com/poolgen/poolgen/internal/verify/harness"
)

func keyOf(t *harness.Task) any     { return t.KeyOf() }
func byRank(a, b *harness.Task) int { return a.Compare(b) }

// service is the receiver of every pool here. It has the bodies that a check has put in its config.
type service struct {
	handleBatch func(context.Context, []*harness.Task) ([]int, error)
	openState   func(context.Context) (harness.WorkerState, error)
}

func (*service) run(ctx context.Context, t *harness.Task) (int, error) { return t.Run(ctx) }

func (s *service) runBatch(ctx context.Context, tasks []*harness.Task) ([]int, error) {
	if s.handleBatch == nil {
		return harness.RunAll(ctx, tasks)
	}
	return s.handleBatch(ctx, tasks)
}

func (s *service) open(ctx context.Context) (opened *state, err error) {
	opened = &state{service: s}
	if s.openState != nil {
		opened.does, err = s.openState(ctx)
	}
	return opened, err
}

// state is one worker's.
type state struct {
	service *service
	does    harness.WorkerState
}

func (s *state) use(t *harness.Task) {
	if s.does.Use != nil {
		s.does.Use(t)
	}
}

func (s *state) run(ctx context.Context, t *harness.Task) (int, error) {
	s.use(t)
	return t.Run(ctx)
}

func (s *state) runBatch(ctx context.Context, tasks []*harness.Task) ([]int, error) {
	for _, t := range tasks {
		s.use(t)
	}
	return s.service.runBatch(ctx, tasks)
}

func (s *state) Close(ctx context.Context) error {
	if s.does.Close == nil {
		return nil
	}
	return s.does.Close(ctx)
}
