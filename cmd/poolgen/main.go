// Poolgen generates executor types from the pools.yaml of a package.
//
// Put this line in the package, and run go generate:
//
//	//go:generate go tool poolgen
//
// Run poolgen -h for its flags.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/poolgen/poolgen/gen"
	"github.com/poolgen/poolgen/gen/spec"
)

const usage = `usage: poolgen [-check] [packages]
       poolgen init

Poolgen reads pools.yaml in each package (by default, the current directory) and
writes a <name>_gen.go for each pool. If any pool has a fault it writes nothing.
Init writes a starter pools.yaml.

`

func main() {
	log.SetFlags(0)
	check := flag.Bool("check", false, "write nothing; print a diff and exit 1 if any output is stale")
	schema := flag.Bool("schema", false, "print the JSON Schema of pools.yaml")
	version := flag.Bool("version", false, "print the version")
	flag.Usage = func() {
		log.Print(usage, "flags:")
		flag.PrintDefaults()
	}
	flag.Parse()

	var err error
	switch {
	case *version:
		printVersion()
	case *schema:
		err = printSchema()
	case flag.Arg(0) == "init" && (flag.NArg() > 1 || *check), slices.ContainsFunc(flag.Args(), isFlag):
		flag.Usage()
		os.Exit(2)
	case flag.Arg(0) == "init":
		err = writeStarter()
	default:
		err = generate(flag.Args(), *check)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// isFlag finds a flag that comes after a package, where the flag package does not look.
func isFlag(arg string) bool { return strings.HasPrefix(arg, "-") }

func printVersion() {
	if info, ok := debug.ReadBuildInfo(); ok {
		fmt.Println("poolgen", info.Main.Version, info.GoVersion)
	}
}

func printSchema() error {
	text, err := spec.Schema()
	fmt.Printf("%s", text)
	return err
}

func generate(patterns []string, check bool) error {
	dirs, err := directories(patterns)
	if err != nil {
		return err
	}
	var changes []gen.Change
	for _, dir := range dirs {
		planned, planErr := gen.Plan(dir)
		changes, err = append(changes, planned...), errors.Join(err, planErr)
	}
	if err != nil {
		return err
	}
	for _, change := range changes {
		if check {
			fmt.Printf("%s", diff.Diff(change.Path, change.Old, change.Path, change.New))
			continue
		}
		err := change.Apply()
		if err != nil {
			return err
		}
		// Go generate lists the files before it runs anything, and fails if one that it has yet to read is gone.
		if change.New == nil && os.Getenv("GOFILE") != "" {
			log.Printf("poolgen: removed %s, which the spec no longer asks for; if go generate now misses it, run go generate again", change.Path)
		}
	}
	if check && changes != nil {
		return errors.New("poolgen: generated files are stale; run go generate")
	}
	return nil
}
