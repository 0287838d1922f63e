package kinds

import "slices"

// Feature is a part of flow control. A pool has its code and its config fields only if its
// spec has the key, which is the feature's value.
type Feature string

// The features.
const (
	Key   Feature = "key"
	Rate  Feature = "rate"
	Retry Feature = "retry"
	Batch Feature = "batch"
	State Feature = "state"
)

// Features is all of them.
var Features = []Feature{Key, Rate, Retry, Batch, State}

// callerRunsBreaks says, for each feature, why a pool with it cannot run a task on its submitter.
var callerRunsBreaks = map[Feature]string{
	Key:   "a task would overtake the earlier ones of its key",
	Rate:  "a task would start without a token",
	Retry: "a task that failed on its submitter could not be retried",
	Batch: "a task would run outside any batch",
	State: "the submitter has no worker's state",
}

// needsQueue says why a pool with the feature cannot have a queue of 0, if it cannot.
var needsQueue = map[Feature]string{
	Key:   "no task could wait for its key",
	Rate:  "no task could wait for a token",
	Batch: "no task could wait for its batch to fill",
}

func (s *Shape) flag(f Feature) *bool {
	switch f {
	case Key:
		return &s.HasKey
	case Rate:
		return &s.HasRate
	case Retry:
		return &s.HasRetry
	case Batch:
		return &s.HasBatch
	case State:
		return &s.HasState
	default:
		panic("kinds: " + f + " is not a feature")
	}
}

// Uses reports whether a pool of this shape has the feature.
func (s Shape) Uses(f Feature) bool { return *s.flag(f) }

// Used returns the features that a pool of this shape has.
func (s Shape) Used() []Feature {
	return slices.DeleteFunc(slices.Clone(Features), func(f Feature) bool { return !s.Uses(f) })
}

// With returns the shape with the feature added.
func (s Shape) With(f Feature) Shape {
	*s.flag(f) = true
	return s
}

// Widest returns the shape that has every feature that the kind allows.
func (k Kind) Widest() Shape {
	shape := Shape{Kind: k}
	for _, f := range k.Definition().Features {
		shape = shape.With(f)
	}
	return shape
}
