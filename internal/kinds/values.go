package kinds

import (
	"math"
	"reflect"
	"runtime"
	"strings"

	"github.com/poolgen/poolgen/internal/ctl"
)

// The largest sizes.
const (
	MaxWorkers = ctl.MaxWorkers
	Unbounded  = math.MaxInt

	// MaxCapacity is the largest capacity that text can give. It is below Unbounded on every platform.
	MaxCapacity = math.MaxInt32 - 1

	MaxBatchSize = 1 << 20
)

// Type decides a field's Go type, how its value is spelled, and its range.
type Type int

// The types. A field of the last three has no key and no Value.
const (
	WorkerCount Type = iota // an int, or cpus
	Capacity                // an int, or unbounded
	Count                   // an int of 1 or more
	Duration                // a time.Duration that is not negative
	Frequency               // a float64 of starts a second, or unlimited
	Bool
	PolicyName // an executor.Policy
	RetryRule  // an executor.Retry, whose own fields are in the table too
	PoolName   // a string, by default the name of the pool's type
	Hook       // a function
)

// Value is the value of a keyed field.
type Value struct {
	N         int64   // a size, nanoseconds, a Policy, or 1 for true
	CPUs      bool    // it is GOMAXPROCS at the time of use, and not N
	PerSecond float64 // a Frequency
}

// Values is the values of some keyed fields, by the fields' names.
type Values map[string]Value

// Sizes returns the size fields. One that is missing is 0.
func (v Values) Sizes() Sizes {
	return Sizes{Workers: int(v["Workers"].N), Core: int(v["Core"].N), Max: int(v["Max"].N), Queue: int(v["Queue"].N)}
}

// Read returns the keyed fields that a pool of this shape has, from a config struct.
func (s Shape) Read(config reflect.Value) Values {
	values := Values{}
	for _, f := range s.Keyed() {
		var value Value
		field := fieldByPath(config, f.Name)
		switch {
		case f.Type == Frequency:
			value.PerSecond = field.Float()
		case f.Type != Bool:
			value.N = field.Int()
		case field.Bool():
			value.N = 1
		}
		values[f.Name] = value
	}
	return values
}

// Write stores the values in an addressable config struct.
func (v Values) Write(config reflect.Value) {
	cpus := int64(runtime.GOMAXPROCS(0)) // read once, so that a core and a max of cpus agree
	for name, value := range v {
		field := fieldByPath(config, name)
		switch {
		case field.Kind() == reflect.Bool:
			field.SetBool(value.N != 0)
		case field.Kind() == reflect.Float64:
			field.SetFloat(value.PerSecond)
		case value.CPUs:
			field.SetInt(cpus)
		default:
			field.SetInt(value.N)
		}
	}
}

// fieldByPath follows a field's name, which has a dot if the field is inside another.
func fieldByPath(config reflect.Value, path string) reflect.Value {
	for name := range strings.SplitSeq(path, ".") {
		config = config.FieldByName(name)
	}
	return config
}
