package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// mutant replaces the one occurrence of some text in a file.
type mutant struct {
	name, file, old, replacement string
	catcher                      check // the one that is expected to catch it
}

// variants is the only generated code that a fault in a template is carried into.
const variants = "internal/verify/variants"

func (m mutant) apply(source []byte) ([]byte, error) {
	n := strings.Count(string(source), m.old)
	if n != 1 {
		return nil, fmt.Errorf("%s has %d occurrences of %q", m.file, n, m.old)
	}
	return []byte(strings.Replace(string(source), m.old, m.replacement, 1)), nil
}

// try returns the first of the checks that catches the fault, or the zero check. It leaves the copy as it was.
func (m mutant) try(dir string, checks []check) (catcher check, err error) {
	err = m.seed(dir)
	if err == nil {
		catcher, err = firstFailure(dir, checks)
	}
	err = errors.Join(err, m.undo(dir))
	if err == nil && catcher != (check{}) {
		err = catcher.verifySound(dir)
	}
	return catcher, err
}

func firstFailure(dir string, checks []check) (check, error) {
	for _, c := range checks {
		passed, _, err := c.passes(dir)
		if !passed {
			return c, err
		}
	}
	return check{}, nil
}

func (m mutant) isInTemplate() bool { return strings.HasPrefix(m.file, templates) }

func (m mutant) seed(dir string) error {
	source, err := os.ReadFile(m.file)
	if err != nil {
		return err
	}
	mutated, err := m.apply(source)
	if err != nil {
		return err
	}
	err = os.WriteFile(filepath.Join(dir, m.file), mutated, 0o600)
	if err != nil || !m.isInTemplate() {
		return err
	}
	output, err := goTool(dir, "tool poolgen ./"+variants)
	if err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

func (m mutant) undo(dir string) error {
	err := copyFile(dir, m.file)
	if m.isInTemplate() {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, variants)), copyTree(dir, variants))
	}
	return err
}

func copyRepository(dir string) (err error) {
	for _, tree := range []string{"cmd", "conformance", "executor", "gen", "internal", "pools", "templates"} {
		err = errors.Join(err, copyTree(dir, tree))
	}
	return errors.Join(err, copyFile(dir, "go.mod"), copyFile(dir, "go.sum"))
}

func copyTree(dir, tree string) error { return os.CopyFS(filepath.Join(dir, tree), os.DirFS(tree)) }

func copyFile(dir, file string) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, file), content, 0o600)
}

// goTool leaves out the debugging information, which takes much of a build's time.
func goTool(dir, args string) ([]byte, error) {
	cmd := exec.Command("go", strings.Fields(args)...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GOFLAGS="+os.Getenv("GOFLAGS")+" -gcflags=github.com/poolgen/poolgen/...=-dwarf=false")
	return cmd.CombinedOutput()
}
