// Mutants seeds small faults, one at a time, into copies of the repository, and
// fails unless the tests catch each. Run it from the root; an argument selects by name.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

var namedOnly = flag.Bool("named", false, "try each fault with the check that it names, and no other")

func main() {
	log.SetFlags(0)
	flag.Parse()
	err := run(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
}

func run(pattern string) error {
	only, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	pending := make(chan mutant, len(mutants))
	for _, m := range mutants {
		if only.MatchString(m.name) {
			pending <- m
		}
	}
	close(pending)
	total := len(pending)
	if total == 0 {
		return fmt.Errorf("no fault's name matches %q", pattern)
	}

	var wg sync.WaitGroup
	var caught atomic.Int32
	errs := make([]error, min(runtime.GOMAXPROCS(0), total))
	for i := range errs {
		wg.Go(func() { errs[i] = tryAll(pending, &caught) })
	}
	wg.Wait()
	if int(caught.Load()) < total {
		return errors.Join(append(errs, fmt.Errorf("only %d of %d faults were caught", caught.Load(), total))...)
	}
	fmt.Println("all", total, "faults were caught")
	return errors.Join(errs...)
}

// tryAll tries faults in a copy of its own until none is pending.
func tryAll(pending <-chan mutant, caught *atomic.Int32) error {
	dir, err := os.MkdirTemp("", "mutants")
	if err != nil {
		return err
	}
	err = copyRepository(dir)
	if err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	for m := range pending {
		checks := []check{m.catcher}
		if !*namedOnly {
			checks = append(checks, everyCheck...)
		}
		start := time.Now()
		catcher, err := m.try(dir, checks)
		verdict := "caught by " + catcher.name
		switch {
		case err != nil:
			verdict = "NOT TRIED: " + err.Error()
		case catcher == check{}:
			verdict = "SURVIVED"
		case catcher != m.catcher:
			verdict += ", but not by " + m.catcher.name
			caught.Add(1)
		default:
			caught.Add(1)
		}
		fmt.Printf("%-58s %3.0f s  %s\n", m.name, time.Since(start).Seconds(), verdict)
	}
	return os.RemoveAll(dir)
}
