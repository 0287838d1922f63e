package gen

import (
	"fmt"
	"go/ast"
	"strings"

	"github.com/poolgen/poolgen/internal/kinds"
)

// describe returns the pool's doc comment. Nothing from the spec reaches it but identifiers and numbers.
func (p *pool) describe() string {
	handler, order, key, state := p.Handler, p.Order, p.Key, p.State
	use := "Make one with [" + p.constructorName() + "]; any number of goroutines may use it."
	if ast.IsExported(p.Name) && !ast.IsExported(p.constructorName()) {
		// The package has a constructor of its own, and the names in the spec mean nothing to its callers.
		handler, order, key, state = "its handler", "its order", "its key function", "its state function"
		use = "Any number of goroutines may use it."
	}
	text := fmt.Sprintf("%s is %s. It calls %s for each task", p.Name, p.Kind.Definition().Summary, handler)
	if p.HasBatch {
		text = strings.TrimSuffix(text, "task") + "batch of tasks"
	}
	if p.HasState {
		text += ", on a value that " + state + " makes for each worker"
	}
	if p.HasKey {
		text += ". Tasks to which " + key + " gives the same key start in order, and keys take turns"
	}
	if p.Order != "" {
		text += ", smallest first by " + order
	}
	return fmt.Sprintf("%s. Its defaults: %s. %s", text, p.describeDefaults(), use)
}

// describeDefaults lists the sizes that are known, the policy, the keep-alive if a worker
// can expire, and whatever else the spec has changed.
func (p *pool) describeDefaults() string {
	_, hasMax := p.Kind.Definition().Sizes["Max"]
	var phrases []string
	for _, f := range p.Keyed() {
		value, known := p.Values[f.Name]
		text := f.Type.Format(value)
		switch {
		case !known, f.Name == "CoreTimeout": // the keep-alive speaks for it
		case value.CPUs:
			phrases = append(phrases, f.Key+" GOMAXPROCS")
		case f.Name == "KeepAlive":
			if hasMax || p.Values["CoreTimeout"].N != 0 {
				phrases = append(phrases, "keep-alive "+text)
			}
		case f.Name == "WhenFull":
			phrases = append(phrases, text+" when full")
		case f.IsSize() || f.Needs == kinds.Retry || f.Needs == kinds.Batch || f.Name == "Rate" || value != f.Default:
			phrases = append(phrases, f.Key+" "+text)
		}
	}
	return strings.Join(phrases, ", ")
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
