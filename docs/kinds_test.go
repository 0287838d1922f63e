package docs

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/internal/kinds"
)

var (
	// fieldRow matches a table's row that starts with one name as code. The next cell is its default.
	fieldRow = regexp.MustCompile("(?m)^\\| `([\\w.]+)` \\|([^|]*)\\|")
	codeSpan = regexp.MustCompile("`([^`]+)`")
)

func TestEachConfigFieldHasARowWithItsDefault(t *testing.T) {
	cells := map[string]string{}
	for _, row := range fieldRow.FindAllStringSubmatch(pages(t)["kinds.md"], -1) {
		cells[row[1]] = row[2]
	}
	for _, f := range kinds.Fields {
		cell, hasRow := cells[f.Name]
		assert.True(t, hasRow, "kinds.md has no row for %s", f.Name)
		switch {
		case !hasRow || f.Type == kinds.PoolName || f.Type == kinds.RetryRule:
		case f.Type == kinds.Hook:
			assert.Contains(t, cell, "`nil`", f.Name)
		default:
			assert.Equal(t, defaultsOf(f), valuesIn(cell, f.Type), "the default of %s, given as %q", f.Name, cell)
		}
	}
}

// defaultsOf returns the defaults that the kinds have for a field.
func defaultsOf(f *kinds.Field) map[string]bool {
	defaults := map[string]bool{}
	for _, kind := range kinds.All {
		value, has := kind.Kind.Widest().Defaults()[f.Name]
		if has {
			defaults[f.Type.Format(value)] = true
		}
	}
	return defaults
}

// valuesIn returns the code spans in a cell that a spec would read as values of the type.
func valuesIn(cell string, t kinds.Type) map[string]bool {
	values := map[string]bool{}
	for _, span := range codeSpan.FindAllStringSubmatch(cell, -1) {
		value, err := t.Parse(span[1])
		if err == nil {
			values[t.Format(value)] = true
		}
	}
	return values
}
