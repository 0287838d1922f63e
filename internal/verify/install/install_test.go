// Package install checks that each exporter installs by itself, as a user would get it.
package install

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

const rootModule = "github.com/poolgen/poolgen"

// A user's build ignores an exporter's replace directive. So these programs
// join the working tree's exporter to the root version that it requires, and
// fail if that version does not exist or lacks something that the exporter uses.
func TestAnExporterInstallsByItself(t *testing.T) {
	repository := commitWorkingTree(t)
	exporters, err := os.ReadDir(filepath.Join(repository, "contrib"))
	require.NoError(t, err)
	require.NotEmpty(t, exporters)

	for _, exporter := range exporters {
		name := exporter.Name()
		subdir := "contrib/" + name
		t.Run(name, func(t *testing.T) {
			thirdParty := downloadDependencies(t, filepath.Join(repository, subdir))

			t.Run("from a git URL", func(t *testing.T) {
				installAndRun(t, name, "GOPROXY="+thirdParty, "GONOPROXY="+rootModule, "GIT_CONFIG_COUNT=1",
					"GIT_CONFIG_KEY_0=url."+fileURL(repository)+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+rootModule)
			})

			t.Run("from a module zip", func(t *testing.T) {
				rootVersion := run(t, filepath.Join(repository, subdir), nil, "go", "list", "-m", "-f", "{{.Version}}", rootModule)
				rootCommit, err := module.PseudoVersionRev(rootVersion)
				require.NoError(t, err, "an exporter must require a commit of the root module; see docs/releasing.md")
				proxy := t.TempDir()
				publish(t, proxy, module.Version{Path: rootModule, Version: rootVersion}, repository, rootCommit, "")
				publish(t, proxy, module.Version{Path: rootModule + "/" + subdir, Version: "v0.0.1"}, repository, "HEAD", subdir)
				installAndRun(t, name, "GOPROXY="+fileURL(proxy)+","+thirdParty, "GONOPROXY=none")
			})
		})
	}
}

// downloadDependencies fetches a module's dependencies through the configured
// proxy, and returns the download cache as a proxy URL. With only files as
// proxies, an installation cannot ask a real host about this project.
func downloadDependencies(t *testing.T, dir string) string {
	t.Helper()
	run(t, dir, nil, "go", "mod", "download")
	return fileURL(filepath.Join(run(t, dir, nil, "go", "env", "GOMODCACHE"), "cache", "download"))
}

// publish adds the module in a commit's subdir to a proxy's directory.
func publish(t *testing.T, proxy string, version module.Version, repository, commit, subdir string) {
	t.Helper()
	var archive bytes.Buffer
	require.NoError(t, zip.CreateFromVCS(&archive, version, repository, commit, subdir))
	goMod := run(t, repository, isolatedGit, "git", "show", commit+":"+filepath.ToSlash(filepath.Join(subdir, "go.mod")))

	dir := filepath.Join(proxy, version.Path, "@v")
	require.NoError(t, os.MkdirAll(dir, 0o700))
	for name, content := range map[string][]byte{
		"list":                    []byte(version.Version + "\n"),
		version.Version + ".info": fmt.Appendf(nil, `{"Version":%q}`, version.Version),
		version.Version + ".mod":  []byte(goMod + "\n"),
		version.Version + ".zip":  archive.Bytes(),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
}

// installAndRun gets only the exporter into an empty module, and runs its program from testdata.
func installAndRun(t *testing.T, exporter string, env ...string) {
	t.Helper()
	dir := t.TempDir()
	env = append(env, isolatedGit...)
	// With -trimpath, the build cache serves packages from a new module cache.
	env = append(env, "GOMODCACHE="+t.TempDir(), "GOFLAGS=-modcacherw -trimpath", "GOSUMDB=off")
	run(t, dir, env, "go", "mod", "init", "example.com/app")
	run(t, dir, env, "go", "get", rootModule+"/contrib/"+exporter)

	require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", exporter))))
	assert.Equal(t, "accepted 1", run(t, dir, env, "go", "run", "."))
}
