package spec

import (
	"encoding/json"
	"slices"

	"github.com/poolgen/poolgen/internal/kinds"
)

// object is a JSON object, whose values are of any JSON type.
type object = map[string]any

// Schema returns a JSON Schema for specs in their canonical spelling. Rules
// that relate two values, such as core and max, are left to the parser.
func Schema() ([]byte, error) {
	var byKind []object
	for _, kind := range kindNames {
		byKind = append(byKind, object{
			"if":   object{"properties": object{"kind": object{"const": kind}}, "required": []string{"kind"}},
			"then": object{"properties": restrictions(kinds.Shape{Kind: kinds.Kind(kind)})},
		})
	}
	pool := mappingOf(keys)
	pool["allOf"] = byKind
	text, err := json.MarshalIndent(object{
		"$schema":  "http://json-schema.org/draft-07/schema#",
		"title":    "poolgen spec",
		"type":     "object",
		"required": []string{"pools"},
		"properties": object{"pools": object{
			"type": []string{"array", "null"}, "maxItems": MaxPools,
			"items": pool,
		}},
	}, "", "  ")
	return append(text, '\n'), err
}

// mappingOf describes a mapping with these keys.
func mappingOf(keys []key) object {
	properties, dependencies, required := object{}, object{}, []string{}
	for _, k := range keys {
		schema := k.value.schema
		if k.members != nil {
			schema = mappingOf(k.members)
		}
		properties[k.name] = object{"description": k.doc, "allOf": []object{schema}}
		if k.required {
			required = append(required, k.name)
		}
		if k.needs != "" {
			dependencies[k.name] = []kinds.Feature{k.needs}
		}
	}
	return object{"type": "object", "required": required, "additionalProperties": false, "properties": properties, "dependencies": dependencies}
}

// schemaOf describes the canonical spellings of a field's values.
func schemaOf(f *kinds.Field) object {
	size := func(word string, limit int) object {
		return object{"anyOf": []object{{"type": "integer", "minimum": f.Least, "maximum": limit}, {"const": word}}}
	}
	switch f.Type {
	case kinds.WorkerCount:
		return size(kinds.CPUsWord, kinds.MaxWorkers)
	case kinds.Capacity:
		return size(kinds.UnboundedWord, kinds.MaxCapacity)
	case kinds.Count:
		return object{"type": "integer", "minimum": 1, "maximum": f.Most}
	case kinds.Frequency:
		const aboveZero = `([1-9][0-9]*([.][0-9]+)?|0[.][0-9]*[1-9][0-9]*)`
		return object{"anyOf": []object{{"type": "string", "pattern": "^" + aboveZero + "/[smh]$"}, {"const": kinds.UnlimitedWord}}}
	case kinds.Duration:
		return object{"anyOf": []object{{"type": "string", "pattern": `^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$`}, {"const": 0}}}
	case kinds.Bool:
		return object{"type": "boolean"}
	case kinds.PolicyName:
		return object{"enum": kinds.PolicyNames}
	default:
		panic("spec: a field of this type cannot have a key")
	}
}

// restrictions asks the table which keys, policies and zeros a pool of this shape refuses.
func restrictions(shape kinds.Shape) object {
	refuses := func(f *kinds.Field, n int) bool {
		values := shape.Defaults()
		values[f.Name] = kinds.Value{N: int64(n)}
		return shape.Faults(withFittingSizes(values)) != nil
	}
	rules := object{}
	for _, f := range shape.Keyed() {
		if f.Type == kinds.PolicyName {
			rules[f.Key] = object{"enum": slices.DeleteFunc(slices.Clone(kinds.PolicyNames), func(name string) bool {
				return refuses(f, slices.Index(kinds.PolicyNames, name))
			})}
		} else if refuses(f, 0) {
			rules[f.Key] = object{"not": object{"const": 0}}
		}
	}
	for _, k := range keys {
		if !k.appliesTo(shape.Kind) {
			rules[k.name] = false
		}
	}
	return rules
}
