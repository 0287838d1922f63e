package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"time"
)

// Serve runs until ctx ends. It then gives the jobs some grace, and saves those
// that were unrun or interrupted, one JSON value a line. Operators can watch until the end.
func (s *Server) Serve(ctx context.Context, clients, operators net.Listener, grace time.Duration, saved io.Writer) error {
	web := &http.Server{Handler: s, ReadTimeout: 10 * time.Second}
	admin := &http.Server{Handler: s.adminHandler(), ReadTimeout: 10 * time.Second}
	failed := make(chan error, 2)
	go func() { failed <- web.Serve(clients) }()
	go func() { failed <- admin.Serve(operators) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}

	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	unrun, _ := s.Pool.Drain(deadline) // being cut short is provided for
	err = errors.Join(err, s.Pool.Close())
	for _, j := range append(unrun, s.interrupted...) {
		err = errors.Join(err, json.NewEncoder(saved).Encode(j))
	}

	replies, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	return errors.Join(err, web.Shutdown(replies), admin.Close())
}
