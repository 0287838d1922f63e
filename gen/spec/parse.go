package spec

import (
	"cmp"
	"go/token"
	"strings"

	"github.com/stoewer/go-strcase"
	"go.yaml.in/yaml/v3"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/core"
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
			if fold(p.key.Value) == "pools" {
				list = p.value
				r.checkTag(list)
			} else if !strings.HasPrefix(p.key.Value, "x-") && !holdsAnchor(p.value) {
				r.fault(p.key, "unknown key %q; did you mean pools?", clip(p.key.Value))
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
	p := &Pool{KeepAlive: DefaultKeepAlive, at: map[string]token.Position{"": r.position(entry)}}
	before := len(r.faults)
	for _, pair := range r.pairs(entry) {
		r.set(p, pair)
	}
	for _, k := range keys {
		if _, given := p.at[k.name]; !given && k.required {
			r.fault(entry, "the pool has no %s", k.name)
		} else if given && p.Kind != "" && !k.appliesTo(p.Kind) {
			r.faults = append(r.faults, p.Fault(k.name, "%s is not a key of the %s kind, which has %s", k.name, p.Kind, sizeKeys(p.Kind)))
		}
	}
	if p.Kind == Cached && !p.Max.Set {
		p.Max = Size{Set: true, N: core.MaxWorkers}
	}
	if p.Kind == Scheduled && !p.Queue.Set {
		p.Queue = Size{Set: true, N: executor.Unbounded}
	}
	if p.Kind != "" {
		r.checkSettings(p, len(r.faults) == before)
	}
	if p.Name == "" || p.Kind == "" || p.Handler == "" {
		return nil
	}
	return p
}

func sizeKeys(kind Kind) string {
	var names []string
	for _, k := range keys {
		if k.kinds != nil && k.appliesTo(kind) {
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
	i := indexOf(given.key.Value, keyNames)
	if i < 0 {
		hint := cmp.Or(Suggest(given.key.Value, keyNames), "; the keys are "+strings.Join(keyNames, ", "))
		r.fault(given.key, "unknown key %q%s", clip(given.key.Value), hint)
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
			r.fault(given.value, "%s: %q %v", k.name, clip(text), err)
		}
	}
}

// checkSettings applies the constructor's own rules. A size that is not known
// yet, or was not readable, stands in as one that fits the others.
func (r *parser) checkSettings(p *Pool, complete bool) {
	known := func(s Size, otherwise int) int {
		if s.Set && !s.CPUs {
			return s.N
		}
		return otherwise
	}
	most := known(p.Max, max(known(p.Core, 1), 1))
	settings := core.Settings{
		Workers: known(p.Workers, 1), Core: known(p.Core, most), Max: most, Queue: known(p.Queue, 1),
		KeepAlive: p.KeepAlive, CoreTimeout: p.CoreTimeout, WhenFull: p.WhenFull,
	}
	kind := p.CoreKind()
	if _, given := p.at["admission"]; given && !complete && kind == core.Elastic {
		kind = core.Eager // it may be the unreadable value, and has the fewer rules
	}
	for _, fault := range settings.Faults(kind) {
		key := strcase.SnakeCase(fault.Field)
		r.faults = append(r.faults, p.Fault(key, "%s %s", key, fault.Problem))
	}
	if p.Order != "" && p.Queue.Set && p.Queue.N == 0 {
		r.faults = append(r.faults, p.Fault("order", "order has nothing to sort, because queue is 0"))
	}
}
