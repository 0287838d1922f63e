package core

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"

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
