package core

import (
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/internal/kinds"
)

func TestConfigHasTheFieldsOfTheTable(t *testing.T) {
	var want, got []string
	for _, f := range kinds.Fields {
		want = append(want, f.Name)
	}
	for _, f := range reflect.VisibleFields(reflect.TypeFor[Config[int]]()) {
		if !f.Anonymous {
			got = append(got, f.Name)
		}
	}
	for f := range reflect.TypeFor[executor.Retry]().Fields() {
		got = append(got, "Retry."+f.Name)
	}
	assert.ElementsMatch(t, want, got)
}

func TestEachFlowControlFieldHasItsRange(t *testing.T) {
	shape := kinds.Fixed.Widest()
	valid := UntypedConfig{Workers: 1, Queue: 1, BatchSize: 1}
	shape.Defaults().Write(reflect.ValueOf(&valid).Elem())
	require.NoError(t, valid.validate(shape, goName))
	for want, edit := range map[string]func(*UntypedConfig){
		"Rate is NaN a second":                               func(c *UntypedConfig) { c.Rate = math.NaN() },
		"Rate is +Inf a second":                              func(c *UntypedConfig) { c.Rate = math.Inf(1) },
		"Rate is -1 a second":                                func(c *UntypedConfig) { c.Rate = -1 },
		"PerKeyRate is 1e-300 a second":                      func(c *UntypedConfig) { c.PerKeyRate = 1e-300 },
		"Burst is 0; it must be from 1":                      func(c *UntypedConfig) { c.Burst = 0 },
		"PerKeyBurst is -1; it must be from 1":               func(c *UntypedConfig) { c.PerKeyBurst = -1 },
		"PerKey is 0; it must be from 1":                     func(c *UntypedConfig) { c.PerKey = 0 },
		"PerKey cannot be above 1 on a pool with batch":      func(c *UntypedConfig) { c.PerKey = 2 },
		"PerKeyQueue is 0; it must be 1 or more":             func(c *UntypedConfig) { c.PerKeyQueue = 0 },
		"Retry.Attempts is 2147483647":                       func(c *UntypedConfig) { c.Retry.Attempts = math.MaxInt32 },
		"Retry.Backoff is 1m0s, above the longest pause":     func(c *UntypedConfig) { c.Retry.Backoff = time.Minute },
		"Retry.MaxBackoff is -1ns":                           func(c *UntypedConfig) { c.Retry.MaxBackoff = -1 },
		"BatchSize is 1048577; it must be from 1 to 1048576": func(c *UntypedConfig) { c.BatchSize = 1<<20 + 1 },
		"BatchWait is -1ns":                                  func(c *UntypedConfig) { c.BatchWait = -1 },
		"Timeout is -1ns":                                    func(c *UntypedConfig) { c.Timeout = -1 },
		"MaxWait is -1ns":                                    func(c *UntypedConfig) { c.MaxWait = -1 },
	} {
		config := valid
		edit(&config)
		assert.ErrorContains(t, config.validate(shape, goName), "executor: "+want)
	}
}
