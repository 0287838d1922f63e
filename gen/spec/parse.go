package spec

import (
	"cmp"
	"errors"
	"go/token"
	"maps"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/poolgen/poolgen/internal/kinds"
)

// Parse reads a spec. With its faults it returns the pools whose name, kind and
// handler are sound, so that the caller can report their faults too.
func Parse(file string, data []byte) ([]*Pool, Faults) {
	r := &parser{file: file}
	var pools []*Pool
	for _, entry := range r.entries(r.document(data)) {
		pool := r.pool(resolve(entry))
		if pool != nil {
			pools = append(pools, pool)
		}
	}
	return pools, r.faults
}

func (r *parser) entries(root *yaml.Node) []*yaml.Node {
	if root == nil {
		return nil
	}
	var list *yaml.Node
	if root.Kind == yaml.MappingNode {
		for _, p := range r.pairs(root) {
			if kinds.Fold(p.key.Value) == "pools" {
				list = p.value
				r.checkTag(list)
			} else if !strings.HasPrefix(p.key.Value, "x-") && !holdsAnchor(p.value) {
				r.fault(p.key, "unknown key %q; did you mean pools?", kinds.Clip(p.key.Value))
			}
		}
	}
	switch {
	case list == nil && r.faults == nil:
		r.fault(root, "the spec needs a list under the key pools")
	case list == nil || isNull(list):
	case list.Kind != yaml.SequenceNode:
		r.fault(list, `pools must be a list: start each pool with "- name:"`)
	case len(list.Content) > MaxPools:
		r.fault(list, "%d pools; the limit is %d", len(list.Content), MaxPools)
	default:
		return list.Content
	}
	return nil
}

func (r *parser) pool(entry *yaml.Node) *Pool {
	if entry.Kind != yaml.MappingNode {
		r.fault(entry, "a pool must be a mapping with the keys name, kind and handler")
		return nil
	}
	p := &Pool{Values: kinds.Values{}, at: map[string]token.Position{"": r.position(entry)}}
	before := len(r.faults)
	for _, pair := range r.pairs(entry) {
		r.set(p, pair)
	}
	for _, k := range keys {
		_, given := p.at[k.name]
		if !given && k.required {
			r.fault(entry, "the pool has no %s", k.name)
		} else if given && p.Kind != "" && !k.appliesTo(p.Shape) {
			r.faults = append(r.faults, p.Fault(k.name, "%s is not a key of the %s kind, which has %s", k.name, p.Kind, particularKeys(p.Shape)))
		}
	}
	if p.Kind == kinds.Elastic && p.eager {
		p.Kind = kinds.Eager
	}
	if p.Kind != "" {
		given := p.Values
		p.Values = p.Defaults()
		maps.Copy(p.Values, given)
		r.checkSettings(p, len(r.faults) == before)
	}
	if p.Name == "" || p.Kind == "" || p.Handler == "" {
		return nil
	}
	return p
}

// particularKeys lists the keys that a pool of this shape has and some other lacks.
func particularKeys(shape kinds.Shape) string {
	var names []string
	for _, k := range keys {
		if k.only != nil && k.only(shape) {
			names = append(names, k.name)
		}
	}
	return strings.Join(names, ", ")
}

var keyNames = func() (names []string) {
	for _, k := range keys {
		names = append(names, k.name)
	}
	return names
}()

func (r *parser) set(p *Pool, given pair) {
	i := kinds.IndexOf(given.key.Value, keyNames)
	if i < 0 {
		hint := cmp.Or(Suggest(given.key.Value, keyNames), "; the keys are "+strings.Join(keyNames, ", "))
		r.fault(given.key, "unknown key %q%s", kinds.Clip(given.key.Value), hint)
		return
	}
	k, text := keys[i], strings.TrimSpace(given.value.Value)
	p.at[k.name] = r.position(given.value)
	before := len(r.faults)
	r.checkTag(given.value)
	if len(r.faults) > before {
		return
	}
	switch {
	case given.value.Kind != yaml.ScalarNode:
		r.fault(given.value, "%s must be one value, not a list or a mapping", k.name)
	case isNull(given.value) || text == "":
		r.fault(given.key, "%s has no value", k.name)
	default:
		err := k.value.read(p, text)
		if err != nil {
			r.fault(given.value, "%s: %q %v%s", k.name, kinds.Clip(text), err, suggestChoice(text, err))
		}
	}
}

func suggestChoice(text string, err error) string {
	wrong, isChoice := errors.AsType[*kinds.ChoiceError](err)
	if !isChoice {
		return ""
	}
	return Suggest(text, wrong.Choices)
}

// checkSettings applies the constructor's own rules.
func (r *parser) checkSettings(p *Pool, complete bool) {
	shape := p.Shape
	_, hasAdmission := p.at["admission"]
	if hasAdmission && !complete && shape.Kind == kinds.Elastic {
		shape.Kind = kinds.Eager // it may be the unreadable value, and has the fewer rules
	}
	for _, fault := range shape.Faults(withFittingSizes(p.Values)) {
		r.faults = append(r.faults, p.Fault(fault.Field.Key, "%s %s", fault.Field.Key, fault.Problem))
	}
	queue, hasQueue := p.Values["Queue"]
	if p.Order != "" && hasQueue && queue.N == 0 {
		r.faults = append(r.faults, p.Fault("order", "order has nothing to sort, because queue is 0"))
	}
}

// withFittingSizes returns the values with a number for each size. One that is not known
// yet, or was not readable, gets a number that fits the others.
func withFittingSizes(values kinds.Values) kinds.Values {
	known := func(name string, otherwise int64) kinds.Value {
		v, given := values[name]
		if given && !v.CPUs {
			return v
		}
		return kinds.Value{N: otherwise}
	}
	fitting := maps.Clone(values)
	for _, f := range kinds.Keyed {
		if f.IsSize() {
			fitting[f.Name] = known(f.Name, 1)
		}
	}
	fitting["Max"] = known("Max", max(known("Core", 1).N, 1))
	fitting["Core"] = known("Core", fitting["Max"].N)
	return fitting
}
