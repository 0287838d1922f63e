package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
)

// assertPolite expects one 503, since a second would mean a request before the time that Retry-After gave.
func assertPolite(t *testing.T, hosts ...*host) {
	t.Helper()
	for _, h := range hosts {
		assert.Equal(t, pagesOfAHost, h.count(http.StatusOK))
		assert.Equal(t, 1, h.count(http.StatusServiceUnavailable))
		assert.Zero(t, h.count(http.StatusTooManyRequests))
	}
}

// A slow machine cannot fail this, for the reason that pools.yaml gives beside the rate.
func TestLoopbackHostsNeverAnswer429(t *testing.T) {
	hosts := []*host{newHost(), newHost(), newHost()}
	stats, err := crawlOnLoopback(t.Context(), hosts)
	require.NoError(t, err)
	assertPolite(t, hosts...)
	assert.Zero(t, stats.Failed)
	assert.Equal(t, 12, stats.MaxWorkers)
}

// inMemory has handlers by host name. It lets a crawl run on synctest's clock.
type inMemory map[string]http.Handler

func (m inMemory) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	m[request.URL.Host].ServeHTTP(recorder, request)
	return recorder.Result(), nil
}

func (m inMemory) crawl(t *testing.T, options ...func(*fetchersConfig)) (stats executor.Stats, took time.Duration) {
	t.Helper()
	var roots []*url.URL
	for name := range m {
		roots = append(roots, &url.URL{Scheme: "http", Host: name, Path: "/0"})
	}
	began := time.Now()
	stats, err := crawl(t.Context(), m, roots, options...)
	require.NoError(t, err)
	return stats, time.Since(began)
}

func TestThreeHostsTakeNoLongerThanOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b, c := newHost(), newHost(), newHost()
		_, three := inMemory{"a": a, "b": b, "c": c}.crawl(t)
		_, one := inMemory{"a": newHost()}.crawl(t)
		assertPolite(t, a, b, c)
		assert.Equal(t, one, three)
		assert.InDelta(t, pagesOfAHost/45.0+timeToReady.Seconds(), three.Seconds(), 0.1)
	})
}

func TestAHostRefusesACrawlerWithNoRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newHost()
		inMemory{"a": h}.crawl(t, func(c *fetchersConfig) { c.PerKeyRate = 0 })
		assert.Positive(t, h.count(http.StatusTooManyRequests))
	})
}

func TestAHostRefusesAFifthRequestAtOnce(t *testing.T) {
	h := newHost()
	for range mostAtOnce {
		assert.Equal(t, http.StatusOK, h.admit(0))
	}
	assert.Equal(t, http.StatusTooManyRequests, h.admit(0))
}

func TestTheAnswerDecidesTheRetries(t *testing.T) {
	const synctestStartPlus5s = "Sat, 01 Jan 2000 00:00:05 GMT"
	for _, c := range []struct {
		status        int
		retryAfter    string
		retries       uint64
		least, utmost time.Duration
	}{
		{http.StatusTooManyRequests, "7", 1, 7 * time.Second, 7 * time.Second},
		{http.StatusServiceUnavailable, synctestStartPlus5s, 1, 5 * time.Second, 5 * time.Second},
		{http.StatusServiceUnavailable, "soon", 1, 100 * time.Millisecond, 200 * time.Millisecond},
		{http.StatusNotFound, "7", 0, 0, 0},
	} {
		t.Run(fmt.Sprint(c.status, " ", c.retryAfter), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				refuseOnce := func(w http.ResponseWriter, r *http.Request) {
					if executor.Attempt(r.Context()) == 1 {
						w.Header().Set("Retry-After", c.retryAfter)
						w.WriteHeader(c.status)
					}
				}
				stats, took := inMemory{"a": http.HandlerFunc(refuseOnce)}.crawl(t)
				assert.Equal(t, c.retries, stats.Retried)
				assert.True(t, c.least <= took && took <= c.utmost, "it took %v", took)
			})
		})
	}
}

func TestOtherHostsAndBadLinksAreNotFollowed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		links := func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/0" {
				_, _ = fmt.Fprint(w, "http://elsewhere/0\n%zz\n/1\n")
			}
		}
		var failures []error
		stats, _ := inMemory{"a": http.HandlerFunc(links)}.crawl(t, func(c *fetchersConfig) {
			c.OnError = func(_ context.Context, _ *url.URL, err error) { failures = append(failures, err) }
		})
		assert.EqualValues(t, 2, stats.Accepted)
		require.Len(t, failures, 1)
		assert.ErrorContains(t, failures[0], "%zz")
	})
}
