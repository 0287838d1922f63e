package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
)

const module = "github.com/poolgen/poolgen"

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"poolgen": main}) }

func run(t *testing.T, dir string, env []string, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	require.NoError(t, err, "%s\n%s%s", command, output, &stderr)
	return strings.TrimSpace(string(output))
}

// Each script starts in a module, outside the repository, that has poolgen as a tool.
func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	goMod, err := os.ReadFile(filepath.Join(root, "go.mod"))
	require.NoError(t, err)
	goSum, err := os.ReadFile(filepath.Join(root, "go.sum"))
	require.NoError(t, err)
	userMod := strings.Replace(string(goMod), module, "example.com/app", 1) +
		"require " + module + " v0.0.0\nreplace " + module + " => " + strconv.Quote(root) + "\n"
	settings := []string{"GOFLAGS=-trimpath -buildvcs=false"} // so that the build cache serves each new directory
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOARCH"} {
		settings = append(settings, name+"="+run(t, ".", nil, "go", "env", name))
	}

	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, settings...)
			err := os.WriteFile(filepath.Join(env.WorkDir, "go.sum"), goSum, 0o600)
			if err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(env.WorkDir, "go.mod"), []byte(userMod), 0o600)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// cut file n keeps the first n bytes.
			"cut": func(ts *testscript.TestScript, _ bool, args []string) {
				n, err := strconv.ParseInt(args[1], 10, 64)
				ts.Check(err)
				ts.Check(os.Truncate(ts.MkAbs(args[0]), n))
			},
			// prepend text file puts the first file's content at the top of the second.
			"prepend": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(ts.ReadFile(args[0])+ts.ReadFile(args[1])), 0o600))
			},
			// windows file saves it with a byte order mark and CRLF.
			"windows": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte("\ufeff"+strings.ReplaceAll(ts.ReadFile(args[0]), "\n", "\r\n")), 0o600))
			},
			// age file backdates it, and aged file checks that nothing has written it since.
			"age": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.Chtimes(ts.MkAbs(args[0]), time.Time{}, time.Unix(1e9, 0)))
			},
			"aged": func(ts *testscript.TestScript, _ bool, args []string) {
				info, err := os.Stat(ts.MkAbs(args[0]))
				ts.Check(err)
				if info.ModTime().Unix() != 1e9 {
					ts.Fatalf("%s was written", args[0])
				}
			},
		},
	})
}
