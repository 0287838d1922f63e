package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// isolatedGit keeps git away from the user's settings and from the network.
var isolatedGit = []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file"}

// commitWorkingTree returns a new repository with this checkout's history, no
// tags, and one more commit that holds the working tree.
func commitWorkingTree(t *testing.T) string {
	t.Helper()
	checkout, err := filepath.Abs("../../..")
	require.NoError(t, err)
	dir := t.TempDir()
	for _, args := range [][]string{
		{"init", "--initial-branch=main"},
		{"fetch", "--no-tags", checkout, "HEAD"},
		{"reset", "FETCH_HEAD"},
		{"--work-tree", checkout, "add", "--all"},
		{"-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "--message=Working tree"},
		{"reset", "--hard"},
	} {
		run(t, dir, isolatedGit, "git", args...)
	}
	return dir
}

// run returns what a command prints, and fails the test if the command fails.
func run(t *testing.T, dir string, env []string, name string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(append(cmd.Environ(), "GOWORK=off"), env...)
	stdout, err := cmd.Output()
	require.NoError(t, err, "%s\n%s", cmd, &stderr)
	return strings.TrimSpace(string(stdout))
}

func fileURL(path string) string { return "file:///" + strings.TrimPrefix(filepath.ToSlash(path), "/") }
