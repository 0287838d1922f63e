// Package spec reads a pools.yaml.
package spec

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
	"strings"
	"time"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/executor/core"
)

// Limits on a spec.
const (
	MaxBytes = 1 << 20
	MaxPools = 1000
)

// Kind is a value of the key kind.
type Kind string

// The kinds.
const (
	Fixed     Kind = "fixed"
	Cached    Kind = "cached"
	Single    Kind = "single"
	Scheduled Kind = "scheduled"
	Elastic   Kind = "elastic"
)

// Size is a worker count or a queue capacity.
type Size struct {
	Set  bool // false leaves it to the constructor
	CPUs bool // GOMAXPROCS, and not N
	N    int
}

// Pool is one entry of a spec, with defaults filled in.
type Pool struct {
	Name, Handler, Order      string
	Kind                      Kind
	Workers, Core, Max, Queue Size
	Eager                     bool
	KeepAlive                 time.Duration
	CoreTimeout               bool
	WhenFull                  executor.Policy
	Conformance               bool

	at map[string]token.Position // of each key's value; "" is the entry itself
}

// DefaultKeepAlive is the keep-alive of a spec that gives none.
const DefaultKeepAlive = time.Minute

// Has reports whether the pool's kind has the key.
func (p *Pool) Has(name string) bool {
	return keys[slices.IndexFunc(keys, func(k key) bool { return k.name == name })].appliesTo(p.Kind)
}

// CoreKind returns the kind as the core knows it.
func (p *Pool) CoreKind() core.Kind {
	if p.Eager {
		return core.Eager
	}
	return map[Kind]core.Kind{
		Fixed: core.Fixed, Cached: core.Cached, Single: core.Single, Scheduled: core.Scheduled, Elastic: core.Elastic,
	}[p.Kind]
}

// Fault returns a fault at the value of one of the pool's keys.
func (p *Pool) Fault(key, format string, args ...any) Fault {
	at, ok := p.at[key]
	if !ok {
		at = p.at[""]
	}
	return Fault{at, fmt.Sprintf(format, args...)}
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
