// Package docs checks the manual.
package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/imports"
)

// prelude opens the file that holds a page's snippets. Unused imports are dropped, and standard ones added.
const prelude = `package page
import (
	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	poolotel "github.com/poolgen/poolgen/contrib/otel"
	poolprom "github.com/poolgen/poolgen/contrib/prometheus"
	"github.com/poolgen/poolgen/executor"
	"github.com/poolgen/poolgen/pools"
	"github.com/poolgen/poolgen/pools/typed"
)
`

var (
	block = regexp.MustCompile("(?s)```(go|yaml)\n(.*?)```")
	link  = regexp.MustCompile(`\]\(([^):#]+)[#)]`)
)

func pages(t *testing.T) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("*.md")
	require.NoError(t, err)
	texts := map[string]string{}
	for _, path := range append(paths, "../README.md") {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		texts[path] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return texts
}

func TestLinks(t *testing.T) {
	for path, text := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(block.ReplaceAllString(text, ""), -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(path), match[1]))
			assert.NoError(t, err, path)
		}
	}
}

// A page's snippets and specs make one package, and a whole program ends one.
func TestSnippetsCompile(t *testing.T) {
	root, err := filepath.Abs("..")
	require.NoError(t, err)
	dir := t.TempDir()
	write := func(name, content string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	goTool := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir = dir
		cmd.Env = append(cmd.Environ(), "GOFLAGS=-buildvcs=false")
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	for path, text := range pages(t) {
		name, programs, snippets := strings.TrimSuffix(filepath.Base(path), ".md"), 0, ""
		specs := map[string]string{} // by package
		for _, match := range block.FindAllStringSubmatch(text, -1) {
			switch pkg := name + strconv.Itoa(programs); {
			case match[1] == "yaml":
				text := match[2]
				if specs[pkg] != "" { // a later block continues the list
					text = strings.TrimPrefix(text, "pools:\n")
				}
				specs[pkg] += text
				write(pkg+"/pools.yaml", specs[pkg])
			case strings.HasPrefix(match[2], "package "):
				write(pkg+"/main.go", match[2])
				programs++
			default:
				snippets += match[2]
			}
		}
		if snippets != "" {
			source, err := imports.Process(filepath.Join(root, "docs", "page.go"), []byte(prelude+snippets), nil)
			require.NoError(t, err, path)
			write(name+strconv.Itoa(programs)+"/page.go", string(source))
		}
	}
	write("go.mod", "module manual\n\ngo 1.27.0\n")
	goTool("work", "init", ".", root, filepath.Join(root, "contrib/otel"), filepath.Join(root, "contrib/prometheus"))
	goTool("tool", "poolgen", "./...")
	goTool("vet", "./...")
	assert.Equal(t, "hello\n", goTool("run", "./README0"))
	assert.Equal(t, "1 <nil>\n4 <nil>\n9 <nil>\n", goTool("run", "./README1"))

	comparison, err := os.ReadFile("testdata/ports_test.go")
	require.NoError(t, err)
	write("from-go0/ports_test.go", string(comparison))
	goTool("test", "-timeout", "1m", "./from-go0")
}
