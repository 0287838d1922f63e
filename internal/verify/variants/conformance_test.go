package variants

import (
	"flag"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/internal/verify/flow"
	"github.com/poolgen/poolgen/internal/verify/harness"
)

var matrix = flag.Bool("matrix", false, "print the rows by variants")

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler)) // Hooks that fail on purpose are logged.
	// The command line is parsed later, so it can override these. A failure prints
	// the seed that repeats it, so rapid need not write a file into the tree.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		err := flag.Set(name, value)
		if err != nil {
			panic(err)
		}
	}
	m.Run()
}

func TestConformance(t *testing.T) {
	names, cells := []string{"row"}, map[string][]string{}
	var ids []string
	all := slices.Concat(Typed, ReadyMade, flow.All)
	for _, v := range all {
		t.Run(v.Name, func(t *testing.T) {
			names = append(names, v.Name)
			for _, outcome := range harness.Run(t, v) {
				if cells[outcome.ID] == nil {
					ids = append(ids, outcome.ID)
				}
				cells[outcome.ID] = append(cells[outcome.ID], cell(outcome))
			}
		})
	}
	var table strings.Builder
	table.WriteString(strings.Join(names, "\t") + "\n")
	for _, id := range ids {
		fmt.Fprintf(&table, "%s\t%s\n", id, strings.Join(cells[id], "\t"))
		if len(cells[id]) == len(all) {
			assert.Contains(t, cells[id], "ok", "%s passes on no variant", id)
		}
	}
	if *matrix {
		w := tabwriter.NewWriter(os.Stdout, 0, 0, 1, ' ', 0)
		_, err := fmt.Fprint(w, table.String(), "\n- does not apply; go test -v says why\n")
		require.NoError(t, err)
		require.NoError(t, w.Flush())
	}
}

func cell(outcome harness.Outcome) string {
	switch {
	case !outcome.Passed:
		return "FAIL"
	case outcome.NotApplicable != "":
		return "-"
	default:
		return "ok"
	}
}
