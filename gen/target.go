package gen

import (
	"fmt"
	"go/build"
	"go/build/constraint"
	"os/exec"
	"slices"
	"strings"
	"sync"
)

// target is one way to build a package.
type target struct {
	goos, goarch string
	cgo          bool
	tags         string // separated by spaces
}

var host = target{goos: build.Default.GOOS, goarch: build.Default.GOARCH, cgo: build.Default.CgoEnabled}

func (t target) builds(when constraint.Expr) bool {
	context := build.Default
	context.GOOS, context.GOARCH, context.CgoEnabled, context.BuildTags = t.goos, t.goarch, t.cgo, strings.Fields(t.tags)
	return matches(context, "p.go", when)
}

// platformList is the platforms that the go command supports.
type platformList struct {
	targets []target        // the host's platform first, and each with cgo and then without
	decides map[string]bool // the tags whose value follows from the choice of a target
}

var platforms = sync.OnceValues(func() (platformList, error) {
	output, err := exec.Command("go", "tool", "dist", "list").Output()
	if err != nil {
		return platformList{}, fmt.Errorf("go tool dist list: %w", err)
	}
	names := strings.Fields(string(output))
	// Code for an operating system is most likely to compile on its commonest processors.
	for _, goarch := range []string{"arm64", "amd64"} {
		others := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasSuffix(name, "/"+goarch) })
		names = append(others, names...)
	}
	list := platformList{decides: map[string]bool{"unix": true, "cgo": true}}
	for _, name := range append([]string{host.goos + "/" + host.goarch, "linux/amd64"}, names...) {
		goos, goarch, _ := strings.Cut(name, "/")
		list.targets = append(list.targets, target{goos: goos, goarch: goarch, cgo: true}, target{goos: goos, goarch: goarch})
		list.decides[goos], list.decides[goarch] = true, true
	}
	return list, nil
})

// targetFor returns a target that meets the constraint, if there is one.
func targetFor(when constraint.Expr) (t target, found bool, err error) {
	if host.builds(when) {
		return host, true, nil
	}
	list, err := platforms()
	if err != nil {
		return t, false, err
	}
	for _, t := range list.targets {
		tags, found := satisfy(assume(when, func(tag string) (value, known bool) {
			return t.builds(&constraint.TagExpr{Tag: tag}), list.decides[tag]
		}))
		if found {
			t.tags = strings.Join(tags, " ")
			return t, true, nil
		}
	}
	return t, false, nil
}

// satisfy returns the tags to set so that a result of assume holds.
func satisfy(expr constraint.Expr, possible bool) (tags []string, found bool) {
	if expr == nil {
		return nil, possible
	}
	var chosen string
	expr.Eval(func(tag string) bool {
		chosen = tag
		return false
	})
	tags, found = satisfy(assume(expr, func(tag string) (value, known bool) { return false, tag == chosen }))
	if found {
		return tags, true
	}
	tags, found = satisfy(assume(expr, func(tag string) (value, known bool) { return true, tag == chosen }))
	return append(tags, chosen), found
}
