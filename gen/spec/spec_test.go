package spec

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/internal/kinds"
)

func TestRefusals(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 60; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d {<<: [*a%d, *a%[2]d]}\n", i, i-1)
	}
	const pool = "pools:\n- {name: A, kind: fixed, handler: h, "
	for spec, want := range map[string]string{
		"":                                  "p:1:1: the spec is empty",
		"pool: []":                          `p:1:1: unknown key "pool"; did you mean pools?`,
		"- name: A":                         "p:1:1: the spec needs a list under the key pools",
		"pools: {name: A}":                  "p:1:8: pools must be a list",
		"pools:\n\t- name: A":               "p:2:1: not valid YAML",
		"pools: []\n---\npools: []":         "p:3:1: a second YAML document",
		"pools: &a [*a]":                    "once its aliases are written out",
		bomb + "pools: [*a59]":              "once its aliases are written out",
		strings.Repeat("#", MaxBytes+1):     "larger than 1 MiB",
		pool + "type: fixed}":               `unknown key "type"; the keys are name, kind`,
		pool + "queue: 010}":                "no sign, separator or leading zero",
		pool + "queue: '1,024'}":            "no sign, separator or leading zero",
		pool + "queue: 1.024}":              "no sign, separator or leading zero",
		pool + "queue: -1}":                 "is not unbounded or a whole number",
		pool + "queue: }":                   "queue has no value",
		pool + "queue: [1]}":                "queue must be one value",
		pool + "workers: 536870912}":        "above the limit of 536870911",
		pool + "keep_alive: -1s}":           "must not be negative",
		pool + "keep_alive: 1d}":            "is not a duration",
		pool + "queue: 0, order: o}":        "order has nothing to sort",
		pool + "whenFull: a, when_full: b}": `"when_full" is given twice`,

		"%YAML 2.0\n---\npools: []":     "a spec needs no line that starts with %",
		"%FOO\n---\npools: []":          "a spec needs no line that starts with %",
		"%YAML 1.2\npools: []":          "line that starts with %",
		"%YAML 1.2\n{pools: []}":        "needs a line of --- after it",
		"pools: *missing":               "*name needs &name above it",
		pool + "queue: !env 4}":         `p:2:45: unknown tag "!env"`,
		pool + "queue: !e!nv 4}":        "a spec needs no tags",
		pool + "queue: !!binary 4}":     `unknown tag "!!binary"`,
		pool + "queue: !!bool 4}":       "the tag !!bool does not fit",
		pool + "workers: !!int cpus}":   "the tag !!int does not fit",
		pool + "!key queue: 4}":         `unknown tag "!key"`,
		pool + "<<: !base {queue: 4}}":  `unknown tag "!base"`,
		pool + "<<: !all [{queue: 4}]}": `unknown tag "!all"`,
		"!spec {pools: []}":             `unknown tag "!spec"`,
		"pools: !include []":            `unknown tag "!include"`,
		"pools: !!null [{}]":            "the tag !!null does not fit",
		"pools: [!pool {name: A}]":      `unknown tag "!pool"`,

		pool + "<<: {queue: 1}, <<: {workers: 1}}": "<< is given twice, first on line 2",

		"pools: [" + strings.Repeat("{},", MaxPools+1) + "]": "1001 pools; the limit is 1000",
	} {
		_, faults := Parse("p", []byte(spec))
		assert.ErrorContains(t, faults.Err(), want, kinds.Clip(spec))
	}
}

func TestDirectivesAndStandardTags(t *testing.T) {
	const spec = "---\nx-other: !theirs 1\npools: !!seq [!!map {name: !!str A, kind: fixed, handler: h, queue: !!int 4, core_timeout: !!bool yes}]"
	for _, start := range []string{"", "%YAML 1.1\n", "%YAML 1.2\n", "\ufeff%YAML 1.2\r\n", "# Pools.\n%YAML  1.2 # current\n"} {
		pools, faults := Parse("p", []byte(start+spec))
		require.NoError(t, faults.Err(), start)
		assert.Equal(t, kinds.Value{N: 4}, pools[0].Values["Queue"])
		assert.Equal(t, kinds.Value{N: 1}, pools[0].Values["CoreTimeout"])
	}
}

// JSON Schema recommends only characters, classes, quantifiers, anchors, plain groups and alternatives.
func TestTheSchemaKeepsToPortablePatterns(t *testing.T) {
	text, err := Schema()
	require.NoError(t, err)
	patterns := regexp.MustCompile(`"pattern": .*`).FindAllString(string(text), -1)
	require.NotEmpty(t, patterns)
	for _, pattern := range patterns {
		assert.NotRegexp(t, `\\|\(\?|\[:`, pattern)
	}
}

func TestUTF16(t *testing.T) {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeffpools: [{name: Größe, kind: cached, handler: h}]")) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	pools, faults := Parse("p", data)
	require.NoError(t, faults.Err())
	assert.Equal(t, "Größe", pools[0].Name)
}

func TestTheSchemaAcceptsWhatTheParserDoes(t *testing.T) {
	text, err := Schema()
	require.NoError(t, err)
	committed, err := os.ReadFile("../../pools.schema.json")
	require.NoError(t, err)
	require.JSONEq(t, string(text), string(committed), "run make generate")
	schema, err := jsonschema.NewCompiler().Compile("../../pools.schema.json")
	require.NoError(t, err)

	values := []string{`0`, `1`, `-1`, `1.5`, `536870911`, `536870912`, `2147483647`, `true`, `null`, `[]`, `"1h30m"`, `"-1s"`, `"a.b"`, `"a.b.c"`, `"a b"`, `"Größe"`, `"1a"`}
	values = append(values, `"50/s"`, `"0.05/h"`, `"0/s"`, `"5/d"`, `"unlimited"`,
		`{}`, `{"size": 1}`, `{"size": 0}`, `{"size": 1048577}`, `{"wait": "1s"}`, `{"attempts": 2, "backoff": "1s"}`, `{"attempts": 0}`)
	for _, word := range append(append([]string{"cpus", "unbounded", "standard", "eager"}, kindNames...), kinds.PolicyNames...) {
		values = append(values, `"`+word+`"`)
	}
	var valid, invalid int
	bases := []object{{"name": "A", "kind": "fixed", "handler": "h", "key": "k", "rate": "1/s"}}
	for _, kind := range kindNames {
		bases = append(bases, object{"name": "A", "kind": kind, "handler": "h"})
	}
	for _, base := range bases {
		for _, key := range append([]string{"unknown"}, namesOf(keys)...) {
			for _, value := range values {
				if value == "true" && (key == "name" || key == "handler" || key == "order" || key == "key" || key == "state" || key == "constructor") {
					continue // the parser sees only the text, which is a Go identifier
				}
				if base["key"] != nil && (key == "queue" || key == "when_full" || key == "order") {
					continue // the rules that relate these to key are the parser's alone
				}
				pool := maps.Clone(base)
				pool[key] = json.RawMessage(value)
				spec, err := json.Marshal(object{"pools": []object{pool}})
				require.NoError(t, err)
				instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(spec))
				require.NoError(t, err)
				_, faults := Parse("p", spec)
				assert.Equal(t, faults == nil, schema.Validate(instance) == nil, "%s: %v", spec, faults)
				if faults == nil {
					valid++
				} else {
					invalid++
				}
			}
		}
	}
	assert.Greater(t, min(valid, invalid), 100)
}

func TestTheStarterAndTheManualHaveEveryKey(t *testing.T) {
	starter, err := os.ReadFile("../../cmd/poolgen/starter.yaml")
	require.NoError(t, err)
	manual, err := os.ReadFile("../../docs/spec.md")
	require.NoError(t, err)
	for _, k := range keys {
		for _, name := range append(namesOf(k.members), k.name) {
			assert.Regexp(t, `[ {]`+name+": ", string(starter))
			assert.Regexp(t, `(?m)^\| [^|]*[.`+"`]"+name+"`", string(manual))
		}
	}
}
