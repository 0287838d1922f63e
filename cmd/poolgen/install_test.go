package main

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	gomodule "golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

const version = "v0.0.1"

func write(t *testing.T, path string, content []byte) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, content, 0o600))
}

func fileURL(path string) string { return "file:///" + strings.TrimPrefix(filepath.ToSlash(path), "/") }

// release copies what a commit of the working tree would hold.
func release(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name := range strings.SplitSeq(run(t, "../..", nil, "git", "ls-files", "--cached", "--others", "--exclude-standard"), "\n") {
		content, err := os.ReadFile(filepath.Join("../..", name))
		if !errors.Is(err, fs.ErrNotExist) {
			require.NoError(t, err)
			write(t, filepath.Join(dir, name), content)
		}
	}
	return dir
}

func TestInstall(t *testing.T) {
	source := release(t)
	run(t, "../..", nil, "go", "mod", "tidy", "-diff") // fills the download cache, which then serves as the only proxy
	cache := fileURL(filepath.Join(run(t, ".", nil, "go", "env", "GOMODCACHE"), "cache/download"))

	t.Run("from a module zip", func(t *testing.T) {
		proxy := t.TempDir()
		var archive bytes.Buffer
		require.NoError(t, zip.CreateFromDir(&archive, gomodule.Version{Path: module, Version: version}, source))
		goMod, err := os.ReadFile(filepath.Join(source, "go.mod"))
		require.NoError(t, err)
		for suffix, content := range map[string][]byte{".zip": archive.Bytes(), ".mod": goMod, ".info": []byte(`{"Version":"` + version + `"}`)} {
			write(t, filepath.Join(proxy, module, "@v", version+suffix), content)
		}
		write(t, filepath.Join(proxy, module, "@v", "list"), []byte(version))
		adopt(t, "GOPROXY="+fileURL(proxy)+","+cache)
	})

	t.Run("from a git URL", func(t *testing.T) {
		isolated := []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_ALLOW_PROTOCOL=file"}
		for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm release", "tag " + version} {
			run(t, source, isolated, strings.Fields("git "+args)...)
		}
		adopt(t, append(isolated, "GOPROXY="+cache, "GOPRIVATE="+module,
			"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url."+fileURL(source)+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)...)
	})
}

// adopt does what the README tells a new user to.
func adopt(t *testing.T, env ...string) {
	t.Helper()
	dir := t.TempDir()
	env = append(env, "GOMODCACHE="+t.TempDir(), "GOFLAGS=-modcacherw -trimpath", "GOSUMDB=off")
	goTool := func(args string) string { return run(t, dir, env, strings.Fields("go "+args)...) }
	goTool("mod init example.com/app")
	goTool("get " + module)
	goTool("build " + module + "/pools")
	goTool("get -tool " + module + "/cmd/poolgen")
	assert.Contains(t, goTool("tool poolgen -version"), version)

	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/newcomer")))
	goTool("generate ./...")
	assert.Equal(t, "49 <nil>", goTool("run ."))
	goTool("mod tidy")
	assert.Contains(t, goTool("test -v ."), "--- PASS: TestSquarerConformance/LIFE-4")
}
