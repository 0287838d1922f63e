package executor

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/poolgen/poolgen/internal/kinds"
)

// Settings is values for some of a pool's config fields: its numbers, rates, durations, flags
// and policy. One type serves every pool. A pool's Settings method returns all that it has, and
// its Apply method changes those that are set. In the zero value none is set.
//
// Settings are read and written as JSON, as YAML and as a flag, with the keys and spellings of a spec:
//
//	{"workers": "cpus", "queue": "unbounded", "keep_alive": "30s", "retry": {"attempts": 5}}
//	-pool workers=cpus,queue=unbounded -pool keep_alive=30s,retry.attempts=5
//
// Reading adds to what is set, so flags can override a file. An unknown key, a repeated key
// or a wrong value is a [*ConfigError] that names the key, and leaves the settings as they were.
type Settings kinds.Settings

// Set reads key=value pairs with commas between them, which makes a *Settings a [flag.Value].
// It refuses a key that an earlier call has set.
func (s *Settings) Set(text string) error {
	if strings.TrimSpace(text) == "" {
		return nil // this is how String writes the zero value
	}
	var pairs []kinds.Pair
	for item := range strings.SplitSeq(text, ",") {
		key, value, _ := strings.Cut(item, "=")
		pairs = append(pairs, kinds.Pair{Key: key, Text: value})
	}
	return s.become(kinds.Settings(*s).WithFlag(pairs))
}

// become takes the next settings, unless they have faults.
func (s *Settings) become(next kinds.Settings, faults []kinds.KeyFault) error {
	var errs []error
	for _, fault := range faults {
		errs = append(errs, &ConfigError{Field: fault.Key, Problem: fault.Problem})
	}
	if errs == nil {
		*s = Settings(next)
	}
	return errors.Join(errs...)
}

// Lookup returns the value of a key as a spec would write it, and whether that key is set.
// A nested key has a dot, as in retry.attempts.
func (s Settings) Lookup(key string) (value string, isSet bool) {
	for _, entry := range s.entries() {
		if kinds.Fold(entry.field.Key) == kinds.Fold(key) {
			return entry.text, true
		}
	}
	return "", false
}

// String returns the settings in the form that Set reads.
func (s Settings) String() string {
	var items []string
	for _, entry := range s.entries() {
		items = append(items, entry.field.Key+"="+entry.text)
	}
	return strings.Join(items, ",")
}

// MarshalJSON writes an object with the keys that are set.
func (s Settings) MarshalJSON() ([]byte, error) { return json.Marshal(s.object()) }

// UnmarshalJSON reads an object. As is usual, null changes nothing.
func (s *Settings) UnmarshalJSON(data []byte) error {
	if !json.Valid(data) {
		return errors.New("executor: settings are not valid JSON")
	}
	pairs, err := jsonPairs(data, true)
	if err != nil {
		return err
	}
	return s.become(kinds.Settings(*s).With(pairs))
}

// jsonPairs reads an object or null by its tokens, since decoding into a map would hide a repeated key.
// It reads the members of an object inside only if this is the outermost, as no key is nested deeper.
func jsonPairs(data []byte, isOutermost bool) (pairs []kinds.Pair, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	first, err := decoder.Token()
	if err != nil || first == nil {
		return nil, err
	}
	if first != json.Delim('{') {
		return nil, errors.New("executor: settings must be a JSON object")
	}
	for decoder.More() {
		pair, err := nextJSONPair(decoder, isOutermost)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, pair)
	}
	return pairs, nil
}

func nextJSONPair(decoder *json.Decoder, isOutermost bool) (pair kinds.Pair, err error) {
	key, err := decoder.Token()
	if err != nil {
		return pair, err
	}
	var value json.RawMessage
	err = decoder.Decode(&value)
	if err != nil {
		return pair, err
	}
	pair.Key = fmt.Sprint(key)
	switch value[0] {
	case '{', '[':
		pair.Compound, pair.IsMapping = true, value[0] == '{'
		if pair.IsMapping && isOutermost {
			pair.Members, err = jsonPairs(value, false)
		}
	case '"', 'n': // a null leaves the text empty
		err = json.Unmarshal(value, &pair.Text)
	default:
		pair.Text = string(value)
	}
	return pair, err
}

// MarshalYAML gives a YAML package a mapping with the keys that are set.
func (s Settings) MarshalYAML() (any, error) { return s.object(), nil }

// UnmarshalYAML reads a mapping. This form of the method needs no import, and versions 2
// and 3 of the usual YAML package both call it.
func (s *Settings) UnmarshalYAML(unmarshal func(any) error) error {
	pairs, err := yamlPairs(unmarshal)
	if err != nil {
		return err
	}
	return s.become(kinds.Settings(*s).With(pairs))
}

func yamlPairs(unmarshal func(any) error) (pairs []kinds.Pair, err error) {
	var mapping map[any]yamlValue // with string keys, the YAML package would drop a null key in silence
	err = unmarshal(&mapping)
	if err != nil {
		return nil, err
	}
	for key, value := range mapping {
		value.Key = fmt.Sprint(key)
		pairs = append(pairs, kinds.Pair(value))
	}
	slices.SortFunc(pairs, func(a, b kinds.Pair) int { return cmp.Compare(a.Key, b.Key) })
	return pairs, nil
}

// yamlValue keeps a value as it was written, so that the spec's rules read it and not YAML's.
type yamlValue kinds.Pair

// UnmarshalYAML leaves it to the caller, who knows the key, to refuse a value that is not text.
func (v *yamlValue) UnmarshalYAML(unmarshal func(any) error) (err error) {
	v.Compound = unmarshal(&v.Text) != nil
	v.IsMapping = v.Compound && unmarshal(new([]any)) != nil
	if v.IsMapping {
		v.Members, err = yamlPairs(unmarshal)
	}
	return err
}

// setting is a key that is set, with its value.
type setting struct {
	field  *kinds.Field
	text   string
	scalar any // the number, boolean or string that stands for the value in JSON and YAML
}

// entries returns the keys that are set, in the order of a config's fields.
func (s Settings) entries() (entries []setting) {
	for _, f := range kinds.Keyed {
		value, isSet := kinds.Settings(s).Values()[f.Name]
		if !isSet {
			continue
		}
		entry := setting{field: f, text: f.Type.Format(value)}
		switch {
		case f.Type == kinds.Bool:
			entry.scalar = value.N != 0
		case entry.text == strconv.FormatInt(value.N, 10):
			entry.scalar = value.N
		default:
			entry.scalar = entry.text
		}
		entries = append(entries, entry)
	}
	return entries
}

func (s Settings) object() map[string]any {
	object := map[string]any{}
	for _, entry := range s.entries() {
		group, key := entry.field.SplitKey()
		if group == "" {
			object[key] = entry.scalar
			continue
		}
		members, exists := object[group].(map[string]any)
		if !exists {
			members = map[string]any{}
			object[group] = members
		}
		members[key] = entry.scalar
	}
	return object
}
