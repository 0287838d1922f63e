// Crawl fetches every page of three hosts, each of which allows 50 requests a second and 4 at once.
// The limits and the retries are all in pools.yaml, and no worker sleeps. The hosts run on loopback.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"time"

	"github.com/poolgen/poolgen/executor"
)

// crawlOnLoopback serves the hosts for the length of one crawl.
func crawlOnLoopback(ctx context.Context, hosts []*host) (executor.Stats, error) {
	var roots []*url.URL
	for _, h := range hosts {
		server := httptest.NewServer(h)
		defer server.Close()
		roots = append(roots, &url.URL{Scheme: "http", Host: server.Listener.Addr().String(), Path: "/0"})
	}
	transport := &http.Transport{MaxIdleConnsPerHost: mostAtOnce}
	defer transport.CloseIdleConnections()
	return crawl(ctx, transport, roots)
}

func main() {
	hosts, began := []*host{newHost(), newHost(), newHost()}, time.Now()
	stats, err := crawlOnLoopback(context.Background(), hosts)
	if err != nil {
		log.Fatal(err)
	}
	for i, h := range hosts {
		fmt.Printf("host %d: %d pages, %d answers of 503, %d of 429\n", i+1,
			h.count(http.StatusOK), h.count(http.StatusServiceUnavailable), h.count(http.StatusTooManyRequests))
	}
	fmt.Printf("%d pages in %.1f s, with %d retries and %d failures\n", stats.Completed, time.Since(began).Seconds(), stats.Retried, stats.Failed)
}
