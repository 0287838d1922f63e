package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnLoopback(t *testing.T) {
	events := make(chan string, 10)
	s, err := newServer(func(ctx context.Context, j job) (string, error) {
		if j.Millis > 0 {
			events <- j.Name + " started"
			defer func() { events <- j.Name + " ended" }()
		}
		return pretend(ctx, j)
	}, func(c *rendererConfig) { c.Core, c.Max, c.Queue = 1, 1, 1 })
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, terminate := context.WithCancel(t.Context())
	var saved strings.Builder
	served := make(chan error)
	go func() { served <- s.serve(ctx, listener, 0, &saved) }()

	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	post := func(ctx context.Context, body string) <-chan int {
		status := make(chan int, 1)
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+listener.Addr().String()+"/jobs", strings.NewReader(body))
		require.NoError(t, err)
		go func() {
			defer close(status)
			response, err := client.Do(request)
			if err == nil {
				assert.NoError(t, response.Body.Close())
				status <- response.StatusCode
			}
		}()
		return status
	}
	slow := func(name string) string { return fmt.Sprintf(`{"name":%q,"millis":3600000}`, name) }

	assert.Equal(t, http.StatusOK, <-post(t.Context(), `{"name":"quick"}`))
	assert.Equal(t, http.StatusBadRequest, <-post(t.Context(), `{`))

	patience, leave := context.WithCancel(t.Context())
	post(patience, slow("abandoned"))
	assert.Equal(t, "abandoned started", <-events)
	leave()
	assert.Equal(t, "abandoned ended", <-events)

	running := post(t.Context(), slow("running"))
	assert.Equal(t, "running started", <-events)
	queued := post(t.Context(), slow("queued"))
	for s.pool.Stats().Queued == 0 {
		runtime.Gosched()
	}
	assert.Equal(t, http.StatusServiceUnavailable, <-post(t.Context(), slow("shed")))

	terminate()
	require.NoError(t, <-served)
	assert.Equal(t, []int{http.StatusAccepted, http.StatusAccepted}, []int{<-running, <-queued})
	assert.Equal(t, slow("queued")+"\n"+slow("running")+"\n", saved.String())
}
