package main

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// What each host allows, and what it serves.
const (
	mostInASecond = 50
	mostAtOnce    = 4
	pagesOfAHost  = 100
	timeToAnswer  = 50 * time.Millisecond

	unreadyPage = 20 // it is answered with 503 until timeToReady after its first request
	timeToReady = time.Second
)

// host is a site that answers 429 to a request over its limits. Its pages are /0, /1 and so on, linked as a tree.
type host struct {
	mu         sync.Mutex
	lastSecond []time.Time // when the latest requests came
	answering  int
	readyAt    time.Time
	answers    map[int]int // counts by status
}

func newHost() *host { return &host{answers: map[int]int{}} }

func (h *host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	page, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/"))
	if err != nil || page < 0 || page >= pagesOfAHost {
		http.NotFound(w, r)
		return
	}
	status := h.admit(page)
	if status != http.StatusOK {
		w.Header().Set("Retry-After", fmt.Sprint(timeToReady.Seconds()))
		w.WriteHeader(status)
		return
	}
	time.Sleep(timeToAnswer)
	h.release()
	links := "/0\n"
	const children = 10
	for child := children*page + 1; child <= children*(page+1) && child < pagesOfAHost; child++ {
		links += fmt.Sprintf("/%d\n", child)
	}
	_, _ = fmt.Fprint(w, links) // a client that has left needs no answer
}

// admit returns the status of a request's answer. After 200, the caller owes a release.
func (h *host) admit(page int) (status int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	now := time.Now()
	h.lastSecond = slices.DeleteFunc(append(h.lastSecond, now), func(t time.Time) bool { return now.Sub(t) >= time.Second })
	if page == unreadyPage && h.readyAt.IsZero() {
		h.readyAt = now.Add(timeToReady)
	}
	switch {
	case len(h.lastSecond) > mostInASecond || h.answering == mostAtOnce:
		status = http.StatusTooManyRequests
	case page == unreadyPage && now.Before(h.readyAt):
		status = http.StatusServiceUnavailable
	default:
		status = http.StatusOK
		h.answering++
	}
	h.answers[status]++
	return status
}

func (h *host) release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.answering--
}

// count returns how many answers have had a status.
func (h *host) count(status int) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.answers[status]
}
