package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/poolgen/poolgen/executor"
)

// ErrRefused marks a job that was never taken. A pool's Do returns ErrShutdown both for a job that
// came too late and for one that was handed back, and only the second is saved.
var ErrRefused = errors.New("the job is refused")

type handler struct {
	do       Func
	deadline time.Duration
}

// NewHandler serves POST /jobs by calling do, with a deadline that runs from the job's arrival.
// It is up to do to limit how many jobs run at once.
func NewHandler(do Func, deadline time.Duration) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /jobs", handler{do, deadline})
	return mux
}

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Reading to the end lets net/http notice when the client leaves.
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<16))
	var j Job
	if err == nil {
		err = json.Unmarshal(body, &j)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}

	// The deadline is what the pool sheds by.
	ctx, cancel := context.WithTimeout(r.Context(), h.deadline)
	defer cancel()
	result, err := h.do(ctx, j)
	switch {
	case errors.Is(err, ErrRefused):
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
