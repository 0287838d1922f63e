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
		problem := kind.rangeProblem(f, values[f.Name])
		if problem != "" {
			faults = append(faults, Fault{f, problem})
		}
		for _, problem := range s.conflicts(f, values) {
			faults = append(faults, Fault{f, problem})
		}
	}
	return faults
}

// rangeProblem says why a value is outside the range of its field's type, if it is.
func (d *Definition) rangeProblem(f *Field, v Value) string {
	n, least := v.N, int64(max(f.Least, d.Sizes[f.Name].Least))
	switch {
	case f.Type == WorkerCount && (n < least || n > MaxWorkers):
		return fmt.Sprintf("is %d; it must be from %d to %d", n, least, MaxWorkers)
	case f.Type == Capacity && n < least:
		return fmt.Sprintf("is %d; it must be %d or more, or unbounded", n, least)
	case f.Type == Count && (n < 1 || n > int64(f.Most)):
		return fmt.Sprintf("is %d; it must be from 1 to %d", n, f.Most)
	case f.Type == Frequency && v.PerSecond != 0 && !isRate(v.PerSecond):
		return fmt.Sprintf("is %g a second; it must be from %g to %g, or unlimited, which is 0 in Go", v.PerSecond, MinRate, MaxRate)
	case f.Type == Duration && n < 0:
		return fmt.Sprintf("is %v; it must not be negative", time.Duration(n))
	case f.Type == PolicyName && (n < 0 || n >= int64(len(PolicyNames))):
		return fmt.Sprintf("is Policy(%d), which is not a policy", n)
	default:
		return ""
	}
}

// isRate is false for NaN too.
func isRate(perSecond float64) bool { return perSecond >= MinRate && perSecond <= MaxRate }

// conflicts says how a field's value contradicts the shape or another field.
func (s Shape) conflicts(f *Field, values Values) (problems []string) {
	d := s.Kind.Definition()
	refuse := func(wrong bool, problem string) {
		if wrong {
			problems = append(problems, problem)
		}
	}
	refuseWithFeatures := func(wrong bool, value string, reasons map[Feature]string) {
		for _, feature := range Features {
			if wrong && s.Uses(feature) && reasons[feature] != "" {
				problems = append(problems, fmt.Sprintf("cannot be %s on a pool with %s: %s", value, feature, reasons[feature]))
			}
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
		refuseWithFeatures(n == 0, "0", needsQueue)
	case "KeepAlive":
		refuse(n == 0 && values["CoreTimeout"].N != 0, "must be above 0 when core workers time out")
	case "WhenFull":
		reason, refused := d.RefusedPolicies[Policy(n)]
		if refused {
			problems = append(problems, fmt.Sprintf("cannot be %s on a %s pool: %s", PolicyNames[n], d.SpecName, reason))
		}
		refuse(Policy(n) == DiscardOldest && limits.Capacity == 0, "cannot be discard_oldest without a queue to discard from")
		refuseWithFeatures(Policy(n) == CallerRuns, PolicyNames[CallerRuns], callerRunsBreaks)
	case "PerKey":
		refuse(n > 1 && s.HasBatch, "cannot be above 1 on a pool with batch: a key is in one running batch at a time")
	case "Retry.Backoff":
		most := values["Retry.MaxBackoff"].N
		refuse(n > most && most > 0,
			fmt.Sprintf("is %v, above the longest pause of %v; raise max_backoff, or make it 0 for no cap", time.Duration(n), time.Duration(most)))
	}
	return problems
}
