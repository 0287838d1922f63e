package kinds

import (
	"fmt"
	"time"
)

// Fault is one thing wrong with a config.
type Fault struct {
	Field   *Field
	Problem string // worded to follow the field's name or key
}

// Faults returns all that is wrong with the values for a pool of this shape. A missing
// value counts as 0, and so does cpus: the caller must put a number in its place.
func (s Shape) Faults(values Values) (faults []Fault) {
	kind := s.Kind.Definition()
	for _, f := range s.Keyed() {
		problem := kind.rangeProblem(f, values[f.Name].N)
		if problem != "" {
			faults = append(faults, Fault{f, problem})
		}
		for _, problem := range kind.conflicts(f, values) {
			faults = append(faults, Fault{f, problem})
		}
	}
	return faults
}

// rangeProblem says why a value is outside the range of its field's type, if it is.
func (d *Definition) rangeProblem(f *Field, n int64) string {
	least := int64(d.Sizes[f.Name].Least)
	switch {
	case f.Type == WorkerCount && (n < least || n > MaxWorkers):
		return fmt.Sprintf("is %d; it must be from %d to %d", n, least, MaxWorkers)
	case f.Type == Capacity && n < 0:
		return fmt.Sprintf("is %d; it must be 0 or more, or unbounded", n)
	case f.Type == Duration && n < 0:
		return fmt.Sprintf("is %v; it must not be negative", time.Duration(n))
	case f.Type == PolicyName && (n < 0 || n >= int64(len(PolicyNames))):
		return fmt.Sprintf("is Policy(%d), which is not a policy", n)
	default:
		return ""
	}
}

// conflicts says how a field's value contradicts the kind or another field.
func (d *Definition) conflicts(f *Field, values Values) (problems []string) {
	refuse := func(wrong bool, problem string) {
		if wrong {
			problems = append(problems, problem)
		}
	}
	limits, n := d.Limits(values.Sizes()), values[f.Name].N
	switch f.Name {
	case "Core":
		refuse(limits.Core > limits.Max && limits.Max > 0, fmt.Sprintf("is %d, above the maximum of %d", limits.Core, limits.Max))
	case "Max":
		refuse(!d.GrowsFirst && limits.Capacity == Unbounded && limits.Max > max(limits.Core, 1),
			"would never be reached, because an unbounded queue never fills; bound the queue or use eager admission")
	case "Queue":
		refuse(n == 0 && d.NeedsQueue != "", fmt.Sprintf("cannot be 0 on a %s pool: %s", d.SpecName, d.NeedsQueue))
	case "KeepAlive":
		refuse(n == 0 && values["CoreTimeout"].N != 0, "must be above 0 when core workers time out")
	case "WhenFull":
		reason, refused := d.RefusedPolicies[Policy(n)]
		if refused {
			problems = append(problems, fmt.Sprintf("cannot be %s on a %s pool: %s", PolicyNames[n], d.SpecName, reason))
		}
		refuse(Policy(n) == DiscardOldest && limits.Capacity == 0, "cannot be discard_oldest without a queue to discard from")
	}
	return problems
}
