// Package spec reads a pools.yaml.
package spec

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/poolgen/poolgen/internal/kinds"
)

// Limits on a spec.
const (
	MaxBytes = 1 << 20
	MaxPools = 1000
)

// Pool is one entry of a spec, with defaults filled in.
type Pool struct {
	kinds.Shape
	Name, Handler     string
	Order, Key, State string       // the functions or methods that those keys name, if any
	Constructor       string       // its name, if the spec gives one
	Values            kinds.Values // of its config fields; a size that is missing is left to the constructor
	Conformance       bool

	eager bool                      // the key admission asks for it
	at    map[string]token.Position // of each key's value, a nested key's as group.key; "" is the entry itself
}

func (p *Pool) has(key string) bool {
	_, given := p.at[key]
	return given
}

// Fault returns a fault at the value of one of the pool's keys.
func (p *Pool) Fault(key, format string, args ...any) Fault {
	group, _, _ := strings.Cut(key, ".")
	return Fault{cmp.Or(p.at[key], p.at[group], p.at[""]), fmt.Sprintf(format, args...)}
}

// Fault is one thing wrong with a spec, or with the code that it names.
type Fault struct {
	At    token.Position
	Cause string
}

// Faults is an error with a line for each fault.
type Faults []Fault

func (f Faults) Error() string {
	lines := make([]string, len(f))
	for i, fault := range f {
		lines[i] = fmt.Sprintf("%s:%d:%d: %s", fault.At.Filename, max(fault.At.Line, 1), max(fault.At.Column, 1), fault.Cause)
	}
	return strings.Join(lines, "\n")
}

// Err returns the faults in file order, without repeats, or nil if there are none.
func (f Faults) Err() error {
	if len(f) == 0 {
		return nil
	}
	slices.SortStableFunc(f, func(a, b Fault) int {
		return cmp.Or(cmp.Compare(a.At.Filename, b.At.Filename), a.At.Line-b.At.Line, a.At.Column-b.At.Column)
	})
	return slices.Compact(f)
}
