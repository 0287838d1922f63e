// Writeschema writes the JSON Schema of pools.yaml to the file that its argument
// names. It exists because a go:generate line cannot redirect poolgen -schema.
package main

import (
	"log"
	"os"

	"github.com/poolgen/poolgen/gen/spec"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: writeschema file")
	}
	text, err := spec.Schema()
	if err != nil {
		log.Fatal(err)
	}
	err = os.WriteFile(os.Args[1], text, 0o666)
	if err != nil {
		log.Fatal(err)
	}
}
