package main

import (
	_ "embed"
	"errors"
	"fmt"
	"os"

	"github.com/poolgen/poolgen/gen"
)

//go:embed starter.yaml
var starter []byte

func writeStarter() error {
	switch path, err := gen.FindSpec("."); {
	case err == nil:
		return fmt.Errorf("poolgen: %s exists already", path)
	case !errors.Is(err, gen.ErrNoSpec):
		return err
	}
	err := os.WriteFile("pools.yaml", starter, 0o666)
	if err != nil {
		return err
	}
	fmt.Println(`Wrote pools.yaml. Name your handler in it, add the line "//go:generate go tool poolgen" to a Go file, and run go generate.`)
	return nil
}
