package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/poolgen/poolgen/executor"
)

//go:generate go tool poolgen

// job is the body of a request.
type job struct {
	Tenant string `json:"tenant"` // a real service would take this from the client's credentials
	Name   string `json:"name"`
	Millis int    `json:"millis"` // how long it takes
}

func tenantOf(j job) string { return j.Tenant }

type server struct {
	pool     *renderer
	work     func(context.Context, job) (string, error)
	deadline time.Duration // for each job, from its arrival

	mu          sync.Mutex
	interrupted []job
}

// errRefused marks a job that the pool never took. Do returns ErrShutdown both for a job that
// came too late and for one that was handed back, and only the second is saved.
var errRefused = errors.New("the job is refused")

func newServer(work func(context.Context, job) (string, error), deadline time.Duration, settings executor.Settings) (s *server, err error) {
	s = &server{work: work, deadline: deadline}
	s.pool, err = newRenderer(s, func(c *rendererConfig) {
		c.OnReject = func(_ context.Context, _ job, reason error) error { return fmt.Errorf("%w: %w", errRefused, reason) }
	})
	if err != nil {
		return nil, err
	}
	return s, s.pool.Apply(settings)
}

// render is the pool's handler. The cause tells a shutdown from a client that left.
func (s *server) render(ctx context.Context, j job) (string, error) {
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

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Reading to the end lets net/http notice when the client leaves.
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<16))
	var j job
	if err == nil {
		err = json.Unmarshal(body, &j)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}

	// The deadline is what the pool sheds by.
	ctx, cancel := context.WithTimeout(r.Context(), s.deadline)
	defer cancel()
	result, err := s.pool.Do(ctx, j)
	switch {
	case errors.Is(err, errRefused):
		w.Header().Set("Retry-After", "1")
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	case errors.Is(err, executor.ErrShutdown):
		http.Error(w, "the job is saved for later", http.StatusAccepted)
	case errors.Is(err, context.DeadlineExceeded):
		http.Error(w, err.Error(), http.StatusGatewayTimeout)
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	default:
		w.Header().Set("Content-Type", "text/plain")
		_, _ = io.WriteString(w, result) // it fails only if the client has left
	}
}
