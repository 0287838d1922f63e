// Package templates is the hot path of a pool, as Go that compiles. The
// generator copies the files that a spec's build tags select, and replaces the
// names declared in placeholders*.go with the spec's own.
//
// A spec's tags are its kind's name, priority if it has an order, and each of the keys key, rate,
// retry, batch and state that it has. They select:
//
//   - from queue_*.go: queue, initQueue and offer. The default is the ring.
//   - from run_*.go: runWorker, for tasks or for batches.
//   - from take_*.go: taker, and the getTask by which runWorker goes on to another task.
package templates

import "embed"

// Source holds this package's files for the generator.
//
//go:embed placeholders*.go pool.go schedule.go worker.go state.go run_*.go queue_*.go take_*.go
var Source embed.FS
