package debug

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/kinds"
)

const (
	formType    = "application/x-www-form-urlencoded"
	largestForm = 4 << 10
)

// serveControl answers a change with the report of the pool that it changed.
func (h *handler) serveControl(w http.ResponseWriter, r *http.Request) {
	form, err := readForm(w, r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	name, action := form["pool"], form["action"]
	delete(form, "pool")
	delete(form, "action")

	v := h.viewNamed(name)
	if v == nil {
		http.Error(w, fmt.Sprintf("no pool is named %q", clip(name)), http.StatusNotFound)
		return
	}
	if !v.controlled {
		http.Error(w, fmt.Sprintf("the pool %q is read-only here; see debug.Control", name), http.StatusForbidden)
		return
	}
	err = act(v.pool, action, form)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	serveJSON(w, newReport([]*view{v}))
}

// readForm returns the fields in the request's body.
func readForm(w http.ResponseWriter, r *http.Request) (map[string]string, error) {
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // an error leaves no type that passes below
	if mediaType != formType {
		return nil, errors.New("the body must have the type " + formType)
	}
	r.Body = http.MaxBytesReader(w, r.Body, largestForm)
	err := r.ParseForm()
	if err != nil {
		return nil, err
	}
	return singleValues(r.PostForm)
}

func singleValues(form url.Values) (map[string]string, error) {
	fields := map[string]string{}
	for key, values := range form {
		if len(values) > 1 {
			return nil, fmt.Errorf("%q is given twice", clip(key))
		}
		fields[key] = values[0]
	}
	return fields, nil
}

// act takes the form's other fields as the action's arguments.
func act(pool executor.Managed, action string, arguments map[string]string) error {
	switch {
	case action == "resize":
		return resize(pool, arguments)
	case action != "pause" && action != "resume":
		return fmt.Errorf("action is %q; it must be pause, resume or resize", clip(action))
	case len(arguments) > 0:
		return fmt.Errorf("%s takes no %q", action, clip(slices.Sorted(maps.Keys(arguments))[0]))
	case action == "resume":
		pool.Resume()
	case pool.State() != executor.Running:
		return errors.New("a pool that is shut down cannot be paused")
	default:
		pool.Pause()
	}
	return nil
}

// resize changes no other setting, since a policy decides whether tasks are lost.
func resize(pool executor.Managed, sizes map[string]string) error {
	allowed := sizesIn(pool.Settings())
	if len(sizes) == 0 {
		return errors.New("resize needs one or more of " + strings.Join(allowed, ", "))
	}
	for _, key := range slices.Sorted(maps.Keys(sizes)) {
		if !slices.Contains(allowed, key) {
			return fmt.Errorf("%q is not a size of this pool, which has %s", clip(key), strings.Join(allowed, ", "))
		}
	}
	// As JSON each value stays one value. In the form of a flag, a comma would begin another key.
	object, err := json.Marshal(sizes)
	if err != nil {
		return err
	}
	var settings executor.Settings
	err = settings.UnmarshalJSON(object)
	if err != nil {
		return err
	}
	return pool.Apply(settings)
}

// sizesIn returns the keys of the settings that size the workers and the queue.
func sizesIn(settings executor.Settings) []string {
	keys := []string{}
	for _, field := range kinds.Keyed {
		_, isSet := settings.Lookup(field.Key)
		if isSet && field.IsSize() {
			keys = append(keys, field.Key)
		}
	}
	return keys
}
