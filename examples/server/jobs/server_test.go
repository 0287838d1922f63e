package jobs

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
)

// service is a server on loopback. Its deadline is too far off to depend on the machine's speed.
type service struct {
	*Server
	t                  *testing.T
	client             *http.Client
	clients, operators net.Listener

	// terminate stops the service with no grace, and returns the jobs that it saved.
	terminate func() string
}

func start(t *testing.T, work Func, settings string) *service {
	t.Helper()
	var parsed executor.Settings
	require.NoError(t, parsed.Set(settings))
	s, err := NewServer(work, 24*time.Hour, parsed)
	require.NoError(t, err)
	listen := func() net.Listener {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		return listener
	}
	v := &service{Server: s, t: t, clients: listen(), operators: listen(), client: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}}

	ctx, cancel := context.WithCancel(t.Context())
	var saved strings.Builder
	served := make(chan error)
	go func() { served <- s.Serve(ctx, v.clients, v.operators, 0, &saved) }()
	v.terminate = sync.OnceValue(func() string {
		cancel()
		assert.NoError(t, <-served)
		return saved.String()
	})
	t.Cleanup(func() { v.terminate() })
	return v
}

// post returns a channel that gets the answer's status, or is closed if there is no answer.
func (v *service) post(ctx context.Context, body string) <-chan int {
	status := make(chan int, 1)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+v.clients.Addr().String()+"/jobs", strings.NewReader(body))
	require.NoError(v.t, err)
	go func() {
		defer close(status)
		response, err := v.client.Do(request)
		if err == nil {
			_ = response.Body.Close() // the status is all that matters
			status <- response.StatusCode
		}
	}()
	return status
}

func (v *service) get(listener net.Listener, path string) (status int, body string) {
	response, err := v.client.Get("http://" + listener.Addr().String() + path)
	require.NoError(v.t, err)
	content, err := io.ReadAll(response.Body)
	require.NoError(v.t, err)
	require.NoError(v.t, response.Body.Close())
	return response.StatusCode, string(content)
}

// awaitArrivals returns once the pool has accepted or refused so many jobs in all.
func (v *service) awaitArrivals(n int) {
	require.Eventually(v.t, func() bool {
		stats := v.Pool.Stats()
		return int(stats.Accepted+stats.Rejected) >= n
	}, 5*time.Minute, time.Millisecond)
}

func slow(name string) string {
	return fmt.Sprintf(`{"tenant":"orchard","name":%q,"millis":3600000}`, name)
}

func TestEachEndOfAJob(t *testing.T) {
	events := make(chan string, 10)
	v := start(t, func(ctx context.Context, j Job) (string, error) {
		if j.Millis > 0 {
			events <- j.Name + " started"
			defer func() { events <- j.Name + " ended" }()
		}
		return Pretend(ctx, j)
	}, "workers=1,queue=1")

	assert.Equal(t, http.StatusOK, <-v.post(t.Context(), `{"name":"quick"}`))
	assert.Equal(t, http.StatusBadRequest, <-v.post(t.Context(), `{`))

	patience, leave := context.WithCancel(t.Context())
	v.post(patience, slow("abandoned"))
	assert.Equal(t, "abandoned started", <-events)
	leave()
	assert.Equal(t, "abandoned ended", <-events)

	running := v.post(t.Context(), slow("running"))
	assert.Equal(t, "running started", <-events)
	queued := v.post(t.Context(), slow("queued"))
	v.awaitArrivals(4)
	assert.Equal(t, http.StatusServiceUnavailable, <-v.post(t.Context(), slow("one too many")))

	v.Pool.Shutdown()
	assert.Equal(t, http.StatusServiceUnavailable, <-v.post(t.Context(), slow("too late")))
	assert.Equal(t, slow("queued")+"\n"+slow("running")+"\n", v.terminate())
	assert.Equal(t, []int{http.StatusAccepted, http.StatusAccepted}, []int{<-running, <-queued})
}

func TestOnlyOperatorsSeeThePageAndTheMetrics(t *testing.T) {
	started := make(chan struct{})
	v := start(t, func(ctx context.Context, j Job) (string, error) {
		close(started)
		return Pretend(ctx, j)
	}, "")
	v.post(t.Context(), slow("atlas"))
	<-started

	_, report := v.get(v.operators, "/debug/pools?format=json")
	assert.Contains(t, report, `"text":"orchard: atlas"`)
	assert.Contains(t, report, `{"text":"orchard","queued":0,"running":1}`)

	_, body := v.get(v.operators, "/debug/vars")
	var vars struct {
		Renderer struct{ Stats executor.Stats }
	}
	require.NoError(t, json.Unmarshal([]byte(body), &vars))
	assert.Equal(t, 1, vars.Renderer.Stats.Active)

	for _, path := range []string{"/debug/pools", "/debug/vars"} {
		status, _ := v.get(v.clients, path)
		assert.Equal(t, http.StatusNotFound, status, path)
	}
}
