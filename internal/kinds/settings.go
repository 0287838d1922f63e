package kinds

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Settings is what is behind executor.Settings. Nothing changes its map or its slice
// once they are in it, so a copy is independent of the original.
type Settings struct {
	values  Values
	flagged []string // the keys that flags have set
}

// SettingsOf returns settings that own the values.
func SettingsOf(values Values) Settings { return Settings{values: values} }

// Values returns the values that are set. The caller must not change them.
func (s Settings) Values() Values { return s.values }

// Pair is a key and its value, as they were written.
type Pair struct {
	Key, Text string
	Compound  bool // the value is a list or a mapping
	IsMapping bool
	Members   []Pair // of a mapping
}

// KeyFault is one thing wrong with a Pair.
type KeyFault struct{ Key, Problem string }

// With returns the settings with the pairs in place of any values that they had for those keys.
func (s Settings) With(pairs []Pair) (Settings, []KeyFault) {
	values, _, faults := s.values.with(pairs, nil)
	return Settings{values, s.flagged}, faults
}

// WithFlag is With, but also refuses a key that an earlier flag has set.
func (s Settings) WithFlag(pairs []Pair) (Settings, []KeyFault) {
	values, flagged, faults := s.values.with(pairs, s.flagged)
	return Settings{values, flagged}, faults
}

// with returns a copy of the values with the pairs added, and the keys given so far.
func (v Values) with(pairs []Pair, earlier []string) (values Values, given []string, faults []KeyFault) {
	values, given = Values{}, slices.Clone(earlier)
	maps.Copy(values, v)
	keys := Keys(Keyed)
	pairs, faults = flatten(pairs)
	for _, pair := range pairs {
		i := IndexOf(pair.Key, keys)
		if i < 0 {
			faults = append(faults, KeyFault{fmt.Sprintf("%q", Clip(pair.Key)), "is not a setting; the keys are " + strings.Join(keys, ", ")})
			continue
		}
		f := Keyed[i]
		value, problem := pair.parse(f.Type)
		if slices.Contains(given, f.Key) {
			problem = "is given twice"
		}
		if problem != "" {
			faults = append(faults, KeyFault{f.Key, problem})
		}
		values[f.Name], given = value, append(given, f.Key)
	}
	return values, given, faults
}

// flatten replaces each mapping under a key such as retry with its members, under dotted keys.
func flatten(pairs []Pair) (flat []Pair, faults []KeyFault) {
	var groups []string
	for _, pair := range pairs {
		members := Members(pair.Key)
		if len(members) == 0 {
			flat = append(flat, pair)
			continue
		}
		group, _ := members[0].SplitKey()
		switch {
		case !pair.IsMapping:
			faults = append(faults, KeyFault{group, "has keys of its own; set " + strings.Join(Keys(members), ", ")})
		case slices.Contains(groups, group):
			faults = append(faults, KeyFault{group, "is given twice"})
		}
		groups = append(groups, group)
		for _, member := range pair.Members {
			member.Key = group + "." + member.Key
			flat = append(flat, member)
		}
	}
	return flat, faults
}

func (p Pair) parse(t Type) (value Value, problem string) {
	text := strings.TrimSpace(p.Text)
	if p.Compound {
		return value, "must be one value, not a list or a mapping"
	}
	if text == "" {
		return value, "has no value"
	}
	value, err := t.Parse(text)
	if err != nil {
		return value, fmt.Sprintf("is %q, which %v", Clip(text), err)
	}
	return value, ""
}
