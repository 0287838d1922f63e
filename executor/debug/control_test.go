package debug_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/debug"
)

func post(form string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(form))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return r
}

func TestPauseResumeAndResize(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mail := newMail(t, 1, 5)
		h := debug.New(debug.Control(mail))
		activeAfter := func(form string) int {
			decode(t, serve(h, post(form)))
			require.NoError(t, mail.Execute("letter"))
			synctest.Wait()
			return mail.Stats().Active
		}
		assert.Equal(t, 0, activeAfter("pool=mail&action=pause"))
		assert.Equal(t, 1, activeAfter("pool=mail&action=resume"))
		assert.Equal(t, 3, activeAfter("pool=mail&action=resize&workers=3"))

		answer := decode(t, serve(h, post("pool=mail&action=resize&queue=unbounded")))[0]
		assert.Equal(t, []int{3, executor.Unbounded}, []int{answer.Stats.MaxWorkers, answer.Stats.Capacity})
	})
}

func TestControlIsOnlyOfThePoolsThatAllowIt(t *testing.T) {
	watched, controlled := newMail(t, 1, 1), newMail(t, 1, 1)
	assert.Equal(t, http.StatusForbidden, serve(debug.Handler(watched), post("pool=mail&action=resize&workers=2")).Code)

	h := debug.New(debug.Watch(watched), debug.Control(controlled))
	assert.Equal(t, http.StatusForbidden, serve(h, post("pool=mail&action=resize&workers=2")).Code)
	assert.Equal(t, http.StatusOK, serve(h, post("pool=mail+(2)&action=resize&workers=2")).Code)
	assert.Equal(t, []int{1, 2}, []int{watched.Stats().MaxWorkers, controlled.Stats().MaxWorkers})
}

func TestARefusedRequestChangesNothing(t *testing.T) {
	const resize = "pool=mail&action=resize&workers=2"
	withHeader := func(name, value string) *http.Request {
		r := post(resize)
		r.Header.Set(name, value)
		return r
	}
	for name, c := range map[string]struct {
		request *http.Request
		status  int
		says    string
	}{
		"another site":      {withHeader("Sec-Fetch-Site", "cross-site"), http.StatusForbidden, "cross-origin"},
		"another origin":    {withHeader("Origin", "https://other.example"), http.StatusForbidden, "cross-origin"},
		"a GET":             {httptest.NewRequest(http.MethodGet, "/?"+resize, nil), http.StatusOK, "<!doctype html>"},
		"not a form":        {withHeader("Content-Type", "application/json"), http.StatusBadRequest, "x-www-form-urlencoded"},
		"a huge form":       {post(resize + strings.Repeat("+", 1<<20)), http.StatusBadRequest, "too large"},
		"an unknown pool":   {post("pool=post&action=pause"), http.StatusNotFound, `"post"`},
		"an unknown action": {post("pool=mail&action=close"), http.StatusBadRequest, `"close"`},
		"a stray argument":  {post("pool=mail&action=pause&workers=2"), http.StatusBadRequest, `pause takes no "workers"`},
		"no size":           {post("pool=mail&action=resize"), http.StatusBadRequest, "workers, queue"},
		"a size twice":      {post(resize + "&workers=3"), http.StatusBadRequest, `"workers" is given twice`},
		"another kind's":    {post(resize + "&max=3"), http.StatusBadRequest, `"max" is not a size`},
		"a policy":          {post(resize + "&when_full=discard"), http.StatusBadRequest, `"when_full" is not a size`},
		"a key in a value":  {post(resize + ",when_full%3Ddiscard"), http.StatusBadRequest, "workers"},
		"not a number":      {post(resize + "&queue=many"), http.StatusBadRequest, `"many"`},
		"an invalid size":   {post("pool=mail&action=resize&workers=0&queue=9"), http.StatusBadRequest, "workers is 0"},
	} {
		t.Run(name, func(t *testing.T) {
			mail := newMail(t, 1, 1)
			before := mail.Settings().String()
			response := serve(debug.New(debug.Control(mail)), c.request)
			assert.Equal(t, c.status, response.Code)
			assert.Contains(t, response.Body.String(), c.says)
			assert.Equal(t, before, mail.Settings().String())
		})
	}
}

func TestAPoolThatIsShutDownCannotBePaused(t *testing.T) {
	mail := newMail(t, 1, 1)
	mail.Shutdown()
	response := serve(debug.New(debug.Control(mail)), post("pool=mail&action=pause"))
	assert.Equal(t, http.StatusBadRequest, response.Code)
	assert.Contains(t, response.Body.String(), "shut down")
}
