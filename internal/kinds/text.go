package kinds

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The words that stand for sizes.
const (
	CPUsWord      = "cpus"
	UnboundedWord = "unbounded"
)

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// Fold maps the ways that people spell one word to the same text.
func Fold(word string) string { return separators.Replace(strings.ToLower(strings.TrimSpace(word))) }

// IndexOf returns the position of the choice that word is a spelling of, or -1.
func IndexOf(word string, choices []string) int {
	word = Fold(word)
	return slices.IndexFunc(choices, func(choice string) bool { return Fold(choice) == word })
}

// Clip keeps a message short whatever the input holds.
func Clip(text string) string {
	const longest = 64
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return text
}

// Keys returns the key of each field.
func Keys(fields []*Field) (keys []string) {
	for _, f := range fields {
		keys = append(keys, f.Key)
	}
	return keys
}

// Parse reads the value of a keyed field. Its error is worded to follow the quoted text.
func (t Type) Parse(text string) (Value, error) {
	switch t {
	case WorkerCount:
		return parseSize(text, CPUsWord, Value{CPUs: true}, MaxWorkers)
	case Capacity:
		return parseSize(text, UnboundedWord, Value{N: Unbounded}, MaxCapacity)
	case Count:
		return parseNumber(text, "a whole number", MaxCapacity)
	case Frequency:
		return parseRate(text)
	case Duration:
		return parseDuration(text)
	case Bool:
		return parseBool(text)
	case PolicyName:
		i, err := ParseChoice(text, PolicyNames)
		return Value{N: int64(i)}, err
	default:
		panic("kinds: a field of this type cannot have a key")
	}
}

// Format returns the spelling of a valid value that a spec would use.
func (t Type) Format(v Value) string {
	switch {
	case v.CPUs:
		return CPUsWord
	case t == Capacity && v.N == Unbounded:
		return UnboundedWord
	case t == Duration:
		return time.Duration(v.N).String()
	case t == Frequency:
		return formatRate(v.PerSecond)
	case t == Bool:
		return strconv.FormatBool(v.N != 0)
	case t == PolicyName:
		return PolicyNames[v.N]
	default:
		return strconv.FormatInt(v.N, 10)
	}
}

// ChoiceError is the error of a word that is none of its choices.
type ChoiceError struct{ Choices []string }

func (e *ChoiceError) Error() string { return "is not one of " + strings.Join(e.Choices, ", ") }

// ParseChoice is IndexOf with a [*ChoiceError] for a word that is not there.
func ParseChoice(word string, choices []string) (int, error) {
	i := IndexOf(word, choices)
	if i < 0 {
		return 0, &ChoiceError{choices}
	}
	return i, nil
}

// booleans has each word for false before its word for true.
var booleans = []string{"false", "true", "no", "yes", "off", "on"}

func parseBool(text string) (Value, error) {
	i := IndexOf(text, booleans)
	if i < 0 {
		return Value{}, errors.New("is not true or false")
	}
	return Value{N: int64(i % 2)}, nil
}

// wholeNumber is compiled at its first use, so that a program that parses nothing starts no later.
var wholeNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\+?(0|[1-9][0-9]*(_[0-9]{3})*)(\.0)?$`)
})

func parseSize(text, word string, meaning Value, limit int64) (Value, error) {
	if Fold(text) == word {
		return meaning, nil
	}
	return parseNumber(text, word+" or a whole number", limit)
}

func parseNumber(text, wanted string, limit int64) (Value, error) {
	if !wholeNumber().MatchString(text) {
		return Value{}, fmt.Errorf("is not %s in plain digits, with no sign, separator or leading zero", wanted)
	}
	n, err := strconv.ParseInt(strings.TrimSuffix(text, ".0"), 0, 64)
	if err != nil || n > limit {
		return Value{}, fmt.Errorf("is above the limit of %d", limit)
	}
	return Value{N: n}, nil
}

func parseDuration(text string) (Value, error) {
	d, err := time.ParseDuration(strings.ToLower(strings.Join(strings.Fields(text), "")))
	if err == nil {
		return Value{N: int64(d)}, nil
	}
	if wholeNumber().MatchString(text) {
		return Value{}, fmt.Errorf("has no unit; write %ss for seconds or %[1]sms for milliseconds", Clip(text))
	}
	return Value{}, errors.New("is not a duration such as 500ms, 30s or 1h30m")
}
