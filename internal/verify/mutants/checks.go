package main

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
)

// check is one run of go test. A hang is a catch too, hence the time-outs.
type check struct{ name, args string }

var (
	ctlTests    = check{"the ctl tests", "./internal/ctl -timeout 20s"}
	schedTests  = check{"the scheduler's tests", "./internal/sched -timeout 5s"}
	watchTests  = check{"the watches' tests", "./internal/ctxwatch -timeout 5s"}
	conformance = check{"conformance", "./internal/verify/variants -timeout 30s -run TestConformance"}
)

// everyCheck is for a fault that the check it names has missed. The quickest come first.
var everyCheck = []check{
	ctlTests, schedTests, watchTests, queueTest("Test"), conformance,
	{"model and properties", "./internal/verify/variants -timeout 60s -skip TestConformance|TestStress -rapid.shrinktime 0s"},
	{"overload and settings", "./executor ./executor/core ./internal/shed -timeout 2m"},
	{"the model and stress of flow control", "./internal/verify/flow -timeout 2m"},
	{"the explorer", "./internal/verify/explore -timeout 8m -deeper 0"},
	{"stress", "./internal/verify/variants -timeout 60s -run TestStress"},
	{"the explorer at bound 2", "./internal/verify/explore -timeout 20m -bound 2 -deeper 0"},
}

func queueTest(name string) check { return check{name, "./executor/queue -timeout 30s -run " + name} }

func poolTest(name string) check {
	return check{name, "./internal/verify/variants -timeout 20s -rapid.shrinktime 0s -run " + name}
}

func coreTest(name string) check { return check{name, "./executor/core -timeout 20s -run " + name} }

func typedTest(name string) check { return check{name, "./pools/typed -timeout 20s -run " + name} }

func flowTest(name string) check {
	return check{name, "./internal/verify/flow -timeout 30s -run " + name}
}

// row takes the id of a conformance row and the name of a variant, with a slash between.
func row(name string) check {
	id, variant, _ := strings.Cut(name, "/")
	return check{name, "./internal/verify/variants -timeout 20s -run ^TestConformance$/^" + variant + "$/^" + id + "$"}
}

// scenario takes the name of an explorer's scenario and that of a variant, with a slash between.
// The explorer builds its scenarios within its time-out, and a slow build must not pass for a catch.
func scenario(name string) check {
	pattern := "^" + strings.Replace(name, "/", "$/^", 1) + "$"
	return check{name, "./internal/verify/explore -timeout 5m -bound 2 -deeper 0 -scenario " + pattern}
}

// passes runs the check. Code that does not compile is an error, since it would prove nothing.
func (c check) passes(dir string) (passed bool, output []byte, err error) {
	output, failure := goTool(dir, "test -count=1 -vet=off -failfast "+c.args)
	if bytes.Contains(output, []byte("[build failed]")) || bytes.Contains(output, []byte("[setup failed]")) {
		return false, output, fmt.Errorf("it does not compile:\n%s", output)
	}
	return failure == nil, output, nil
}

// sound holds the checks that have passed with no fault seeded.
var sound sync.Map

// verifySound makes sure that the check has not failed for some other reason than a fault.
func (c check) verifySound(cleanDir string) error {
	_, known := sound.Load(c)
	if known {
		return nil
	}
	passed, output, _ := c.passes(cleanDir)
	if !passed {
		return fmt.Errorf("%s fails with no fault seeded:\n%s", c.name, output)
	}
	sound.Store(c, true)
	return nil
}
