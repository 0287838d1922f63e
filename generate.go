// Package poolgen is the root of the module and declares nothing. See package
// pools for ready-made executors, and cmd/poolgen for the generator.
package poolgen

//go:generate go tool poolgen ./...
//go:generate go run ./gen/internal/writeschema pools.schema.json

// The pattern ./... does not reach into other modules.
//go:generate go -C bench generate ./...
//go:generate go -C examples/jetstream generate ./...
