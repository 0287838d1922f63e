package spec

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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

		"pools: [" + strings.Repeat("{},", MaxPools+1) + "]": "1001 pools; the limit is 1000",
	} {
		_, faults := Parse("p", []byte(spec))
		assert.ErrorContains(t, faults.Err(), want, clip(spec))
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

	values := []string{`0`, `1`, `-1`, `1.5`, `536870911`, `536870912`, `2147483647`, `true`, `null`, `[]`, `"1h30m"`, `"-1s"`, `"a.b"`, `"a.b.c"`, `"a b"`}
	for _, word := range append(append([]string{"cpus", "unbounded", "standard", "eager"}, kinds...), policies...) {
		values = append(values, `"`+word+`"`)
	}
	var valid, invalid int
	for _, kind := range kinds {
		base := object{"name": "A", "kind": kind, "handler": "h"}
		for _, key := range append([]string{"unknown"}, keyNames...) {
			for _, value := range values {
				if value == "true" && (key == "name" || key == "handler" || key == "order") {
					continue // the parser sees only the text, which is a Go identifier
				}
				pool := maps.Clone(base)
				pool[key] = json.RawMessage(value)
				spec, err := json.Marshal(object{"pools": []object{pool}})
				require.NoError(t, err)
				instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(spec))
				require.NoError(t, err)
				_, faults := Parse("p", spec)
				if assert.Equal(t, faults == nil, schema.Validate(instance) == nil, "%s: %v", spec, faults); faults == nil {
					valid++
				} else {
					invalid++
				}
			}
		}
	}
	assert.Greater(t, min(valid, invalid), 100)
}
