package spec

import (
	"encoding/json"
	"slices"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/core"
)

// object is a JSON object, whose values are of any JSON type.
type object = map[string]any

// Schema returns a JSON Schema for specs in their canonical spelling. Rules
// that relate two values, such as core and max, are left to the parser.
func Schema() ([]byte, error) {
	properties := object{}
	var required []string
	for _, k := range keys {
		properties[k.name] = object{"description": k.doc, "allOf": []object{k.value.schema}}
		if k.required {
			required = append(required, k.name)
		}
	}
	var byKind []object
	for _, kind := range kinds {
		byKind = append(byKind, object{
			"if":   object{"properties": object{"kind": object{"const": kind}}, "required": []string{"kind"}},
			"then": object{"properties": restrictions(Kind(kind))},
		})
	}
	text, err := json.MarshalIndent(object{
		"$schema":  "http://json-schema.org/draft-07/schema#",
		"title":    "poolgen spec",
		"type":     "object",
		"required": []string{"pools"},
		"properties": object{"pools": object{
			"type": []string{"array", "null"}, "maxItems": MaxPools,
			"items": object{
				"type": "object", "required": required, "additionalProperties": false,
				"properties": properties, "allOf": byKind,
			},
		}},
	}, "", "  ")
	return append(text, '\n'), err
}

// restrictions asks the core which policies and which zero sizes a kind refuses.
func restrictions(kind Kind) object {
	refuses := func(edit func(*core.Settings)) bool {
		s := core.Settings{Workers: 1, Max: 1, Queue: 1}
		edit(&s)
		return s.Faults((&Pool{Kind: kind}).CoreKind()) != nil
	}
	rules := object{"when_full": object{"enum": slices.DeleteFunc(slices.Clone(policies), func(name string) bool {
		return refuses(func(s *core.Settings) { s.WhenFull = executor.Policy(slices.Index(policies, name)) })
	})}}
	for name, zero := range map[string]func(*core.Settings){
		"workers": func(s *core.Settings) { s.Workers = 0 },
		"max":     func(s *core.Settings) { s.Max = 0 },
		"queue":   func(s *core.Settings) { s.Queue = 0 },
	} {
		if refuses(zero) {
			rules[name] = object{"not": object{"const": 0}}
		}
	}
	for _, k := range keys {
		if !k.appliesTo(kind) {
			rules[k.name] = false
		}
	}
	return rules
}
