package spec

import (
	"bytes"
	"errors"
	"fmt"
	"go/token"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/poolgen/poolgen/internal/kinds"
)

// maxNodes bounds a document with its aliases written out. A spec at the other limits is far smaller.
const maxNodes = 200_000

// parser collects the faults of one file.
type parser struct {
	file   string
	faults Faults
}

func (r *parser) position(n *yaml.Node) token.Position {
	return token.Position{Filename: r.file, Line: n.Line, Column: n.Column}
}

func (r *parser) fault(n *yaml.Node, format string, args ...any) {
	r.faults = append(r.faults, Fault{r.position(n), fmt.Sprintf(format, args...)})
}

var (
	syntaxError = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	directive   = regexp.MustCompile(`(?m)^\x{FEFF}?%`)
)

func (r *parser) syntaxFault(err error, data []byte) {
	var line int
	match := syntaxError.FindStringSubmatch(err.Error())
	if match != nil {
		line, _ = strconv.Atoi(match[1])
	}
	problem := syntaxError.ReplaceAllString(err.Error(), "")
	hint := "usual causes, here or just below: a tab, a non-breaking space, uneven indentation, an unquoted * or `"
	switch {
	case strings.Contains(problem, "incompatible YAML"), strings.Contains(problem, "directive"), strings.Contains(problem, "version"):
		hint = "a spec needs no line that starts with %; remove it"
	case directive.Match(data) && !bytes.Contains(data, []byte("\n---")):
		hint = "a line that starts with % needs a line of --- after it"
	case strings.Contains(problem, "tag"):
		hint = "a spec needs no tags; remove the word that starts with !"
	case strings.Contains(problem, "unknown anchor"):
		hint = "*name needs &name above it"
	}
	r.fault(&yaml.Node{Line: line}, "not valid YAML: %s (%s)", problem, hint)
}

// version12 finds the directive %YAML 1.2. The library reads that version, but takes only 1.1 in a directive.
var version12 = regexp.MustCompile(`(?m)^(\x{FEFF}?%YAML[ \t]+1\.)2\b`)

// document returns the root of the file's one document, or nil after a fault.
func (r *parser) document(data []byte) (root *yaml.Node) {
	if len(data) > MaxBytes {
		r.fault(&yaml.Node{}, "the spec is larger than 1 MiB")
		return nil
	}
	data = version12.ReplaceAll(data, []byte("${1}1"))
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF):
			if root == nil {
				r.fault(&doc, "the spec is empty; it needs a list under the key pools")
			}
			return root
		case err != nil:
			r.syntaxFault(err, data)
			return nil
		case isNull(doc.Content[0]):
		case root != nil:
			r.fault(doc.Content[0], "a second YAML document; put all pools in one list")
			return nil
		case expandedSize(&doc, map[*yaml.Node]int{}) > maxNodes:
			r.fault(doc.Content[0], "the spec has more than %d values once its aliases are written out", maxNodes)
			return nil
		default:
			root = doc.Content[0]
		}
	}
}

func expandedSize(n *yaml.Node, anchors map[*yaml.Node]int) int {
	n = resolve(n)
	if size, seen := anchors[n]; seen {
		return size
	}
	if n.Anchor != "" {
		anchors[n] = maxNodes + 1 // what an alias inside its own anchor will find
	}
	size := 1
	for _, child := range n.Content {
		size = min(size+expandedSize(child, anchors), maxNodes+1)
	}
	if n.Anchor != "" {
		anchors[n] = size
	}
	return size
}

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.ShortTag() == "!!null" && resolve(n).Kind == yaml.ScalarNode }

func holdsAnchor(n *yaml.Node) bool {
	for _, child := range n.Content {
		if holdsAnchor(child) {
			return true
		}
	}
	return n.Anchor != ""
}

type pair struct{ key, value *yaml.Node }

// pairs returns a mapping's entries, followed by those it merges in and does not override.
func (r *parser) pairs(mapping *yaml.Node) (pairs []pair) {
	r.checkTag(mapping)
	seen := map[string]*yaml.Node{}
	var merged []*yaml.Node
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key, value := resolve(mapping.Content[i]), resolve(mapping.Content[i+1])
		r.checkTag(key)
		switch first := seen[kinds.Fold(key.Value)]; {
		case first != nil && key.ShortTag() == "!!merge":
			r.fault(key, "<< is given twice, first on line %d; to merge several mappings, write <<: [*a, *b]", first.Line)
		case first != nil:
			r.fault(key, "%q is given twice, first on line %d", kinds.Clip(key.Value), first.Line)
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			r.checkTag(value)
			seen[key.Value], merged = key, value.Content
		case key.ShortTag() == "!!merge":
			seen[key.Value], merged = key, []*yaml.Node{value}
		default:
			seen[kinds.Fold(key.Value)] = key
			pairs = append(pairs, pair{key, value})
		}
	}
	for _, source := range merged {
		source = resolve(source)
		if source.Kind != yaml.MappingNode {
			r.fault(source, "only a mapping can be merged with <<")
			continue
		}
		for _, p := range r.pairs(source) {
			if seen[kinds.Fold(p.key.Value)] == nil {
				seen[kinds.Fold(p.key.Value)] = p.key
				pairs = append(pairs, p)
			}
		}
	}
	return pairs
}
