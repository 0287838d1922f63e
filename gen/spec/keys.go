package spec

import (
	"errors"
	"fmt"
	"go/token"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/core"
)

// key is one key of a pool. The parser and the JSON Schema both come from this table.
type key struct {
	name     string
	doc      string
	kinds    []Kind // nil means all
	required bool
	value    value
}

// value is how a key's text is read, and how a schema describes the same.
type value struct {
	read   func(p *Pool, text string) error
	schema object
}

func (k key) appliesTo(kind Kind) bool { return k.kinds == nil || slices.Contains(k.kinds, kind) }

var (
	kinds    = []string{string(Fixed), string(Cached), string(Single), string(Scheduled), string(Elastic)}
	policies = []string{
		executor.Abort.String(), executor.Block.String(), executor.CallerRuns.String(),
		executor.Discard.String(), executor.DiscardOldest.String(),
	}
)

var keys = []key{
	{name: "name", required: true, doc: "The pool's Go type. Its case decides whether it is exported.",
		value: goName(1, func(p *Pool) *string { return &p.Name })},
	{name: "kind", required: true, doc: "How the pool starts workers.",
		value: oneOf(kinds, func(p *Pool, i int) { p.Kind = Kind(kinds[i]) })},
	{name: "handler", required: true, doc: "A function or Type.method of this package: func([context.Context,] T) [R] [error].",
		value: goName(2, func(p *Pool) *string { return &p.Handler })},
	{name: "workers", kinds: []Kind{Fixed, Scheduled}, doc: "The number of workers, or cpus.",
		value: workerCount(func(p *Pool) *Size { return &p.Workers })},
	{name: "core", kinds: []Kind{Elastic}, doc: "The workers kept while idle, or cpus.",
		value: workerCount(func(p *Pool) *Size { return &p.Core })},
	{name: "max", kinds: []Kind{Elastic, Cached}, doc: "The most workers, or cpus.",
		value: workerCount(func(p *Pool) *Size { return &p.Max })},
	{name: "queue", kinds: []Kind{Fixed, Single, Elastic, Scheduled}, doc: "The queue's capacity, 0 for hand-off, or unbounded.",
		value: size("unbounded", Size{Set: true, N: executor.Unbounded}, math.MaxInt32-1, func(p *Pool) *Size { return &p.Queue })},
	{name: "order", kinds: []Kind{Fixed, Single, Elastic}, doc: "A func(a, b T) int of this package, or such a method of the handler's receiver; the smaller task runs first.",
		value: goName(2, func(p *Pool) *string { return &p.Order })},
	{name: "admission", kinds: []Kind{Elastic}, doc: "standard is core, queue, max; eager is core, max, queue.",
		value: oneOf([]string{"standard", "eager"}, func(p *Pool, i int) { p.Eager = i == 1 })},
	{name: "keep_alive", doc: "How long a worker above core stays idle, as a Go duration. The default is 60s.",
		value: value{readKeepAlive, object{"anyOf": []object{
			{"type": "string", "pattern": `^(0|([0-9]+([.][0-9]+)?(ns|us|µs|ms|s|m|h))+)$`}, {"const": 0},
		}}}},
	{name: "core_timeout", doc: "Whether core workers expire too.",
		value: boolean(func(p *Pool) *bool { return &p.CoreTimeout })},
	{name: "when_full", doc: "What a full pool does with one more task. The default is abort.",
		value: oneOf(policies, func(p *Pool, i int) { p.WhenFull = executor.Policy(i) })},
	{name: "conformance", doc: "Whether to write a test that runs the harness on a twin of this pool.",
		value: boolean(func(p *Pool) *bool { return &p.Conformance })},
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// fold maps the ways that people spell one word to the same text.
func fold(word string) string { return separators.Replace(strings.ToLower(strings.TrimSpace(word))) }

func indexOf(word string, choices []string) int {
	word = fold(word)
	return slices.IndexFunc(choices, func(choice string) bool { return fold(choice) == word })
}

// Suggest returns a question that names the choice nearest to word in spelling,
// or nothing if none is near enough to be what was meant.
func Suggest(word string, choices []string) string {
	word = fold(clip(word))
	suggestion, least := "", max(len(word)/3, 2)+1
	for _, choice := range choices {
		if d := levenshtein.ComputeDistance(word, fold(choice)); d < min(least, len(word)-1, len(choice)-1) || d == 0 {
			suggestion, least = "; did you mean "+choice+"?", d
		}
	}
	return suggestion
}

// clip keeps a message short whatever the spec holds.
func clip(text string) string {
	if longest := 64; len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return text
}

func oneOf(choices []string, set func(*Pool, int)) value {
	return value{func(p *Pool, text string) error {
		i := indexOf(text, choices)
		if i < 0 {
			return fmt.Errorf("is not one of %s%s", strings.Join(choices, ", "), Suggest(text, choices))
		}
		set(p, i)
		return nil
	}, object{"enum": choices}}
}

// booleans has each word for false before its word for true.
var booleans = []string{"false", "true", "no", "yes", "off", "on"}

func boolean(field func(*Pool) *bool) value {
	return value{func(p *Pool, text string) error {
		i := indexOf(text, booleans)
		if i < 0 {
			return errors.New("is not true or false")
		}
		*field(p) = i%2 == 1
		return nil
	}, object{"type": "boolean"}}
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

func workerCount(field func(*Pool) *Size) value {
	return size("cpus", Size{Set: true, CPUs: true}, core.MaxWorkers, field)
}

var wholeNumber = regexp.MustCompile(`^\+?(0|[1-9][0-9]*(_[0-9]{3})*)(\.0)?$`)

func size(word string, meaning Size, most int, field func(*Pool) *Size) value {
	return value{func(p *Pool, text string) error {
		if fold(text) == word {
			*field(p) = meaning
			return nil
		}
		if !wholeNumber.MatchString(text) {
			return fmt.Errorf("is not %s or a whole number in plain digits, with no sign, separator or leading zero", word)
		}
		n, err := strconv.ParseInt(strings.TrimSuffix(text, ".0"), 0, 32)
		if err != nil || int(n) > most {
			return fmt.Errorf("is above the limit of %d", most)
		}
		*field(p) = Size{Set: true, N: int(n)}
		return nil
	}, object{"anyOf": []object{{"type": "integer", "minimum": 0, "maximum": most}, {"const": word}}}}
}

func readKeepAlive(p *Pool, text string) error {
	d, err := time.ParseDuration(strings.ToLower(strings.Join(strings.Fields(text), "")))
	if err == nil {
		p.KeepAlive = d
		return nil
	}
	if wholeNumber.MatchString(text) {
		return fmt.Errorf("has no unit; write %ss for seconds or %[1]sms for milliseconds", clip(text))
	}
	return errors.New("is not a duration such as 500ms, 30s or 1h30m")
}
