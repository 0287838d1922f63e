// Package explore runs the scenarios against the shipped code, rebuilt with its
// synchronization swapped for the shims. See docs/verification.md.
package explore

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var (
	bound    = flag.String("bound", "1", "the preemption bound that every scenario must complete")
	deeper   = flag.String("deeper", "2000", "how many schedules to spend on one more preemption")
	scenario = flag.String("scenario", "", "run only the scenarios that match")
	replay   = flag.String("replay", "", "run this one schedule")
)

const module = "github.com/poolgen/poolgen/"

// overlay writes the swapped copies, and returns the file that tells the go command about them.
func overlay(t *testing.T) string {
	t.Helper()
	const shim = `"` + module + "internal/verify/explore/shim/"
	swap := strings.NewReplacer(
		`"sync"`, shim+`sync"`, `"sync/atomic"`, shim+`atomic"`,
		`"context"`, shim+`context"`, `"`+module+`internal/rt"`, shim+`rt"`)
	root, err := filepath.Abs("../../..")
	require.NoError(t, err)
	replace := map[string]string{}
	for _, dir := range []string{
		"internal/ctl", "internal/taskctx", "internal/cell", "internal/ctxwatch", "internal/sched", "executor", "executor/queue/ring",
		"executor/queue", "executor/queue/timers", "executor/queue/keyed", "executor/core", "internal/verify/variants", "internal/verify/flow",
	} {
		paths, err := filepath.Glob(filepath.Join(root, dir, "*.go"))
		require.NoError(t, err)
		copies := t.TempDir()
		for _, path := range paths {
			source, err := os.ReadFile(path)
			require.NoError(t, err)
			replace[path] = filepath.Join(copies, filepath.Base(path))
			require.NoError(t, os.WriteFile(replace[path], []byte(swap.Replace(string(source))), 0o600))
		}
	}
	replace[filepath.Join(root, "internal/sizes/sizes.go")] = filepath.Join(root, "internal/verify/explore/testdata/sizes.go")
	// The ready-made pools are not built on the shims. The pools of large tasks would only slow the build.
	for _, unused := range []string{"ready_made.go", "large.go", "large_ring_gen.go", "large_by_rank_gen.go", "large_scheduled_gen.go"} {
		replace[filepath.Join(root, "internal/verify/variants", unused)] = ""
	}

	index := filepath.Join(t.TempDir(), "overlay.json")
	text, err := json.Marshal(struct{ Replace map[string]string }{replace})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(index, text, 0o600))
	return index
}

func TestInterleavings(t *testing.T) {
	// The inner test times out first, or it would outlive this one.
	var timeout time.Duration
	deadline, hasDeadline := t.Deadline()
	if hasDeadline {
		timeout = time.Until(deadline) * 3 / 4
	}
	cmd := exec.CommandContext(t.Context(), "go", "test", "-overlay", overlay(t), "-tags", "explore", "-vet", "off",
		"-timeout", timeout.String(), "-v", "-failfast="+flag.Lookup("test.failfast").Value.String(),
		"-run", "Test/"+*scenario, "-bound", *bound, "-deeper", *deeper, "-replay", *replay)
	cmd.Dir, cmd.Stdout, cmd.Stderr = "scenarios", t.Output(), t.Output()
	require.NoError(t, cmd.Run())
}
