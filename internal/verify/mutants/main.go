// Mutants seeds small faults, one at a time, into a copy of the repository, and
// fails unless the tests catch each. Run it from the root; an argument selects by name.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// mutant replaces the one occurrence of some text in a file.
type mutant struct{ name, file, old, replacement string }

// checks are the tests, quickest first. A hang is a catch too, hence the time-outs.
var checks = []struct{ name, args string }{
	{"ctl", "./internal/ctl"},
	{"conformance", "./internal/verify/variants -timeout 20s -run TestConformance"},
	{"model and properties", "./internal/verify/variants -timeout 60s -skip TestConformance|TestStress -rapid.shrinktime 0s"},
	{"explorer", "./internal/verify/explore -deeper 0"},
	{"explorer, bound 2", "./internal/verify/explore -bound 2 -deeper 0"},
	{"stress", "./internal/verify/variants -timeout 60s -run TestStress"},
}

func main() {
	log.SetFlags(0)
	dir, err := os.MkdirTemp("", "mutants")
	if err == nil {
		err = errors.Join(run(dir, strings.Join(os.Args[1:], " ")), os.RemoveAll(dir))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(dir, only string) error {
	for _, part := range []string{"cmd", "conformance", "executor", "gen", "internal", "pools", "templates"} {
		if err := os.CopyFS(filepath.Join(dir, part), os.DirFS(part)); err != nil {
			return err
		}
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(name)
		if err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), content, 0o600)); err != nil {
			return err
		}
	}
	if catcher, output := firstFailure(dir); catcher != "" {
		return fmt.Errorf("the check %q fails with no fault seeded:\n%s", catcher, output)
	}
	var tried, survivors int
	for _, m := range mutants {
		if !strings.Contains(m.name, only) {
			continue
		}
		catcher, err := m.try(dir)
		if err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
		if tried++; catcher == "" {
			survivors++
			catcher = "NOTHING"
		}
		fmt.Printf("%-52s caught by %s\n", m.name, catcher)
	}
	if survivors > 0 {
		return fmt.Errorf("%d of %d faults survived", survivors, tried)
	}
	fmt.Println("all", tried, "faults were caught")
	return nil
}

func (m mutant) apply(source []byte) ([]byte, error) {
	if n := strings.Count(string(source), m.old); n != 1 {
		return nil, fmt.Errorf("%s has %d occurrences of %q", m.file, n, m.old)
	}
	return []byte(strings.Replace(string(source), m.old, m.replacement, 1)), nil
}

func (m mutant) try(dir string) (catcher string, err error) {
	path := filepath.Join(dir, m.file)
	source, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	mutated, err := m.apply(source)
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(path, mutated, 0o600); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.WriteFile(path, source, 0o600)) }()
	// A fault that does not compile would prove nothing.
	for _, args := range []string{"tool poolgen ./internal/verify/variants ./pools", "build ./internal/verify/variants"} {
		if output, err := goTool(dir, args); err != nil {
			return "", fmt.Errorf("%w\n%s", err, output)
		}
	}
	catcher, _ = firstFailure(dir)
	return catcher, nil
}

func firstFailure(dir string) (check string, output []byte) {
	for _, c := range checks {
		if output, err := goTool(dir, "test -count=1 -vet=off -failfast "+c.args); err != nil {
			return c.name, output
		}
	}
	return "", nil
}

func goTool(dir, args string) ([]byte, error) {
	cmd := exec.Command("go", strings.Fields(args)...)
	cmd.Dir = dir
	return cmd.CombinedOutput()
}
