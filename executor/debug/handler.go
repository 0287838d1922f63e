// Package debug serves a page that shows what pools are doing, live, and the same figures as JSON.
//
//	mux.Handle("/debug/pools", debug.Handler(thumbnails, mail))
//
// The package registers nothing and starts no goroutine. A handler reads its pools only to
// answer a request; the history behind the charts is kept by the browser. It authenticates
// nobody, so serve it where only operators can reach it.
package debug

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"github.com/poolgen/poolgen/executor"
)

// Handler returns a read-only page of the pools, which shows no task and no key. It ignores
// the request's path, so it can be mounted anywhere. With the query format=json it serves JSON.
func Handler(pools ...executor.Managed) http.Handler {
	var options []Option
	for _, pool := range pools {
		options = append(options, Watch(pool))
	}
	return New(options...)
}

// New is [Handler] for the pools that the options name, in the order of their first mention.
// Pools that share a name are told apart by a number, as in "mail" and "mail (2)".
func New(options ...Option) http.Handler {
	h := new(handler)
	for _, option := range options {
		option.apply(h.viewOf(option.pool))
	}
	return http.NewCrossOriginProtection().Handler(h)
}

// handler does not change once New has returned, so requests share it without a lock.
type handler struct{ views []*view }

// viewOf returns the pool's view, which it adds if there is none.
func (h *handler) viewOf(pool executor.Managed) *view {
	for _, v := range h.views {
		if v.shows(pool) {
			return v
		}
	}
	v := &view{pool: pool, name: pool.Name()}
	for n := 2; h.viewNamed(v.name) != nil; n++ {
		v.name = fmt.Sprintf("%s (%d)", pool.Name(), n)
	}
	h.views = append(h.views, v)
	return v
}

// viewNamed returns nil if no view has the name.
func (h *handler) viewNamed(name string) *view {
	i := slices.IndexFunc(h.views, func(v *view) bool { return v.name == name })
	if i < 0 {
		return nil
	}
	return h.views[i]
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	switch r.Method {
	case http.MethodGet, http.MethodHead:
		h.serveRead(w, r)
	case http.MethodPost:
		h.serveControl(w, r)
	default:
		w.Header().Set("Allow", "GET, HEAD, POST")
		http.Error(w, "the method must be GET, HEAD or POST", http.StatusMethodNotAllowed)
	}
}

func (h *handler) serveRead(w http.ResponseWriter, r *http.Request) {
	switch format := r.URL.Query().Get("format"); format {
	case "", "html":
		servePage(w)
	case "json":
		serveJSON(w, newReport(h.views))
	default:
		http.Error(w, fmt.Sprintf("format is %q; it must be html or json", clip(format)), http.StatusBadRequest)
	}
}

func serveJSON(w http.ResponseWriter, r report) {
	body, err := json.Marshal(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(append(body, '\n')) // it fails only if the client has left
}
