package debug_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/debug"
	"github.com/poolgen/poolgen/pools"
	"github.com/poolgen/poolgen/pools/typed"
)

// poolJSON is what a client reads of one pool.
type poolJSON struct {
	Name     string
	Stats    executor.Stats
	Outcomes map[string]uint64
	Limits   struct{ Workers, Queue *int }
	Settings executor.Settings
	Timings  executor.Timings
	Tasks    []taskJSON
	Keys     []keyJSON
	Control  bool
}

type taskJSON struct {
	Age  time.Duration `json:"age_ns"`
	Text string
}

type keyJSON struct {
	Text            string
	Queued, Running int
}

func serve(h http.Handler, r *http.Request) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	h.ServeHTTP(response, r)
	return response
}

func get(h http.Handler, target string) *httptest.ResponseRecorder {
	return serve(h, httptest.NewRequest(http.MethodGet, target, nil))
}

func decode(t *testing.T, response *httptest.ResponseRecorder) []poolJSON {
	t.Helper()
	require.Equal(t, http.StatusOK, response.Code, response.Body.String())
	require.Equal(t, "application/json", response.Header().Get("Content-Type"))
	var report struct{ Pools []poolJSON }
	require.NoError(t, json.Unmarshal(response.Body.Bytes(), &report))
	return report.Pools
}

func read(t *testing.T, h http.Handler) []poolJSON {
	t.Helper()
	return decode(t, get(h, "/?format=json"))
}

// stall is a handler that runs until its pool stops.
func stall(ctx context.Context, _ string) (struct{}, error) {
	<-ctx.Done()
	return struct{}{}, nil
}

func newMail(t *testing.T, workers, queue int) *typed.Fixed[string, struct{}] {
	t.Helper()
	p, err := typed.NewFixed(stall, workers, queue, func(c *typed.FixedConfig[string]) { c.Name, c.Timings = "mail", true })
	require.NoError(t, err)
	t.Cleanup(func() {
		p.ShutdownNow()
		assert.NoError(t, p.Close())
	})
	return p
}

func TestTheJSONHasAPoolsFiguresAndNoneOfItsTasks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mail := newMail(t, 2, 1)
		for range 3 {
			require.NoError(t, mail.Execute("secret"))
			time.Sleep(time.Second)
		}
		require.ErrorIs(t, mail.Execute("secret"), executor.ErrFull)

		response := get(debug.Handler(mail), "/?format=json")
		assert.NotContains(t, response.Body.String(), "secret")
		got := decode(t, response)[0]
		assert.Equal(t, "mail", got.Name)
		assert.Equal(t, mail.Stats(), got.Stats)
		assert.Equal(t, mail.Timings(), got.Timings)
		assert.Equal(t, mail.Settings().String(), got.Settings.String())
		assert.EqualValues(t, 1, got.Outcomes["rejected"])
		assert.Equal(t, []*int{new(2), new(1)}, []*int{got.Limits.Workers, got.Limits.Queue})
		assert.Equal(t, []taskJSON{{Age: 3 * time.Second}, {Age: 2 * time.Second}}, got.Tasks)
		assert.False(t, got.Control)
	})
}

func TestNoLimitIsNull(t *testing.T) {
	cached, err := pools.NewCachedPool()
	require.NoError(t, err)
	defer cached.Close()
	got := read(t, debug.Handler(cached, newMail(t, 1, executor.Unbounded)))
	assert.Equal(t, []*int{nil, new(0)}, []*int{got[0].Limits.Workers, got[0].Limits.Queue})
	assert.Equal(t, []*int{new(1), nil}, []*int{got[1].Limits.Workers, got[1].Limits.Queue})
}

// uncomparable is a user's wrapper on which == panics.
type uncomparable struct {
	executor.Managed
	_ []int
}

func TestEachPoolIsShownOnceUnderANameOfItsOwn(t *testing.T) {
	first, second := newMail(t, 1, 1), newMail(t, 2, 1)
	var names []string
	for _, pool := range read(t, debug.Handler(first, second, first, uncomparable{Managed: first}, uncomparable{Managed: second})) {
		names = append(names, pool.Name)
	}
	assert.Equal(t, []string{"mail", "mail (2)", "mail (3)", "mail (4)"}, names)
	assert.Contains(t, get(debug.Handler(), "/?format=json").Body.String(), `"pools":[]`)
}

func TestItServesAtAnyPath(t *testing.T) {
	h := debug.Handler(newMail(t, 1, 1))
	mux := http.NewServeMux()
	mux.Handle("/exact", h)
	mux.Handle("/tree/", h)
	mux.Handle("/stripped", http.StripPrefix("/stripped", h))
	mux.Handle("/stripped/", http.StripPrefix("/stripped/", h))
	for _, path := range []string{"/exact", "/tree/", "/tree/below", "/stripped", "/stripped/"} {
		page := get(mux, path)
		assert.Equal(t, "text/html; charset=utf-8", page.Header().Get("Content-Type"), path)
		assert.Contains(t, page.Header().Get("Content-Security-Policy"), "default-src 'none'", path)
		assert.Len(t, decode(t, get(mux, path+"?format=json")), 1, path)
	}
}

func TestAnUnknownFormatOrMethodIsRefused(t *testing.T) {
	response := get(debug.Handler(), "/?format=xml")
	assert.Equal(t, http.StatusBadRequest, response.Code)
	assert.Contains(t, response.Body.String(), `"xml"`)
	assert.Equal(t, http.StatusMethodNotAllowed, serve(debug.Handler(), httptest.NewRequest(http.MethodDelete, "/", nil)).Code)
}

// counted counts the readings of a pool.
type counted struct {
	executor.Managed
	readings int
}

func (c *counted) Stats() executor.Stats {
	c.readings++
	return c.Managed.Stats()
}

// The bubble would also report any goroutine that the handler left behind.
func TestAPoolIsReadOnlyToAnswerARequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := &counted{Managed: newMail(t, 1, 1)}
		h := debug.Handler(pool)
		time.Sleep(time.Hour)
		read(t, h)
		time.Sleep(time.Hour)
		assert.Equal(t, 1, pool.readings)
	})
}

func TestItNeedsOnlyTheStandardLibrary(t *testing.T) {
	output, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{with .Module}}{{.Main}}{{end}}", ".").Output()
	require.NoError(t, err)
	assert.Contains(t, strings.Fields(string(output)), "true")
	assert.NotContains(t, strings.Fields(string(output)), "false")
}
