// Package poolgen is the root of the module and declares nothing. See package
// pools for ready-made executors, and cmd/poolgen for the generator.
package poolgen

//go:generate go tool poolgen ./...
