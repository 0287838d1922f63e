// Package templates is the hot path of a pool, as Go that compiles. The
// generator copies the files that a spec's build tags select, and replaces the
// names declared in placeholders.go with the spec's own.
//
// A spec sets its kind's name as a tag, and priority if it has an order. The tags select one
// queue file, which declares queue, initQueue and getTask. The default is the ring.
package templates

import "embed"

// Source holds this package's files for the generator.
//
//go:embed placeholders.go pool.go schedule.go worker.go queue_*.go
var Source embed.FS
