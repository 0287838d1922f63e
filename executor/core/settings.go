package core

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/kinds"
)

func (x *Executor[T, R]) shape() kinds.Shape { return x.parts.Shape }

// Settings returns the current value of each keyed field that the pool has.
func (x *Executor[T, R]) Settings() executor.Settings {
	return executor.Settings(kinds.SettingsOf(x.config.Load().values(x.shape())))
}

// Apply is Reconfigure for the fields that are set.
func (x *Executor[T, R]) Apply(settings executor.Settings) error {
	values := kinds.Settings(settings).Values()
	err := refuseAbsentFields(x.shape(), values)
	if err != nil {
		return err
	}
	return x.reconfigure(func(config Config[T]) Config[T] {
		values.Write(reflect.ValueOf(&config.UntypedConfig).Elem())
		return config
	}, settingsKey)
}

// refuseAbsentFields returns an error for each value whose field a pool of this shape lacks.
func refuseAbsentFields(shape kinds.Shape, values kinds.Values) error {
	var errs []error
	for _, f := range kinds.Keyed {
		_, isSet := values[f.Name]
		if !isSet || shape.Has(f) {
			continue
		}
		problem := fmt.Sprintf("is not a setting of this %s pool, which has %s", shape.Kind, strings.Join(kinds.Keys(shape.Keyed()), ", "))
		if shape.Kind.Widest().Has(f) {
			problem += fmt.Sprintf("; it needs a pool whose spec has %s", f.Needs)
		}
		errs = append(errs, &executor.ConfigError{Field: f.Key, Problem: problem})
	}
	return errors.Join(errs...)
}
