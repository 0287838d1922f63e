package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/poolgen/poolgen/executor"
)

//go:generate go tool poolgen

// crawler fetches each page that it can reach on its hosts. A page is a list of links, one to a line.
type crawler struct {
	client *http.Client
	hosts  []string
	pool   *fetchers
	seen   sync.Map // the addresses that have been submitted
}

func hostOf(page *url.URL) string { return page.Host }

// crawl returns when no page is left, or when ctx ends. The pool logs the pages that fail.
func crawl(ctx context.Context, transport http.RoundTripper, roots []*url.URL, options ...func(*fetchersConfig)) (executor.Stats, error) {
	// Following a redirect would make a request that the pool has not counted.
	keepRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c := &crawler{client: &http.Client{Transport: transport, CheckRedirect: keepRedirect}}
	for _, root := range roots {
		c.hosts = append(c.hosts, root.Host)
	}
	var err error
	c.pool, err = newFetchers(c, options...)
	if err != nil {
		return executor.Stats{}, err
	}
	for _, root := range roots {
		err = errors.Join(err, c.visit(root))
	}
	err = errors.Join(err, c.pool.WaitIdle(ctx))
	c.pool.ShutdownNow()
	err = errors.Join(err, c.pool.Close())
	return c.pool.Stats(), err
}

// visit submits a page, unless it is on some other host or has been submitted before.
func (c *crawler) visit(page *url.URL) error {
	if !slices.Contains(c.hosts, page.Host) {
		return nil
	}
	_, wasSeen := c.seen.LoadOrStore(page.String(), true)
	if wasSeen {
		return nil
	}
	return c.pool.Execute(page)
}

// fetch is the pool's handler.
func (c *crawler) fetch(ctx context.Context, page *url.URL) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, page.String(), nil)
	if err != nil {
		return executor.Permanent(err)
	}
	response, err := c.client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }() // it has only been read
	if response.StatusCode != http.StatusOK {
		return refusal(page, response)
	}
	lines := bufio.NewScanner(response.Body)
	var faults error
	for lines.Scan() {
		link, err := page.Parse(lines.Text())
		if err == nil {
			err = c.visit(link)
		}
		faults = errors.Join(faults, err)
	}
	if lines.Err() != nil {
		return lines.Err()
	}
	return executor.Permanent(faults)
}

// refusal returns an error that tells the pool whether to try the page again, and when.
func refusal(page *url.URL, response *http.Response) error {
	err := fmt.Errorf("%s: %s", page, response.Status)
	if response.StatusCode != http.StatusTooManyRequests && response.StatusCode < http.StatusInternalServerError {
		return executor.Permanent(err)
	}
	pause, isGiven := retryAfter(response.Header.Get("Retry-After"))
	if isGiven {
		return executor.RetryAfter(err, pause)
	}
	return err
}

// retryAfter reads both forms of the header: a number of seconds, and a date.
func retryAfter(header string) (pause time.Duration, isGiven bool) {
	seconds, err := strconv.ParseUint(header, 10, 32)
	if err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	date, err := http.ParseTime(header)
	return time.Until(date), err == nil
}
