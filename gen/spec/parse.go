package spec

import (
	"cmp"
	"errors"
	"go/token"
	"maps"
	"slices"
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
	r.setAll(p, entry, "", keys)
	if p.Kind != "" {
		r.checkKeys(p)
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

// checkKeys refuses the keys that the pool cannot have, and gives its shape the features that the others name.
func (r *parser) checkKeys(p *Pool) {
	for _, k := range keys {
		switch {
		case !p.has(k.name):
		case !k.appliesTo(p.Kind):
			r.faults = append(r.faults, p.Fault(k.name, "%s is not a key of the %s kind, which has %s", k.name, p.Kind, particularKeys(p.Kind)))
		case k.needs != "" && !p.has(string(k.needs)):
			r.faults = append(r.faults, p.Fault(k.name, "%s means nothing without %s; add %[2]s to this pool, or remove %[1]s", k.name, k.needs))
		case slices.Contains(kinds.Features, kinds.Feature(k.name)):
			p.Shape = p.With(kinds.Feature(k.name))
		}
	}
}

// particularKeys lists the keys that a pool of this kind has and some other lacks, less those that depend on another key.
func particularKeys(kind kinds.Kind) string {
	particular := slices.DeleteFunc(slices.Clone(keys), func(k key) bool { return k.only == nil || !k.only(kind) || k.needs != "" })
	return strings.Join(namesOf(particular), ", ")
}

// setAll reads a mapping whose keys are among known. It is the value of the key group or, if that is empty, a pool.
func (r *parser) setAll(p *Pool, mapping *yaml.Node, group string, known []key) {
	prefix := ""
	if group != "" {
		prefix = group + "."
	}
	for _, given := range r.pairs(mapping) {
		i := kinds.IndexOf(given.key.Value, namesOf(known))
		if i < 0 {
			r.fault(given.key, "unknown key %q%s", prefix+kinds.Clip(given.key.Value), hintFor(given.key.Value, known))
			continue
		}
		r.set(p, given, prefix+known[i].name, known[i])
	}
	for _, k := range known {
		if k.required && !p.has(prefix+k.name) {
			r.fault(mapping, "%s has no %s", cmp.Or(group, "the pool"), k.name)
		}
	}
}

// hintFor helps with a word that is none of the known keys.
func hintFor(word string, known []key) string {
	for _, k := range known {
		// The group's name may lead, as it does in the setting batch.size and the config field BatchSize.
		member := strings.TrimPrefix(strings.TrimPrefix(kinds.Fold(word), k.name), ".")
		i := kinds.IndexOf(member, namesOf(k.members))
		if i >= 0 {
			return "; nest it, as in " + k.name + ": {" + k.members[i].name + ": ...}"
		}
	}
	return cmp.Or(Suggest(word, namesOf(known)), "; the keys are "+strings.Join(namesOf(known), ", "))
}

// set reads the value of one key, whose name with that of its group is path.
func (r *parser) set(p *Pool, given pair, path string, k key) {
	text := strings.TrimSpace(given.value.Value)
	p.at[path] = r.position(given.value)
	before := len(r.faults)
	r.checkTag(given.value)
	if len(r.faults) > before {
		return
	}
	switch {
	case k.members != nil && given.value.Kind == yaml.MappingNode:
		r.setAll(p, given.value, path, k.members)
	case k.members != nil:
		r.fault(given.key, "%s must be a mapping, such as {%s: 5}; its keys are %s", path, k.members[0].name, strings.Join(namesOf(k.members), ", "))
	case given.value.Kind != yaml.ScalarNode:
		r.fault(given.value, "%s must be one value, not a list or a mapping", path)
	case isNull(given.value) || text == "":
		r.fault(given.key, "%s has no value", path)
	default:
		err := k.value.read(p, text)
		if err != nil {
			r.fault(given.value, "%s: %q %v%s", path, kinds.Clip(text), err, suggestChoice(text, err))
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
	if p.has("admission") && !complete && shape.Kind == kinds.Elastic {
		shape.Kind = kinds.Eager // it may be the unreadable value, and has the fewer rules
	}
	for _, fault := range shape.Faults(withFittingSizes(p.Values)) {
		r.faults = append(r.faults, p.Fault(fault.Field.Key, "%s %s", fault.Field.Key, fault.Problem))
	}
	queue, hasQueue := p.Values["Queue"]
	if p.Order != "" && hasQueue && queue.N == 0 {
		r.faults = append(r.faults, p.Fault("order", "order has nothing to sort, because queue is 0"))
	}
	if p.Order != "" && p.HasKey {
		r.faults = append(r.faults, p.Fault("order", "order cannot be combined with key: each key's tasks start in the order of their arrival, and keys take turns"))
	}
}

// withFittingSizes returns the values with a number for each size and required field. One that is
// not known yet, or was not readable, gets a number that fits the others.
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
		if f.IsSize() || f.Required {
			fitting[f.Name] = known(f.Name, 1)
		}
	}
	fitting["Max"] = known("Max", max(known("Core", 1).N, 1))
	fitting["Core"] = known("Core", fitting["Max"].N)
	return fitting
}
