// Package jobs is the server example without its flags and signals.
package jobs

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/poolgen/poolgen/executor"
)

//go:generate go tool poolgen

// Server answers its clients by running their jobs in a pool.
type Server struct {
	http.Handler
	Pool *Renderer
	work Func

	mu          sync.Mutex
	interrupted []Job
}

// NewServer starts a pool that calls work for each job. The settings override those of pools.yaml.
func NewServer(work Func, deadline time.Duration, settings executor.Settings) (s *Server, err error) {
	s = &Server{work: work}
	s.Pool, err = NewRenderer(s, func(c *RendererConfig) {
		c.OnReject = func(_ context.Context, _ Job, reason error) error { return fmt.Errorf("%w: %w", ErrRefused, reason) }
	})
	if err != nil {
		return nil, err
	}
	s.Handler = NewHandler(s.Pool.Do, deadline)
	return s, s.Pool.Apply(settings)
}

// render is the pool's handler. The cause tells a shutdown from a client that left.
func (s *Server) render(ctx context.Context, j Job) (string, error) {
	result, err := s.work(ctx, j)
	cause := context.Cause(ctx)
	if err != nil && errors.Is(cause, executor.ErrShutdown) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.interrupted = append(s.interrupted, j)
		return "", cause
	}
	return result, err
}
