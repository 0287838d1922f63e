package spec

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/poolgen/poolgen/internal/kinds"
)

// key is one key of a pool. The parser and the JSON Schema both come from the list of them.
type key struct {
	name     string
	doc      string
	only     func(kinds.Kind) bool // nil means that every kind has it
	needs    kinds.Feature         // another key without which it means nothing, if any
	required bool
	value    value
	members  []key // of a key whose value is a mapping, in place of value
}

// value is how a key's text is read, and how a schema describes the same.
type value struct {
	read   func(p *Pool, text string) error
	schema object
}

func (k key) appliesTo(kind kinds.Kind) bool { return k.only == nil || k.only(kind) }

func namesOf(keys []key) (names []string) {
	for _, k := range keys {
		names = append(names, k.name)
	}
	return names
}

// kindNames is the values of the key kind. Each is also a [kinds.Kind].
var kindNames = func() (names []string) {
	for _, kind := range kinds.All {
		if !slices.Contains(names, kind.SpecName) {
			names = append(names, kind.SpecName)
		}
	}
	return names
}()

// keys is those that shape the generated code, and one for each keyed config field.
var keys = slices.Concat(
	[]key{
		{name: "name", required: true, doc: "The pool's Go type. Its case decides whether it is exported.",
			value: goName(1, func(p *Pool) *string { return &p.Name })},
		{name: "kind", required: true, doc: "How the pool starts workers.",
			value: oneOf(kindNames, func(p *Pool, i int) { p.Kind = kinds.Kind(kindNames[i]) })},
		{name: "handler", required: true, doc: "A function or Type.method of this package: func([context.Context,] T) [R] [error]. With batch, T and R are slices.",
			value: goName(2, func(p *Pool) *string { return &p.Handler })},
	},
	fieldKeys(),
	[]key{
		{name: "order", doc: "A func(a, b T) int of this package, or such a method of the handler's receiver; the smaller task runs first.",
			only:  func(kind kinds.Kind) bool { return kind.Definition().Sortable },
			value: goName(2, func(p *Pool) *string { return &p.Order })},
		{name: "key", doc: "A func(T) K of this package, or such a method of the pool's receiver. Tasks with one key start in order, and keys take turns.",
			only:  func(kind kinds.Kind) bool { return kind.Widest().HasKey },
			value: goName(2, func(p *Pool) *string { return &p.Key })},
		{name: "state", doc: "A function or Type.method of this package that makes a value for one worker: func([context.Context]) S [error]. The handler is a method of S.",
			value: goName(2, func(p *Pool) *string { return &p.State })},
		{name: "admission", doc: "standard is core, queue, max; eager is core, max, queue.",
			only:  func(kind kinds.Kind) bool { return kind == kinds.Elastic || kind == kinds.Eager },
			value: oneOf([]string{"standard", "eager"}, func(p *Pool, i int) { p.eager = i == 1 })},
		{name: "constructor", doc: "The name of the generated constructor. An unexported one leaves room for a constructor of your own.",
			value: goName(1, func(p *Pool) *string { return &p.Constructor })},
		{name: "conformance", doc: "Whether to write a test that runs the harness on a twin of this pool.",
			value: ofField(&kinds.Field{Type: kinds.Bool}, func(p *Pool, v kinds.Value) { p.Conformance = v.N != 0 })},
	},
)

// groupDocs describes the keys whose values are mappings.
var groupDocs = map[string]string{
	"retry": "Tries a failed task again, after a pause that holds no worker. {} gives the defaults.",
	"batch": "Gives the handler a slice of tasks in each call.",
}

func fieldKeys() (keys []key) {
	for _, f := range kinds.Keyed {
		group, name := f.SplitKey()
		k := key{name: name, doc: f.Help, required: f.Required, value: ofField(f, func(p *Pool, v kinds.Value) { p.Values[f.Name] = v })}
		if (f.IsSize() || f.Only != nil || f.Needs != "") && !f.InEverySpec {
			k.only = func(kind kinds.Kind) bool { return kind.Widest().Has(f) }
		}
		if string(f.Needs) != cmp.Or(group, name) {
			k.needs = f.Needs
		}
		switch last := len(keys) - 1; {
		case group == "":
			keys = append(keys, k)
		case keys[last].name == group:
			keys[last].members = append(keys[last].members, k)
		default:
			keys = append(keys, key{name: group, doc: groupDocs[group], only: k.only, members: []key{k}})
		}
	}
	return keys
}

// Suggest returns a question that names the choice nearest to word in spelling,
// or nothing if none is near enough to be what was meant.
func Suggest(word string, choices []string) string {
	word = kinds.Fold(kinds.Clip(word))
	suggestion, least := "", max(len(word)/3, 2)+1
	for _, choice := range choices {
		if d := levenshtein.ComputeDistance(word, kinds.Fold(choice)); d < min(least, len(word)-1, len(choice)-1) || d == 0 {
			suggestion, least = "; did you mean "+choice+"?", d
		}
	}
	return suggestion
}

func oneOf(choices []string, set func(*Pool, int)) value {
	return value{func(p *Pool, text string) error {
		i, err := kinds.ParseChoice(text, choices)
		if err == nil {
			set(p, i)
		}
		return err
	}, object{"enum": choices}}
}

func ofField(f *kinds.Field, set func(*Pool, kinds.Value)) value {
	return value{func(p *Pool, text string) error {
		v, err := f.Type.Parse(text)
		if err == nil {
			set(p, v)
		}
		return err
	}, schemaOf(f)}
}

// maxName keeps a pool's file name within what file systems allow.
const maxName = 100

func goName(maxParts int, field func(*Pool) *string) value {
	// The patterns that JSON Schema recommends cannot name Unicode's letters, so this one takes all that is not ASCII.
	const identifier = `([A-Za-z_]|[^ -~])([A-Za-z0-9_]|[^ -~])*`
	pattern, wanted := "^"+identifier+"$", "a Go identifier"
	if maxParts == 2 {
		pattern, wanted = "^"+identifier+`([.]`+identifier+")?$", "the name of a function, or Type.method"
	}
	return value{func(p *Pool, text string) error {
		if maxParts == 2 && strings.Contains(text, "[") {
			return errors.New("has type arguments; leave them out for a generic pool, or name an alias of the instance")
		}
		parts := strings.Split(text, ".")
		if len(parts) > maxParts || slices.ContainsFunc(parts, func(s string) bool { return !token.IsIdentifier(s) }) {
			return errors.New("is not " + wanted)
		}
		if len(text) > maxName {
			return fmt.Errorf("is longer than %d bytes", maxName)
		}
		*field(p) = text
		return nil
	}, object{"type": "string", "pattern": pattern, "maxLength": maxName}}
}
