package browser

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/debug"
	"github.com/poolgen/poolgen/pools/typed"
)

// stallUnlessQuick is a handler that runs until its pool stops, for every task but "quick".
func stallUnlessQuick(ctx context.Context, task string) (struct{}, error) {
	if task != "quick" {
		<-ctx.Done()
	}
	return struct{}{}, nil
}

func verbatim(text string) string { return text }

func stopAtEnd[T any](t *testing.T, pool interface {
	executor.Managed
	ShutdownNow() []T
}) {
	t.Cleanup(func() {
		pool.ShutdownNow()
		assert.NoError(t, pool.Close())
	})
}

func newPool(t *testing.T, name string) *typed.Fixed[string, struct{}] {
	t.Helper()
	pool, err := typed.NewFixed(stallUnlessQuick, 1, 8, func(c *typed.FixedConfig[string]) { c.Name, c.Timings = name, true })
	require.NoError(t, err)
	stopAtEnd(t, pool)
	return pool
}

func TestAnOperatorFindsAStuckTaskAndResizesThePool(t *testing.T) {
	pool := newPool(t, "mail")
	b := open(t, debug.New(debug.Tasks(pool, verbatim), debug.Control(pool)), "/")
	b.waitForText(".tasks", "No task is running")

	require.NoError(t, pool.Execute("letter to a dead server"))
	require.NoError(t, pool.Execute("quick"))
	b.waitForText(".tasks td", "letter to a dead server")
	b.waitForText(".tasks td:first-child", " s")
	b.waitForText(".workers .figure", "1 busy of 1")
	b.waitForText(".queue .figure", "1 waiting of 8")

	b.typeOver("workers", "many")
	b.press("resize")
	b.waitForText(".answer.refused", `workers is "many"`)

	// An edit outlasts a refresh, and does not undo a change to another size.
	b.typeOver("workers", "4")
	require.NoError(t, pool.Reconfigure(func(c *typed.FixedConfig[string]) { c.Queue = 20 }))
	b.waitForText(".queue .figure", "of 20")
	b.press("resize")
	b.waitForText(".workers .figure", "1 busy of 4")
	b.waitForText(".queue .figure", "0 waiting of 20")
	b.waitForText(".outcomes .succeeded td:last-child", "1")
	assert.Equal(t, 4, pool.Config().Workers)

	b.press("pause")
	b.waitForText(".answer", "Paused")
	b.waitForText(".state", "paused")
	require.NoError(t, pool.Execute("quick"))
	b.waitForText(".queue .figure", "1 waiting")
	b.press("resume")
	b.waitForText(".outcomes .succeeded td:last-child", "2")
}

func TestUsersTextStaysText(t *testing.T) {
	const markup = `</script></td><img class=injected src=x onerror="document.title='ran'"><script>document.title='ran'</script>&amp;`
	pool, err := typed.NewKeyed(stallUnlessQuick, verbatim, 1, 8, func(c *typed.KeyedConfig[string]) { c.Name, c.Timings = markup, true })
	require.NoError(t, err)
	stopAtEnd(t, pool)
	require.NoError(t, pool.Execute(markup+strings.Repeat("W", 5000)))
	b := open(t, debug.New(debug.Tasks(pool, verbatim), debug.Keys(pool, verbatim), debug.Control(pool)), "/")

	clipped := markup + strings.Repeat("W", 200-len(markup)) + "…"
	b.waitForText(".name", markup)
	b.waitForText(".tasks td", clipped)
	b.waitForText(".keys td", clipped)
	b.typeOver("workers", "<img class=injected src=x>")
	b.press("resize")
	b.waitForText(".answer", "<img class=injected src=x>")

	assert.Zero(t, run(b, chromedp.Evaluate[int](`document.querySelectorAll(".injected").length`)))
	assert.Equal(t, "Pools", run(b, chromedp.Title()))
	b.do(chromedp.EmulateViewport(320, 700))
	assert.Empty(t, b.overflowing())
}

func TestThePageAsksOnlyItsOwnAddressAndIsReadOnly(t *testing.T) {
	pool := newPool(t, "mail")
	require.NoError(t, pool.Execute("secret"))
	mux := http.NewServeMux()
	mux.Handle("/debug/pools", debug.Handler(pool))
	mux.Handle("/admin/", http.StripPrefix("/admin", debug.Handler(pool)))

	for path, data := range map[string]string{"/debug/pools": "?format=json", "/admin/?token=1": "&format=json"} {
		b := open(t, mux, path)
		b.waitForText(".tasks td", "task 1")
		assert.NotContains(t, run(b, chromedp.Evaluate[string]("document.body.textContent")), "secret")
		assert.Zero(t, b.visible("button, input"))
		assert.Equal(t, []string{b.server.URL + path, b.server.URL + path + data}, b.requested())
	}
}

func TestThePageSaysWhenItIsOutOfDateAndFollowsARestart(t *testing.T) {
	var process atomic.Pointer[http.Handler] // written by the test, to hand the server its next handler
	start := func(h http.Handler) { process.Store(&h) }
	before, after := newPool(t, "mail"), newPool(t, "mail")
	_, err := before.InvokeAll(t.Context(), []string{"quick", "quick", "quick"})
	require.NoError(t, err)
	start(debug.Handler(before))
	b := open(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*process.Load()).ServeHTTP(w, r) }), "/")
	b.waitForText(".outcomes .succeeded td:last-child", "3")

	start(http.NotFoundHandler())
	b.waitForText("#connection", "Out of date")

	require.NoError(t, after.Reconfigure(func(c *typed.FixedConfig[string]) { c.Timings = false }))
	start(debug.Handler(after, newPool(t, "print")))
	b.waitForText("#connection", "Live")
	b.waitForText(".name", "print")
	b.waitForText(".untimed", "timings")
	assert.Equal(t, 2, b.visible(".pool"))
}
