package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/poolgen/poolgen/executor"
)

//go:generate go tool poolgen

// job is the body of a request.
type job struct {
	Name   string `json:"name"`
	Millis int    `json:"millis"` // how long it takes
}

type server struct {
	pool *renderer
	work func(context.Context, job) (string, error)

	mu          sync.Mutex
	interrupted []job
}

func newServer(work func(context.Context, job) (string, error), options ...func(*rendererConfig)) (s *server, err error) {
	s = &server{work: work}
	s.pool, err = newRenderer(s, options...)
	return s, err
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
	future, err := s.pool.Submit(r.Context(), j)
	if err != nil {
		w.Header().Set("Retry-After", "1")
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	switch result, err := future.Get(r.Context()); {
	case errors.Is(err, executor.ErrShutdown):
		http.Error(w, "the job is saved for later", http.StatusAccepted)
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	default:
		w.Header().Set("Content-Type", "text/plain")
		_, _ = io.WriteString(w, result) // it fails only if the client has left
	}
}

// serve runs until ctx ends. It then gives the jobs some grace, and saves those
// that were unrun or interrupted, one JSON value a line.
func (s *server) serve(ctx context.Context, listener net.Listener, grace time.Duration, saved io.Writer) error {
	mux := http.NewServeMux()
	mux.Handle("POST /jobs", s)
	web := &http.Server{Handler: mux, ReadTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	unrun, _ := s.pool.Drain(deadline) // being cut short is provided for
	err = errors.Join(err, s.pool.Close())
	for _, j := range append(unrun, s.interrupted...) {
		err = errors.Join(err, json.NewEncoder(saved).Encode(j))
	}

	replies, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	return errors.Join(err, web.Shutdown(replies))
}
