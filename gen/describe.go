package gen

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/gen/spec"
)

// describe returns the pool's doc comment. Nothing from the spec reaches it but identifiers and numbers.
func (p *pool) describe() string {
	kind := map[spec.Kind]string{
		spec.Fixed:     "a pool with a fixed number of workers",
		spec.Cached:    "a pool that reuses an idle worker or starts one, and keeps no task waiting",
		spec.Single:    "a pool that runs one task at a time",
		spec.Scheduled: "a pool that runs tasks at once, after a delay or periodically",
		spec.Elastic:   "a pool that starts core workers, then fills its queue, then grows to max workers",
	}[p.Kind]
	if p.Eager {
		kind = "a pool that grows to max workers, then fills its queue"
	}
	text := fmt.Sprintf("%s is %s. It calls %s for each task", p.Name, kind, p.Handler)
	if p.Order != "" {
		text += ", smallest first by " + p.Order
	}
	var settings []string
	for _, size := range []struct {
		key string
		spec.Size
	}{{"workers", p.Workers}, {"core", p.Core}, {"max", p.Max}, {"queue", p.Queue}} {
		switch {
		case !size.Set:
		case size.CPUs:
			settings = append(settings, size.key+" GOMAXPROCS")
		case size.N == executor.Unbounded:
			settings = append(settings, size.key+" unbounded")
		default:
			settings = append(settings, size.key+" "+strconv.Itoa(size.N))
		}
	}
	if p.Has("max") || p.CoreTimeout {
		settings = append(settings, "keep-alive "+p.KeepAlive.String())
	}
	settings = append(settings, p.WhenFull.String()+" when full")
	return fmt.Sprintf("%s. Its defaults: %s. Make one with [%s]; any number of goroutines may use it.",
		text, strings.Join(settings, ", "), p.constructorName())
}

func wrap(text string) (lines []string) {
	const width = 77
	for _, word := range strings.Fields(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

func (e *emitter) comment(text string) {
	e.out.Line()
	for _, line := range wrap(text) {
		e.out.Comment(line)
	}
}
