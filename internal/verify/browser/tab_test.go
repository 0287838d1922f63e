// Package browser drives the page of executor/debug in Chromium, which must be on the PATH.
package browser

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// patience only ends a test that has failed.
const patience = 3 * time.Minute

// tab is a browser of its own, which shows a page from a server on loopback.
type tab struct {
	t      *testing.T
	ctx    context.Context
	server *httptest.Server

	mu       sync.Mutex
	requests []string // URLs
	faults   []string // uncaught exceptions, and breaches of the content security policy
}

// open fails the test, at its end, if the page had a fault.
func open(t *testing.T, h http.Handler, path string) *tab {
	t.Helper()
	b := &tab{t: t, server: httptest.NewServer(h)}
	t.Cleanup(b.server.Close)

	// The test's own context ends before the cleanups, which would leave the browser no time to quit.
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU, chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), // keeps the browser on loopback
	)...)
	t.Cleanup(cancel)
	b.ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)

	require.NoError(t, chromedp.Listen(b.ctx, b.record), "is Chromium installed?")
	t.Cleanup(func() {
		assert.NoError(t, chromedp.Cancel(b.ctx))
		b.mu.Lock()
		defer b.mu.Unlock()
		assert.Empty(t, b.faults)
	})
	b.do(chromedp.Navigate(b.server.URL + path))
	b.waitForText("#connection", "Live")
	return b
}

func (b *tab) record(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		b.requests = append(b.requests, e.Request.URL)
	case *runtime.EventExceptionThrown:
		b.faults = append(b.faults, fmt.Sprint(e.ExceptionDetails.Text, e.ExceptionDetails.Exception))
	case *log.EventEntryAdded:
		if e.Entry.Source == "security" {
			b.faults = append(b.faults, e.Entry.Text)
		}
	}
}

// requested returns each URL that the page has asked for, once.
func (b *tab) requested() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(b.requests)))
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

func run[T any](b *tab, action chromedp.Action[T]) T {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, action)
	require.NoError(b.t, err)
	return result
}

// waitUntil waits for a JavaScript function of the arguments to return true.
func (b *tab) waitUntil(function string, args ...any) {
	b.t.Helper()
	_, err := chromedp.Run(b.ctx, chromedp.PollFunction[bool](function, chromedp.WithPollingArgs(args...),
		chromedp.WithPollingInterval(50*time.Millisecond), chromedp.WithPollingTimeout(patience/2)))
	if err != nil {
		b.t.Fatalf("waiting for %s%q: %v. The page says:\n%s", function, args, err, run(b, chromedp.Evaluate[string]("document.body.innerText")))
	}
}

// waitForText waits until a visible element that matches the selector contains the text.
func (b *tab) waitForText(selector, text string) {
	b.t.Helper()
	b.waitUntil(`(selector, text) => [...document.querySelectorAll(selector)].some((e) => e.checkVisibility() && e.textContent.includes(text))`, selector, text)
}

// waitForAnswers waits until the page has had so many more answers from the server.
func (b *tab) waitForAnswers(n int) {
	b.t.Helper()
	run(b, chromedp.Evaluate[chromedp.Void]("performance.clearResourceTimings()"))
	b.waitUntil(`(n) => performance.getEntriesByType("resource").length >= n`, n)
}

// visible counts the visible elements that match the selector.
func (b *tab) visible(selector string) int {
	b.t.Helper()
	return run(b, chromedp.Evaluate[int](fmt.Sprintf(`[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility()).length`, selector)))
}

// typeOver replaces the text of the field of that name, with the keyboard.
func (b *tab) typeOver(name, text string) {
	b.t.Helper()
	field := fmt.Sprintf("input[name=%s]", name)
	b.do(chromedp.Focus(chromedp.CSS(field)))
	run(b, chromedp.Evaluate[chromedp.Void]("document.activeElement.select()"))
	b.do(chromedp.KeyEvent(text))
}

func (b *tab) press(action string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(fmt.Sprintf("button[value=%s]", action))))
}
