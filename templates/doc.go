// Package templates is the hot path of a pool, as Go that compiles. The
// generator copies the files that a spec's build tags select, and replaces the
// names declared in placeholders.go with the spec's own.
//
// The tags are single, priority and scheduled. With none, the files give the
// fixed, cached and elastic kinds their multi-consumer ring.
package templates

import "embed"

// Source holds this package's files for the generator.
//
//go:embed placeholders.go pool.go schedule.go worker.go gettask_*.go queue_ring.go queue_tree.go queue_wheel.go
var Source embed.FS
